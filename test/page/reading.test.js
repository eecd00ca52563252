const assert = require('node:assert/strict');
const { usePage } = require('../support/page');
const { eventually, until } = require('../support/until');

/** 30 reads and searches, 8 edits and 3 test runs, of which two fail. */
async function ordinaryTurn(turn) {
  const look = (reads, searches) => {
    turn.think('Where is it used?');
    for (let count = 0; count < reads; count++) {
      const file = `src/part${count}.js`;
      turn.tool('read', `Read ${file}`, { locations: [{ path: file }] }).complete({ rawOutput: { content: file } });
    }
    for (let count = 0; count < searches; count++)
      turn.tool('search', `grep ${count}`).complete({ rawOutput: { totalMatches: 1 } });
  };
  const test = (exitCode) => {
    const passes = Array.from({ length: 400 }, (_, line) => `  \x1b[32m✔\x1b[0m case ${line}\n`).join('');
    const end = exitCode ? '\x1b[31mAssertionError: 2 == 3\x1b[m\n    at greet.test.js:4\n' : '400 passing\n';
    const call = turn.tool('execute', 'Terminal', { rawInput: { command: 'npm test' } });
    call.complete({ rawOutput: { exitCode, stdout: `${passes}10%\r50%\r100%\n${end}`, stderr: '' } });
  };
  const edit = (...names) =>
    names.forEach((name) => turn.edit(`src/${name}.js`, (text = '') => `${text}one();\ntwo();\n`));
  look(12, 6);
  edit('a', 'b', 'a', 'c');
  test(1);
  look(8, 0);
  edit('a', 'd');
  test(1);
  look(4, 0);
  edit('e', 'e');
  test(0);
  turn.say('The greeting was built twice. It is now built once, and all tests pass.');
}

