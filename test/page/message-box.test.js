const assert = require('node:assert/strict');
const { pathToFileURL } = require('node:url');
const { usePage } = require('../support/page');
const { eventually } = require('../support/until');

describe('the message box', () => {
  const session = usePage();
  let chat, stage;

  beforeEach(() => ({ chat, stage } = session));

  beforeEach(() => {
    for (const name of ['docs/notes.md', '文档/说明 一.md']) session.profile.write(name, '1\n');
    stage.script('', (turn) => turn.say('Noted.'));
  });

  const chips = (...labels) => eventually(async () => assert.deepEqual(await chat.attachments.allInnerTexts(), labels));
  const uriOf = (name) => pathToFileURL(session.profile.file(name)).href;

  it('queues a message that is sent during a turn', async () => {
    stage.script('First', (turn) => (turn.say('Busy'), turn.gate('go')));
    stage.script('Second', (turn) => turn.say('Second answer'));
    await chat.send('First');
    await chat.send('Second');
    await chat.queue.getByText('Second').waitFor();
    stage.open('go');
    await chat.answered('Second answer');
    assert.equal(await chat.queue.count(), 0);
  });

  it('removes one queued message on a double click', async () => {
    stage.script('First', (turn) => turn.gate('go'));
    for (const text of ['First', 'Second', 'Third']) await chat.send(text);
    await chat.queue.getByText('Third').waitFor();
    await chat.button('Remove', chat.queue).last().click();
    await chat.queue.getByText('Third').waitFor({ state: 'hidden' });
    for (const half of ['down', 'up']) await session.page.mouse[half]({ clickCount: 2 });
    await chat.send('Fourth');
    await chat.queue.getByText('Fourth').waitFor();
    assert.deepEqual(await chat.queue.getByRole('listitem').allInnerTexts(), ['Second', 'Fourth']);
  });

  it('breaks the line on Shift+Enter, and leaves Enter and Escape to an input method', async () => {
    stage.script('Wait', (turn) => turn.gate('go').then(() => turn.say('Not stopped')));
    await chat.send('Wait');
    await chat.button('Stop').waitFor();
    await session.keyboard.type('one');
    await session.keyboard.press('Shift+Enter');
    await session.keyboard.type('two');
    await chat.pressWhileComposing(chat.composer);
    stage.open('go');
    await chat.answered('Not stopped');
    assert.equal(await chat.composer.inputValue(), 'one\ntwo');
    assert.deepEqual(stage.prompts, ['Wait']);
  });

  it('drops a chip with its mention, and attaches a mention that was typed out', async () => {
    await chat.composer.pressSequentially('@greet.te');
    await chat.suggestion('greet.test.js').click();
    await chips('greet.test.js');
    await chat.composer.fill('See @docs/notes.md, @"文档/说明 一.md", @../stage and me@greet.js. ');
    await chips('notes.md', '说明 一.md');
    assert.deepEqual(
      (await chat.sentAlong(stage)).map(({ uri }) => uri),
      ['docs/notes.md', '文档/说明 一.md'].map(uriOf),
    );
  });

  it('sends nothing of a chip that was removed, and searches chats by several words', async () => {
    await chat.send('Fix the login page');
    await chat.answered('Noted.');
    chat = await session.newChat();
    await chat.composer.pressSequentially('@greet.js, like @chat:login pa');
    await chat.suggestion('Fix the login page').waitFor();
    await chat.composer.press('Enter');
    await chips('greet.js', 'Chat: Fix the login page');
    await chat.button('Remove greet.js').click();
    await eventually(async () =>
      assert.equal(await chat.composer.inputValue(), 'greet.js, like @chat:Fix-the-login-page '),
    );
    await chat.composer.press('End');
    const [{ text }, ...others] = await chat.sentAlong(stage);
    assert.match(text, /## User\n\nFix the login page/);
    assert.deepEqual(others, []);
  });

  it('folds a long paste into a chip', async () => {
    await chat.transfer('paste', [], { 'text/plain': 'A line of the log\n'.repeat(200) });
    await chips('Pasted: A line of the log…');
    assert.equal((await chat.sentAlong(stage))[0].text.match(/A line of the log\n/g).length, 200);
  });

  it('recalls a message with its paste, and takes that away with the message', async () => {
    await chat.transfer('paste', [], { 'text/plain': 'A line of the log\n'.repeat(200) });
    await chips('Pasted: A line of the log…');
    await chat.send('See the log');
    await chat.answered('Noted.');
    await chat.composer.press('ArrowUp');
    await chips('Pasted: A line of the log…');
    await chat.composer.press('ArrowDown');
    await chips();
  });

  it('takes back its complaint about a mention with the mention', async () => {
    await chat.composer.fill('See @greet.js:99 ');
    await chat.shows('has no line 99');
    await chat.composer.fill('See @greet.js:2:5 ');
    await chips('greet.js:2');
    await chat.composer.fill('See @greet.js:99 ');
    await chat.shows('has no line 99');
    await chat.composer.fill('See');
    await chat.frame.getByText('has no line 99').waitFor({ state: 'hidden' });
  });

  it('lends itself to an earlier message, and gives the new one back', async () => {
    await chat.send('See @greet.js now');
    await chat.answered('Noted.');
    await chat.idle();
    await chat.composer.fill('Half a thought');
    await chat.button('Edit and Resend').click();
    await chips('greet.js');
    await chat.composer.pressSequentially(' and @notes');
    await chat.suggestion('notes.md').click();
    await chips('greet.js', 'notes.md');
    await chat.assertAccessible();
    await chat.button('Resend').dblclick();
    await chat.composer.press('Escape');
    await eventually(async () => assert.equal(await chat.composer.inputValue(), 'Half a thought'));
    assert.deepEqual(
      session.asked.map(({ type }) => type),
      ['resend'],
    );
  });

  it('completes commands that arrive late, and recalls earlier messages', async () => {
    stage.behave({ commandsGate: 'commands' });
    chat = await session.newChat();
    await chat.composer.pressSequentially('/rev');
    await chat.shows('has not listed any commands yet');
    stage.open('commands');
    await chat.suggestion('/review').waitFor();
    await chat.composer.press('Enter');
    await chat.sentAlong(stage);
    await chat.sentAlong(stage);
    for (const [key, draft] of [
      ['ArrowUp', 'go'],
      ['ArrowUp', '/review go'],
      ['ArrowDown', 'go'],
      ['ArrowDown', ''],
    ]) {
      await chat.composer.press(key);
      await eventually(async () => assert.equal(await chat.composer.inputValue(), draft));
    }
  });

  it('edits, removes and hurries queued messages', async () => {
    stage.script('Busy', (turn) => (turn.say('On it'), turn.gate('never')));
    for (const text of ['Busy', 'Unwanted', 'Rough', 'Urgent']) await chat.send(text);
    await chat.answered('On it');
    const queued = (text) => chat.queue.getByRole('listitem').filter({ hasText: text });
    await chat.button('Remove', queued('Unwanted')).click();
    await chat.button('Edit', queued('Rough')).click();
    await eventually(async () => assert.equal(await chat.composer.inputValue(), 'Rough'));
    await session.keyboard.type(', polished\n');
    await chat.button('Send Now', queued('Urgent')).click();
    await eventually(() => assert.deepEqual(stage.prompts, ['Busy', 'Urgent', 'Rough, polished']));
  });
});
