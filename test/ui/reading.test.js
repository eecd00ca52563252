const assert = require('node:assert/strict');
const fs = require('node:fs');
const { useEditor } = require('../support/session');
const { until } = require('../support/until');

describe('reading a turn', () => {
  const session = useEditor();
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    chat = await session.freshChat();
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

    stage.script('Compile', (turn) => turn.shell("printf 'greet.js(2,5): error'; false", { ask: false }));
    await chat.send('Compile');
    await chat.frame.locator('.output').getByRole('link').click();
    await workbench.statusBar.getByText('Ln 2, Col 5').waitFor();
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
      const option = chat.frame.locator('label:has(:focus), .question .field:focus');
      await option.waitFor();
      const keys = 'Enter Space Tab Tab Enter Tab Tab ArrowDown Enter Enter Shift+Tab Shift+Tab ArrowDown Enter Enter';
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