describe('reading a chat', () => {
  const session = usePage();
  let chat, stage;

  beforeEach(() => ({ chat, stage } = session));

  const line = (name) => chat.transcript.getByRole('button', { name });

  it('fits an ordinary one in 1,000 pixels, with its failures in view', async () => {
    stage.script('Fix', ordinaryTurn);
    await chat.send('Fix the greeting');
    await chat.button('Copy Answer').click();
    await eventually(() => assert.match(session.copied, /^The greeting .* pass\.$/));
    assert.match(await chat.frame.locator('.turn-end').innerText(), /\d s · Auto/);
    await chat.transcript.press('Home');
    await line('Read 12 files, 6 searches').waitFor();
    await line('a.js src +4 −0').waitFor();
    await eventually(async () => assert.ok((await chat.frame.locator('.rows').boundingBox()).height <= 1000));

    const output = chat.frame.locator('.tool.failed .output').first();
    const failure = output.getByText('AssertionError: 2 == 3');
    const [box, place] = [await output.boundingBox(), await failure.boundingBox()];
    assert.ok(place.y >= box.y && place.y + place.height <= box.y + box.height);
    const colour = (part) => part.evaluate((element) => getComputedStyle(element).color);
    assert.notEqual(await colour(failure), await colour(output));
    assert.equal(await colour(output.getByText('greet.test.js:4')), await colour(output));
    assert.match(await output.innerText(), /case 399\n100%\n/);
    await chat.assertAccessible();

    await session.keyboard.press('ControlOrMeta+F');
    await chat.frame.getByRole('textbox', { name: 'Find' }).fill('part11');
    await until(() => chat.frame.evaluate(() => CSS.highlights.get('current-match')?.size === 1));
    await line('Read src/part11.js').waitFor();
  });

  it('leaves what the user reads or has opened as it is', async () => {
    stage.script('Work', async (turn) => {
      const read = (file) => turn.tool('read', `Read ${file}`, { locations: [{ path: file }] });
      for (let count = 0; count < 40; count++) turn.chunk(`Paragraph ${count}.\n\n`);
      read('first').complete({ rawOutput: { content: 'The first file' } });
      const second = read('second');
      const build = turn.tool('execute', 'Terminal', { rawInput: { command: 'make' } });
      build.update({ content: [{ type: 'content', content: { type: 'text', text: 'Compiling' } }] });
      await turn.gate('go');
      second.complete({ rawOutput: { content: '' } });
      build.complete({ rawOutput: { exitCode: 0, stdout: 'Compiling', stderr: '' } });
      for (const file of ['third', 'fourth']) read(file).complete({ rawOutput: { content: '' } });
      turn.say('Built.');
    });
    await chat.send('Work');
    await chat.frame
      .getByRole('timer')
      .getByText(/^\d+ s$/)
      .waitFor();
    const output = chat.frame.locator('.output', { hasText: 'Compiling' });
    await output.waitFor();
    // A real wheel's scrolling is animated.
    await chat.transcript.dispatchEvent('wheel', { deltaY: -10 });
    await chat.button('Scroll to the End').waitFor();
    await chat.transcript.evaluate((box) => (box.scrollTop -= 10));
    const before = await output.boundingBox();
    stage.open('go');
    await chat.answered('Built.');
    await line('Read 2 files').waitFor();
    await line('Read second').waitFor();
    assert.deepEqual(await output.boundingBox(), before);
  });

  it('keeps the place where each chat was being read', async () => {
    const scripts = {
      Calls: (turn) => {
        for (let count = 1; count <= 300; count++) turn.tool('other', `Line ${count}.`).complete();
      },
      Words: (turn) => turn.chunk(Array.from({ length: 300 }, (_, index) => `- Line ${index + 1}.\n`).join('')),
    };
    const line = (number) => chat.transcript.getByText(`Line ${number}.`);
    const topOfLine = () => line(20).evaluate((text) => Math.round(text.getBoundingClientRect().top));
    for (const [name, script] of Object.entries(scripts)) {
      stage.script(name, script);
      await chat.send(name);
      await line(300).waitFor();
      await chat.idle();
      await chat.transcript.press('Home');
      await line(1).hover();
      await chat.transcript.evaluate((box) => (box.scrollTop = 310));
      await line(20).hover();
      const before = await topOfLine();
      chat = await session.newChat();
      await chat.switchTo(name);
      await eventually(async () => assert.equal(await topOfLine(), before));
      await chat.button('Scroll to the End').waitFor();
      chat = await session.newChat();
    }
  });

  it('finds with Ctrl+F, in what is scrolled away, collapsed or cut', async () => {
    stage.script('Fill', async (turn) => {
      turn.think('A needle in a thought.');
      for (let count = 1; count <= 200; count++) turn.tool('other', `Filler ${count}.`).complete();
      await turn.shell('echo NEE"DLE"; seq 400', { ask: false });
      turn.say(`${'Padding.\n\n'.repeat(60)}One **needle** here.\n\n${'Padding.\n\n'.repeat(60)}The end.`);
    });
    await chat.send('Fill');
    await chat.answered('The end.');
    // Shown afresh, the page has only the last rows.
    chat = await session.newChat();
    await chat.switchTo('Fill');
    await chat.answered('The end.');
    const lineInView = () =>
      chat.transcript.evaluate((box) => {
        const [range] = CSS.highlights.get('current-match');
        const [match, view] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
        return (
          match.top >= view.top &&
          match.bottom <= view.bottom &&
          range.startContainer.parentElement.closest('p').textContent
        );
      });
    await chat.composer.press('ControlOrMeta+f');
    await session.keyboard.type('needle');
    await chat.shows('3 of 3');
    await eventually(async () => assert.equal(await lineInView(), 'One needle here.'));
    await session.keyboard.press('Enter');
    await chat.shows('1 of 3');
    await eventually(async () => assert.equal(await lineInView(), 'A needle in a thought.'));
    await session.keyboard.press('Enter');
    await chat.shows('This match is in the part that is cut off.');
    await chat.pressWhileComposing(chat.frame.getByRole('textbox', { name: 'Find' }));
    await chat.shows('2 of 3');
    await chat.frame.getByRole('textbox', { name: 'Find' }).fill('one needle here');
    await chat.shows('1 of 1');
    await session.keyboard.press('Escape');
    await until(() => chat.composerHasFocus());
  });
});
