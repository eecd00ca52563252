const assert = require('node:assert/strict');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('the chat', () => {
  const session = useEditor();
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    chat = await session.freshChat();
  });

  async function answerWith(markdown) {
    stage.script('Answer', (turn, text) => turn.say(`${text}\n\nThe end.`), markdown);
    await chat.send('Answer');
    await chat.answered('The end.');
  }

  it('renders tables, task lists, Chinese bold and highlighted code that can be copied and inserted', async () => {
    profile.write('target.txt', '');
    await workbench.openFile('target.txt');
    await answerWith(
      '| a | b |\n|---|--:|\n| 1 | 2 |\n\n- [x] did\n- [ ] will\n\n**注意：**请先保存\n\n```js\nconst x = 1;\n```',
    );
    assert.deepEqual(await chat.frame.getByRole('cell').allInnerTexts(), ['1', '2']);
    assert.deepEqual(await chat.frame.getByRole('checkbox').evaluateAll((boxes) => boxes.map((box) => box.checked)), [
      true,
      false,
    ]);
    assert.equal(await chat.frame.locator('strong').innerText(), '注意：');
    assert.equal(await chat.frame.locator('.hljs-keyword').innerText(), 'const');
    await chat.button('Copy').click();
    await eventually(async () =>
      assert.equal(await session.page.evaluate(() => navigator.clipboard.readText()), 'const x = 1;'),
    );
    await chat.button('Insert at Cursor').click();
    await eventually(async () => assert.equal(await workbench.editorText(), 'const x = 1;'));
  });

  it('keeps markup as text in every field that the agent controls', async () => {
    const hostile = '<img src=x> $(bug) [go](command:workbench.action.quit) \u202E';
    stage.script(
      'Hostile',
      async (turn, text) => {
        turn.update({ sessionUpdate: 'session_info_update', title: text });
        await turn.todos([{ id: 1, content: text, status: 'pending' }]);
        turn.notify('cursor/create_plan', { name: text, overview: text, plan: text });
        turn.notify('cursor/ask_question', {
          title: text,
          questions: [{ id: 1, prompt: text, options: [{ id: 1, label: text }] }],
        });
        await turn.gate('go');
        await turn.permission({ toolCallId: 'x', kind: 'execute', rawInput: { command: text } }, [
          { optionId: 'a', name: text, kind: 'reject_once' },
        ]);
      },
      hostile,
    );
    await chat.send('Hostile');
    await chat.composer.fill('Busy typing');
    stage.open('go');
    await chat.permissions.getByText('⟨U+202E⟩').waitFor();
    const markup = 'img, a[href^=command], a[data-href^=command], .codicon-bug';
    const toast = workbench.notification('needs your permission');
    await toast.getByText('$').waitFor();
    assert.deepEqual([await chat.frame.locator(markup).count(), await toast.locator(markup).count()], [0, 0]);
    await workbench.pane('Todos').getByText('<img src=x>').hover();
    const tooltip = session.page.locator('.monaco-hover').filter({ hasText: '<img src=x>' });
    await tooltip.waitFor();
    assert.equal(await tooltip.locator(markup).count(), 0);
    await toast.getByRole('button', { name: 'Review' }).click();
    await workbench.pick.getByText('Show in Full').waitFor();
    assert.equal(await workbench.pick.locator(markup).count(), 0);
    await workbench.keyboard.press('Escape');
  });

  it('keeps markup as text in tool calls, forms, commands, errors and the history', async () => {
    const hostile = '<img src=x> $(bug) [go](command:workbench.action.quit)';
    const script = async (turn, text) => {
      const availableCommands = [{ name: 'hostile', description: text }];
      turn.update({ sessionUpdate: 'session_info_update', title: text });
      turn.update({ sessionUpdate: 'available_commands_update', availableCommands });
      turn.tool('other', text, { rawInput: { text }, locations: [{ path: text }] }).complete({ rawOutput: text });
      const field = { type: 'string', title: text, description: text, enum: [text] };
      await turn.client('elicitation/create', {
        mode: 'form',
        message: text,
        requestedSchema: { properties: { field } },
      });
      turn.fail(-32603, text);
    };
    stage.script('More hostile', script, hostile);
    await chat.send('More hostile');
    await chat.frame.locator('.tool .headline').click();
    await chat.button('Decline').click();
    await chat.composer.pressSequentially('/hostile');
    for (const place of ['.output', '.file', '.notice', '[role=option]'])
      await chat.frame.locator(place, { hasText: hostile }).waitFor();
    const markup = 'img, a[href^=command], a[data-href^=command], .codicon-bug';
    assert.equal(await chat.frame.locator(markup).count(), 0);
    await workbench.command('Cursor ACP: Chat History');
    await workbench.pick.getByText('<img src=x>').filter({ visible: true }).first().waitFor();
    assert.equal(await workbench.pick.locator(markup).count(), 0);
    await workbench.keyboard.press('Escape');
  });

  it("collapses thoughts, and opens a tool's location at its line", async () => {
    stage.script('Look', async (turn) => {
      turn.think('A private musing.');
      turn.read('greet.js', 5);
      await turn.shell('echo broken >&2; exit 3', { ask: false });
    });
    await chat.send('Look');
    await chat.shows('Exit code 3');
    await chat.tools.last().getByText('Failed').waitFor();
    assert.equal(await chat.frame.getByText('A private musing.').count(), 0);
    await chat.button('Thought').click();
    await chat.shows('A private musing.');
    await chat.frame.getByRole('button', { name: 'Read greet.js' }).click();
    await chat.frame.getByRole('link', { name: 'greet.js:5' }).click();
    await workbench.statusBar.getByText('Ln 5, Col 1').waitFor();
  });

  it('cuts an output of 10 MB, and opens it in full', async () => {
    stage.script('Flood', (turn) => turn.shell('seq 1 1400000', { ask: false }).then(() => {}));
    await chat.send('Flood');
    await chat.frame.locator('.tool.completed').getByRole('button').click();
    await chat.frame.getByRole('link', { name: 'Show in Full' }).click();
    await workbench.activeTab.getByText('Tool call.txt').waitFor();
    await eventually(async () => assert.match(await workbench.editorText(), /1399999\n1400000/));
    await workbench.editor.click();
    await workbench.keyboard.press('ControlOrMeta+Home');
    await eventually(async () => assert.match(await workbench.editorText(), /^seq 1 1400000/));
  });

  it('picks a model, and says that Cursor keeps it', async () => {
    await chat.button('Model: Auto').click();
    await workbench.pick.getByPlaceholder('Cursor saves a choice of model as its default').waitFor();
    await workbench.pickRow('Scripted Small').click();
    await chat.button('Model: Scripted Small').waitFor();
    await eventually(() => assert.equal(stage.read('model'), 'scripted-small'));
    await until(() => chat.composerHasFocus());
  });

  it('edits a queued message in its place, leaves the edit on Escape, and moves a message', async () => {
    stage.script('', (turn) => turn.say('Done.'));
    stage.script('First', (turn) => (turn.say('Busy'), turn.gate('go')));
    for (const text of ['First', 'A', 'B', 'C']) await chat.send(text);
    await chat.answered('Busy');
    await chat.composer.fill('Unfinished');
    const row = (text) => chat.queue.getByRole('listitem').filter({ has: chat.frame.getByText(text, { exact: true }) });
    const holds = (text) => eventually(async () => assert.equal(await chat.composer.inputValue(), text));
    await chat.button('Edit', row('A')).click();
    await holds('A');
    await chat.assertAccessible();
    await workbench.keyboard.type('!');
    await workbench.keyboard.press('Escape');
    await holds('Unfinished');
    await chat.button('Edit', row('A')).click();
    await holds('A');
    await workbench.keyboard.type('2');
    await workbench.keyboard.press('Enter');
    await holds('Unfinished');
    await chat.button('Move Up', row('C')).click();
    await chat.button('Model: Auto').click();
    await workbench.pickRow('Scripted Small').click();
    await chat.shows('Model: Scripted Small applies from your next message.');
    stage.open('go');
    await eventually(() => assert.deepEqual(stage.prompts, ['First', 'A2', 'C', 'B']));
    assert.deepEqual(stage.received('session/cancel'), []);
  });

  it('is rebuilt from the host, with its draft, its early rows and a pending request', async () => {
    stage.script('Many', async (turn) => {
      for (let count = 1; count <= 300; count++) turn.tool('other', `Read file ${count}.`).complete();
      await turn.shell('echo survived');
    });
    await chat.send('Many');
    await workbench.pickRow('Allow once').waitFor();
    await chat.composer.click();
    await chat.composer.fill('A draft');
    await workbench.command('Developer: Reload Webviews');
    await until(() => chat.frame.isDetached());
    chat = await session.findChat();
    assert.equal(await chat.composer.inputValue(), 'A draft');
    await chat.button('Allow once').click();
    await chat.frame.locator('.turn-end').waitFor();
    assert.ok((await chat.tools.count()) < 100);
    await chat.transcript.press('Home');
    await chat.shows('Read file 1.');
  });

  it('keeps a draft through a change of mode, and while it is hidden', async () => {
    await chat.composer.fill('Not sent yet');
    await chat.button('Mode: Agent').click();
    await workbench.pickRow('Ask').click();
    await chat.button('Mode: Ask').waitFor();
    await workbench.command('File: Focus on Files Explorer');
    await workbench.pane('Outline').waitFor();
    chat = await session.openChat();
    assert.equal(await chat.composer.inputValue(), 'Not sent yet');
  });
});
