const assert = require('node:assert/strict');
const { isRunning, kill, parentOf } = require('../support/processes');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('chats that last', () => {
  const session = useEditor();
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    chat = await session.freshChat();
  });

  const history = async (text) => {
    await workbench.command('Cursor ACP: Chat History');
    await workbench.pick.getByPlaceholder('Search titles and content').fill(text);
  };
  const rowButton = async (title, name) => {
    await workbench.pickRow(title).hover();
    await workbench.pickRow(title).getByRole('button', { name }).click();
  };

  it('come back after a reload in mid-turn, with todos, draft, attachments and queue, and no agent', async () => {
    stage.script('Long job', async (turn) => {
      await turn.todos([{ id: '1', content: 'Dig', status: 'in_progress' }]);
      turn.say('Half an answer');
      turn.tool('search', 'Endless search');
      await turn.gate('never');
    });
    stage.script('Queued', (turn) => turn.say('Queued answer'));
    await chat.send('Long job');
    await chat.shows('Endless search');
    await workbench.pane('Todos').getByText('Dig').waitFor();
    await chat.send('Queued');
    await chat.composer.pressSequentially('Draft @greet.te');
    await chat.suggestion('greet.test.js').click();
    await chat.attachments.waitFor();
    const [{ pid }] = stage.starts;

    chat = await session.reload();
    await chat.shows('This turn was cut off');
    await chat.tools.last().getByText('No result').waitFor();
    await chat.queue.getByText('Queue paused').waitFor();
    assert.equal(await chat.composer.inputValue(), 'Draft @greet.test.js ');
    assert.deepEqual(await chat.attachments.allInnerTexts(), ['greet.test.js']);
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), ['Dig (In progress)']));
    await until(() => !isRunning(pid));
    assert.equal(stage.starts.length, 1);

    await chat.frame.getByRole('link', { name: 'Resume' }).click();
    await chat.answered('Queued answer');
    assert.equal(await chat.frame.getByText('Half an answer').count(), 1);
    assert.equal(stage.received('session/load').length, 1);
  });

  it('survive a killed extension host, and offer a new session when the old one will not load', async () => {
    stage.script('Remember', (turn) => (turn.say('The word is swordfish.'), turn.gate('never')));
    await chat.send('Remember');
    await until(() => profile.storedChats().some((text) => text.includes('swordfish')));
    kill(parentOf(stage.starts[0].pid));
    stage.behave({ replay: 'fails' });
    chat = await session.reload();
    await chat.answered('The word is swordfish.');
    await chat.shows('This turn was cut off');
    stage.script('Recall', (turn) => turn.say(`It was ${/swordfish/.exec(turn.prompt.at(-1).text)}.`));
    await chat.send('Recall');
    await chat.shows(/Session ".*" not found/);
    await chat.button('Continue in a New Session').click();
    await chat.answered('It was swordfish.');
  });

  it('are searched, renamed, exported, reopened and deleted in the history', async () => {
    stage.script('Tell me', (turn) => turn.say('A 长颈鹿 has seven neck bones.'));
    await chat.send('Tell me');
    await chat.answered('neck bones');
    await chat.idle();
    await workbench.command('Cursor ACP: Close Chat');
    await until(() => !isRunning(stage.starts[0].pid));

    await history('长颈鹿 tell');
    await workbench.pickRow('Tell me').getByText('has seven neck bones').waitFor();
    await rowButton('Tell me', 'Rename');
    await workbench.pick.getByText('Rename Chat').waitFor();
    await workbench.pick.locator('input[type=text]').fill('Giraffes');
    await workbench.keyboard.press('Enter');
    await workbench.pickRow('Giraffes').click();
    await chat.answered('neck bones');

    await workbench.command('Cursor ACP: Export Chat as Markdown');
    await workbench.pickRow('..').waitFor();
    await workbench.pick.getByRole('button', { name: 'OK' }).click();
    await eventually(() => assert.match(profile.read('Giraffes.md'), /^# Giraffes\n.*Tell me.*长颈鹿/s));
    await workbench.activeTab.getByText('Giraffes.md').waitFor();
    assert.deepEqual(stage.received('session/load'), []);

    await history('Giraffes');
    await rowButton('Giraffes', 'Delete');
    await session.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
    await until(() => !profile.storedChats().some((text) => text.includes('长颈鹿')));
    await workbench.pick.getByText('Chat History').waitFor();
    await workbench.keyboard.press('Escape');
    await workbench.closeEditors();
  });

  it('include a session that only the agent knows', async () => {
    const answer = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Said elsewhere' } };
    stage.write('session-s1', { sessionId: 's1', cwd: profile.project, title: 'From the agent', history: [answer] });
    await history('From the agent');
    await workbench.pickRow('From the agent').click();
    await chat.answered('Said elsewhere');
  });
});
