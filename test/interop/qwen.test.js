const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { qwenCode } = require('../support/downloads');
const { ModelServer } = require('../support/model-server');
const { useEditor } = require('../support/session');
const { eventually } = require('../support/until');

const QWEN_SETTINGS = {
  security: { auth: { selectedType: 'openai' } },
  tools: { approvalMode: 'default', todoWrite: { enabled: true } },
  general: { enableAutoUpdate: false, preventSystemSleep: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  ui: { enableFollowupSuggestions: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
};

describe('Qwen Code', () => {
  const model = new ModelServer();
  const session = useEditor({
    async prepare(profile) {
      await model.start();
      fs.mkdirSync(path.join(profile.home, '.qwen'));
      fs.writeFileSync(path.join(profile.home, '.qwen', 'settings.json'), JSON.stringify(QWEN_SETTINGS));
      const env = {
        OPENAI_API_KEY: 'not-a-real-key',
        OPENAI_BASE_URL: `${model.url}/v1`,
        OPENAI_MODEL: 'scripted',
        HTTP_PROXY: model.url,
        HTTPS_PROXY: model.url,
        NO_PROXY: '127.0.0.1,localhost',
        TMPDIR: profile.root,
        QWEN_USAGE_STATISTICS_ENABLED: '0',
        QWEN_TELEMETRY_ENABLED: '0',
        QWEN_CODE_DISABLE_PRECONNECT: '1',
        QWEN_CODE_NO_RELAUNCH: 'true',
      };
      const Qwen = { command: 'node', args: [qwenCode(), '--acp'], env };
      profile.configure({ 'cursorAcp.agents': { Qwen }, 'cursorAcp.defaultAgent': 'Qwen' });
    },
  });
  afterEach(() => assert.deepEqual(model.refused, []));
  after(() => model.stop());

  it('streams an answer', async () => {
    session.page.setDefaultTimeout(60_000);
    const chat = await session.openChat();
    model.steps = [{ text: 'Hello from a **real** agent.' }];
    await chat.send('Say hello');
    await chat.answered('Hello from a real agent.');
    await chat.idle();
  });

  it('keeps todos, and edits a file with permission', async () => {
    const { chat, workbench, profile } = session;
    const file_path = profile.file('greet.js');
    const todos = (status) => ({ tool: 'todo_write', input: { todos: [{ id: '1', content: 'Say Hi', status }] } });
    model.steps = [
      todos('in_progress'),
      { tool: 'read_file', input: { file_path } },
      { tool: 'edit', input: { file_path, old_string: 'Hello', new_string: 'Hi' } },
      todos('completed'),
      { text: 'Edited.' },
    ];
    await chat.send('Shorten the greeting');
    await chat.permissions.locator('.added').getByText('Hi, ${name}!').waitFor();
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), ['Say Hi (In progress)']));
    assert.match(profile.read('greet.js'), /Hello/);
    await workbench.decide('Allow');
    await chat.answered('Edited.');
    assert.match(profile.read('greet.js'), /Hi, /);
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), ['Say Hi (Done)']));
    await chat.idle();
  });

  it('is stopped in mid-answer, and goes on after a restart', async () => {
    const { chat, workbench } = session;
    model.steps = [{ text: 'This answer never ends ', hang: true }];
    await chat.send('Ramble');
    await chat.answered('This answer never');
    await chat.button('Stop').click();
    await chat.shows('Stopped.');
    await workbench.command('Cursor ACP: Restart Agent');
    model.steps = [{ text: 'Still here.' }];
    await chat.send('Are you there?');
    await chat.answered('Still here.');
    assert.equal(await chat.frame.getByText('This answer never').count(), 1);
  });
});
