const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { isRunning } = require('../support/processes');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

const KEY = 'key-0123456789abcdef';

describe('the main job', () => {
  const session = useEditor({ prepare: ({ stage }) => stage.behave({ signedOut: true }) });

  it('goes from a key, through a plan, to a changed file and a stopped turn', async () => {
    const { stage, workbench, profile } = session;
    stage.script('Plan a default', async (turn) => {
      turn.say(`Planning in ${turn.mode} mode.`);
      const todos = ['Edit greet.js', 'Run the tests'].map((content, id) => ({ id, content, status: 'pending' }));
      await turn.plan({ name: 'Default name', plan: 'Give `name` a **default**.', todos });
    });
    stage.script('Implement the approved plan', async (turn) => {
      turn.say(`Building in ${turn.mode} mode.`);
      await turn.todos([{ id: 0, status: 'in_progress' }], true);
      await turn.gate('edit');
      turn.edit('greet.js', (text) => text.replace('greet(name)', "greet(name = 'stranger')"));
      await turn.todos(
        [
          { id: 0, status: 'completed' },
          { id: 1, status: 'in_progress' },
        ],
        true,
      );
      await turn.shell('node greet.test.js');
      await turn.todos([{ id: 1, status: 'completed' }], true);
    });
    stage.script('Keep going', (turn) => {
      turn.say('Starting on more.');
      turn.tool('search', 'Codebase Search');
      return turn.gate('never');
    });
    const todosAre = (...labels) =>
      eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), labels));

    const chat = await session.openChat();
    await chat.button('Set API Key').click();
    await workbench.answerInput(KEY);
    await chat.button('Mode: Agent').click();
    await workbench.pickRow('Plan').click();
    await chat.button('Mode: Plan').waitFor();
    assert.deepEqual([stage.starts.at(-1).args, stage.starts.at(-1).env], [['acp'], { CURSOR_API_KEY: KEY }]);

    await chat.send('Plan a default for the name');
    await chat.answered('Planning in plan mode.');
    await todosAre('Edit greet.js (To do)', 'Run the tests (To do)');
    await chat.button('Approve & Build').click();
    await chat.answered('Building in agent mode.');
    await todosAre('Edit greet.js (In progress)', 'Run the tests (To do)');

    stage.open('edit');
    await workbench.pickRow('node greet.test.js').waitFor();
    await todosAre('Edit greet.js (Done)', 'Run the tests (In progress)');
    await workbench.pane('Todos').getByText('1/2').waitFor();
    await workbench.decide('Allow once');
    await chat.frame.locator('.tool.completed').getByRole('button', { name: 'node greet.test.js' }).click();
    await chat.shows('2 checks passed');
    await chat.shows('Exit code 0');
    await chat.frame.getByTitle('You chose "Allow once"').waitFor();
    await chat.button('Todos 2/2').click();
    await todosAre('Edit greet.js (Done)', 'Run the tests (Done)');

    await chat.tools.getByRole('button', { name: /^greet\.js \+/ }).click();
    const edit = chat.tools.filter({ hasText: 'Edit greet.js' });
    assert.equal(await edit.locator('.added').innerText(), "+function greet(name = 'stranger') {");
    assert.match(profile.read('greet.js'), /name = 'stranger'/);
    await edit.getByRole('link', { name: 'greet.js' }).click();
    await eventually(async () => assert.match(await workbench.editorText(), /name = 'stranger'/));

    await chat.send('Keep going');
    await chat.shows('Codebase Search');
    await chat.button('Stop').click();
    await chat.shows('Stopped.');
    await chat.tools.filter({ hasText: 'Codebase Search' }).getByText('Cancelled').waitFor();
    assert.equal(stage.received('session/cancel').length, 1);
  });

  it('writes the key to no file', async () => {
    const { profile, stage, chat } = session;
    stage.script('Leak', (turn) => {
      console.error(`stderr has ${process.env.CURSOR_API_KEY}`);
      turn.say(`The key is ${process.env.CURSOR_API_KEY}.`);
    });
    await chat.send('Leak');
    await chat.answered('The key is [redacted].');
    const written = () =>
      fs
        .readdirSync(profile.userData, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'latin1'))
        .join();
    await until(() => written().includes('stderr has [redacted]'));
    assert.equal(written().includes(KEY), false);
  });

  it('ends the agent and its children when the window closes', async () => {
    const { stage, workbench } = session;
    stage.behave({ stubborn: true });
    await workbench.command('Cursor ACP: Restart Agent');
    const { pid, grandchild } = await until(() => stage.journal.find((event) => event.grandchild));
    stage.behave({});
    await workbench.command('Developer: Reload Window');
    await until(() => !isRunning(pid) && !isRunning(grandchild));
  });
});
