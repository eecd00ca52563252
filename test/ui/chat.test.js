const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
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

  it('survives pathological Markdown, and builds a long answer as it is scrolled to', async () => {
    stage.script('Pathology', (turn) => {
      turn.chunk(`**First words**\n\n${'A paragraph.\n\n'.repeat(2000)}`);
      const table = `${'|a'.repeat(300)}\n${'|-'.repeat(300)}\n${'|x\n'.repeat(300)}`;
      const deep = `${'*'.repeat(4000)}deep${'*'.repeat(4000)}`;
      for (const text of ['>'.repeat(50_000), '- '.repeat(20_000), '*a **a ['.repeat(20_000), table, deep, 'The end.'])
        turn.chunk(`${text}\n\n`);
    });
    await chat.send('Pathology');
    await chat.answered('The end.');
    assert.ok((await chat.frame.locator('*').count()) < 3000);
    await chat.transcript.press('Home');
    await chat.frame.locator('strong').getByText('First words').waitFor();
  });

  it('gives up on code that is too slow to highlight, and highlights the next', async () => {
    // Both are long, so that they are highlighted in order.
    await answerWith(`~~~java\n${'a'.repeat(99_000)}\n~~~\n\n~~~js\nconst x = 1; // ${'b '.repeat(3000)}\n~~~`);
    await chat.composer.pressSequentially('Still here');
    await chat.frame.locator('.hljs-keyword').waitFor();
    assert.equal((await chat.frame.locator('.code-block .piece').textContent()).length, 99_001);
  });

  it('ends up with the same elements whether an answer is streamed or comes at once', async () => {
    const blocks = ['Title\n===', '1. *a*\n\n2. `b`', '| a |\n|--:|\n| 1 |', '```js\nconst x = `1`;\n```', '> [c][d]'];
    const text = [...blocks, '[d]: https://example.test', 'The end.'].join('\n\n');
    const drip = async (turn, whole) => {
      for (const piece of whole.match(/[^]{1,3}/g))
        await new Promise((next) => setTimeout(next, 20, turn.chunk(piece)));
    };
    stage.script('Drip', drip, text);
    stage.script('Pour', (turn, whole) => turn.chunk(whole), text);
    for (const prompt of ['Drip', 'Pour']) await chat.send(prompt);
    await until(() => stage.prompts.length === 2);
    await chat.idle();
    await eventually(async () => {
      const [streamed, atOnce] = await chat.frame
        .locator('.answer')
        .evaluateAll((all) => all.map((one) => one.innerHTML));
      assert.match(atOnce, /hljs-keyword.*example\.test.*The end/s);
      assert.equal(streamed, atOnce);
    });
  });

  it('shows the rest of a chat in which one entry cannot be drawn', async () => {
    const entries = [
      { id: 'broken', kind: 'user', text: 'Without attachments' },
      { id: 'next', kind: 'answer', text: 'Next' },
    ];
    const events = entries.map((entry) => ({ type: 'add', entry }));
    await chat.frame.evaluate((data) => dispatchEvent(new MessageEvent('message', { data })), {
      type: 'events',
      events,
    });
    await chat.answered('Next');
    for (const text of ['cannot be shown properly', 'Without attachments']) await chat.shows(text);
    await eventually(() => assert.throws(() => session.escapedErrors.assertNone(), /TypeError/));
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

  it('shows HTML, remote images and command links as text', async () => {
    const requests = [];
    const server = http
      .createServer((request, response) => response.end(String(requests.push(request.url))))
      .listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    await answerWith(
      `![pixel](${url}/a.png) <img src="${url}/b.png"> [quit](command:workbench.action.quit) <script>1</script>`,
    );
    await chat.answered('<script>1</script>');
    assert.equal(await chat.transcript.locator('img, script, [href]').count(), 0);
    assert.deepEqual(await chat.transcript.locator('.answer a').allInnerTexts(), ['Image: pixel', `${url}/b.png`]);
    // Even an image that did get into the page could not load.
    await chat.frame.evaluate(
      (src) =>
        Object.assign(new Image(), { src })
          .decode()
          .catch(() => {}),
      `${url}/c.png`,
    );
    server.close();
    assert.deepEqual(requests, []);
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

  it('shows a disguised failure as one, and retries', async () => {
    stage.script('Try', (turn) => turn.chunk('\n\nUpgrade your plan to continue'));
    await chat.send('Try');
    await chat.frame.getByRole('alert').getByText('Your Cursor plan is used up').waitFor();
    stage.script('Try', (turn) => turn.say('It worked.'));
    await chat.button('Retry').click();
    await chat.answered('It worked.');
  });

  it('keeps the partial answer of an agent that dies, and goes on in its session', async () => {
    stage.script('Crash', (turn) => (turn.say('Half an answer'), turn.crash(9, 'heap exhausted')));
    await chat.send('Crash');
    await chat.shows('exited unexpectedly with code 9');
    await chat.shows('heap exhausted');
    await answerWith('Back.');
    assert.equal(await chat.frame.getByText('Half an answer').count(), 1);
    assert.equal(stage.received('session/load').length, 1);
  });

  it('picks a model, and says that Cursor keeps it', async () => {
    await chat.button('Model: Auto').click();
    await workbench.pick.getByPlaceholder('Cursor saves a choice of model as its default').waitFor();
    await workbench.pickRow('Scripted Small').click();
    await chat.button('Model: Scripted Small').waitFor();
    await eventually(() => assert.equal(stage.read('model'), 'scripted-small'));
    await until(() => chat.composerHasFocus());
  });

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

  it('offers a restart when the agent ignores Stop', async () => {
    stage.behave({ ignoresCancel: true });
    stage.script('Hang', (turn) => (turn.say('Busy'), turn.gate('never')));
    await chat.send('Hang');
    await chat.answered('Busy');
    await chat.composer.press('Escape');
    await chat.frame.getByRole('link', { name: 'Restart Agent' }).click();
    await chat.shows('Stopped.');
    await answerWith('Back.');
  });

  it('breaks the line on Shift+Enter, and leaves Enter and Escape to an input method', async () => {
    stage.script('Wait', (turn) => turn.gate('go').then(() => turn.say('Not stopped')));
    await chat.send('Wait');
    await chat.button('Stop').waitFor();
    await workbench.keyboard.type('one');
    await workbench.keyboard.press('Shift+Enter');
    await workbench.keyboard.type('two');
    await chat.pressWhileComposing(chat.composer);
    stage.open('go');
    await chat.answered('Not stopped');
    assert.equal(await chat.composer.inputValue(), 'one\ntwo');
    assert.deepEqual(stage.prompts, ['Wait']);
  });

  it('follows the stream until the user scrolls up', async () => {
    stage.script('Stream', async (turn) => {
      for (const part of ['A', 'B', 'C']) {
        for (let line = 1; line <= 60; line++) turn.chunk(`${part}${line}.\n\n`);
        await turn.gate(part);
      }
    });
    const fromEnd = () => chat.transcript.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
    await chat.send('Stream');
    await chat.answered('A60.');
    await until(async () => (await fromEnd()) < 2);
    await chat.transcript.hover();
    await session.page.mouse.wheel(0, -10);
    await chat.button('Scroll to the End').waitFor();
    stage.open('A');
    await chat.answered('B60.');
    await until(async () => (await fromEnd()) > 1000);
    await chat.button('Scroll to the End').click();
    stage.open('B');
    await chat.answered('C60.');
    await until(async () => (await fromEnd()) < 2);
    stage.open('C');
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

  it('fits a side bar of 250 pixels', async () => {
    stage.script('Wide', async (turn) => {
      const word = 'unbroken'.repeat(30);
      turn.say(`${word}\n\n|${word}|\n|-|\n\n\`\`\`\n${word}\n\`\`\``);
      turn.edit(`${word}.txt`, word);
      await turn.plan({ name: word, plan: word, todos: [{ id: '1', content: word, status: 'pending' }] });
    });
    await workbench.setSidebarWidth(250);
    await chat.send('Wide');
    await chat.button('Approve & Build').waitFor();
    const widths = await chat.transcript.evaluate((box) => [innerWidth, box.scrollWidth, document.body.scrollWidth]);
    assert.ok(
      widths.every((width) => width <= 250),
      String(widths),
    );
  });
});
