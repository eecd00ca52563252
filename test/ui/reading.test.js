const assert = require('node:assert/strict');
const fs = require('node:fs');
const { useEditor } = require('../support/session');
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

describe('reading a turn', () => {
  const session = useEditor();
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    chat = await session.freshChat();
  });

  const line = (name) => chat.transcript.getByRole('button', { name });
  const clipboard = () => session.page.evaluate(() => navigator.clipboard.readText());

  it('fits an ordinary one in 1,000 pixels, with its failures in view', async () => {
    stage.script('Fix', ordinaryTurn);
    await chat.send('Fix the greeting');
    await chat.button('Copy Answer').click();
    await eventually(async () => assert.match(await clipboard(), /^The greeting .* pass\.$/));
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

    await workbench.keyboard.press('ControlOrMeta+F');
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

  it('shows paths, quoted code, line breaks and pictures as they were meant', async () => {
    for (const file of ['pkg/__init__.py', 'routes/[id]/(shop)/+page.ts', 'C++/a.cpp', 'deep/in/only-one.txt'])
      profile.write(file, 'line\n'.repeat(20));
    const text = [
      'See pkg/__init__.py, C:\\a\\.env, routes/[id]/(shop)/+page.ts:4, [it](C%2B%2B/a.cpp) and `only-one.txt`.',
      '| a |\n|---|\n| one<br>two <b> |',
      '```3:5:greet.js\nconst x = 1;\n```',
    ].join('\n\n');
    const data = fs.readFileSync(`${__dirname}/../../media/icon.png`, 'base64');
    stage.script(
      'Show',
      (turn, given) => {
        const image = { type: 'image', mimeType: 'image/png', data: given.data };
        turn.chunk(given.text);
        for (const content of [image, { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' }])
          turn.update({ sessionUpdate: 'agent_message_chunk', content });
        turn.tool('other', 'Screenshot').complete({ content: [{ type: 'content', content: image }] });
      },
      { text, data },
    );
    await chat.send('Show');
    await chat.shows('The agent sent audio (audio/wav, 1 KB)');
    await until(() =>
      chat.frame.evaluate(() => [...document.images].filter((image) => image.naturalWidth).length === 2),
    );
    await chat.transcript.press('Home');
    await chat.answered('pkg/__init__.py, C:\\a\\.env,');
    assert.equal(await chat.frame.getByRole('cell').innerText(), 'one\ntwo <b>');
    await chat.frame.locator('.hljs-keyword').waitFor();
    const links = { '+page.ts:4': '+page.ts', it: 'a.cpp', 'only-one.txt': 'only-one.txt', 'greet.js:3-5': 'greet.js' };
    for (const [name, tab] of Object.entries(links)) {
      await chat.frame.getByRole('link', { name, exact: name === 'it' }).click();
      await workbench.activeTab.getByText(tab).waitFor();
    }
    await workbench.statusBar.getByText('Ln 3, Col 1').waitFor();
  });

  it('takes the answers to a long form in a low view, by keyboard alone', async () => {
    stage.script('Ask', async (turn) => {
      const options = ['a', 'b', 'c'].map((id) => ({ id, label: `Option ${id}, ${'at length '.repeat(12)}` }));
      const asked = (id) => ({ id: `${id}`, prompt: `Question ${id}?`, options, allowMultiple: id === 2 });
      await turn.ask('Many', [1, 2, 3, 4, 5, 6].map(asked));
    });
    const isInView = async (part) => {
      const [view, box] = [await chat.transcript.boundingBox(), await part.boundingBox()];
      return box.y >= view.y - 1 && box.y + box.height <= view.y + view.height + 1;
    };
    await session.inLowWindow(async () => {
      await chat.send('Ask');
      await until(() => isInView(chat.frame.getByRole('heading', { name: 'Many' })));
      await workbench.command('Cursor ACP: Review Pending Request');
      const option = chat.frame.locator('label:has(:focus)');
      await option.waitFor();
      const keys = 'Enter Space Tab Tab Space Enter ArrowDown Enter Enter Shift+Tab ArrowDown Enter Enter';
      for (const key of keys.split(' ')) {
        await workbench.keyboard.press(key);
        await until(() => isInView(option));
      }
      await until(() => isInView(chat.frame.getByText('Question 6?')));
      for (const key of ['Enter', 'Enter']) await workbench.keyboard.press(key);
      const { answers } = await stage.answer('cursor/ask_question');
      assert.deepEqual(
        answers.map(({ selectedOptionIds }) => selectedOptionIds.join('')),
        ['a', 'ac', 'b', 'b', 'a', 'a'],
      );
      await until(() => chat.composerHasFocus());
    });
  });

  it('types a command into the terminal, and leaves running it to the user', async () => {
    stage.script('How', (turn) =>
      turn.say('```sh\n$ echo one >> inserted.txt\n```\n\n```sh\necho a\necho b\n```\n\nSo.'),
    );
    await chat.send('How');
    await chat.answered('So.');
    await chat.button('Insert in Terminal').click();
    await session.page.locator('.terminal .xterm-helper-textarea:focus').waitFor({ state: 'attached' });
    await workbench.keyboard.type('.2\n');
    await until(() => fs.existsSync(profile.file('inserted.txt.2')));
    assert.equal(fs.existsSync(profile.file('inserted.txt')), false);
    await workbench.command('Terminal: Kill All Terminals');
  });
});
