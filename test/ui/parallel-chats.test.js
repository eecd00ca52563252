const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { ChatPanel } = require('../support/chat-panel');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('several chats in a workspace with two folders', () => {
  const session = useEditor({
    prepare({ root, project }) {
      fs.mkdirSync(path.join(root, 'second'));
      fs.writeFileSync(path.join(root, 'second', 'other.txt'), '');
      const open = path.join(root, 'both.code-workspace');
      fs.writeFileSync(open, JSON.stringify({ folders: [{ path: project }, { path: 'second' }] }));
      return { open };
    },
  });
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    chat = await session.freshChat();
  });

  /** The page of the editor tab that shows this answer. Only the side bar's page lists the chats. */
  async function inTab(text) {
    const showsIt = async (frame) =>
      (await frame.locator('.answer', { hasText: text }).count()) && !(await frame.getByRole('navigation').count());
    return new ChatPanel(await workbench.loadedFrame('#composer', showsIt));
  }

  // First, since it needs a workspace whose views have never been opened.
  it('leave the transcript half of a low side bar, and two thirds of a usual one once the todos are done', async () => {
    for (const text of ['One', 'Two', 'Three']) stage.script(text, (turn) => turn.say('Noted.'));
    stage.script('Go', async (turn) => {
      await turn.todos([{ id: '1', content: 'One', status: 'in_progress' }]);
      turn.edit('low.txt', 'x\n');
      await turn.gate('ask');
      await turn.shell('true');
      await turn.todos([{ id: '1', content: 'One', status: 'completed' }]);
    });
    await session.inLowWindow(async () => {
      await chat.send('Go');
      for (const title of ['Todos', 'Changes']) await workbench.pane(title).waitFor();
      for (const text of ['One', 'Two', 'Three']) await chat.send(text);
      await chat.composer.fill('A draft');
      stage.open('ask');
      for (const part of [workbench.pane('Todos'), workbench.pane('Changes'), chat.queue, chat.permissions])
        await part.waitFor();
      await eventually(async () => assert.ok((await chat.transcript.boundingBox()).height >= 250));
    });
    await workbench.pane('Todos').getByRole('treeitem').waitFor();
    assert.equal(await chat.composerHasFocus(), true);
    await chat.button('Allow once').click();
    await chat.queue.waitFor({ state: 'hidden' });
    await workbench.pane('Todos').waitFor({ state: 'hidden' });
    const whole = await session.page.locator('.part.sidebar').boundingBox();
    await eventually(async () => assert.ok((await chat.transcript.boundingBox()).height >= (2 * whole.height) / 3));

    await chat.button('Todos 1/1').click();
    await workbench.pane('Todos').getByRole('treeitem', { name: 'One (Done)' }).waitFor();
    await chat.button('1 file +1 −0').click();
    await workbench.pane('Changes').getByRole('treeitem').waitFor();
    await chat.button('Undo All').click();
    await session.page.locator('.monaco-dialog-box').getByText("Undo the agent's edits to 1 file?").waitFor();
    assert.equal(profile.has('low.txt'), true);
    await session.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Undo All' }).click();
    await until(() => !profile.has('low.txt'));
    await chat.idle();
    await workbench.command('Cursor ACP: Close Chat');
  });

  it('wait on permissions at once, and each is answered in its own name', async () => {
    const work = async (turn, name) => {
      await turn.todos([{ id: '1', content: `Todo of ${name}`, status: 'pending' }]);
      await turn.gate('ask');
      await turn.shell(`touch ${name}`);
      turn.say(`${name} is done`);
    };
    for (const name of ['Alpha', 'Beta']) stage.script(name, work, name);
    await chat.send('Alpha');
    await chat.composer.fill('Draft of Alpha');
    chat = await session.newChat();
    await chat.send('Beta');
    await chat.composer.fill('Draft of Beta');
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), ['Todo of Beta (To do)']));
    await chat.listed('Alpha (Working)');
    stage.open('ask');
    await chat.listed('Alpha (Needs your answer)');
    await chat.listed('Beta (Needs your answer)');
    await workbench.statusBar.getByText('2 requests waiting').click();
    for (let answered = 0; answered < 2; answered++) {
      await workbench.pickRow('Allow once').waitFor();
      const name = (await workbench.pickLabels())[0].replace('touch ', '');
      await workbench.pick.getByText(`Cursor needs permission in "${name}"`).waitFor();
      await workbench.decide(name === 'Alpha' ? 'Allow once' : 'Reject');
    }
    await chat.answered('Beta is done');
    await workbench.notification('"Alpha" has finished.').waitFor();
    assert.deepEqual([profile.has('Alpha'), profile.has('Beta')], [true, false]);
    assert.equal(await workbench.notification('has finished').count(), 1);

    await chat.switchTo('Alpha (Finished)');
    await chat.answered('Alpha is done');
    await chat.listed('Alpha');
    assert.equal(await chat.composer.inputValue(), 'Draft of Alpha');
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), ['Todo of Alpha (To do)']));
    await chat.switchTo('Beta');
    await eventually(async () => assert.equal(await chat.composer.inputValue(), 'Draft of Beta'));
  });

  it('mark an unseen failure, without a notification if that is turned off', async () => {
    profile.configure({ 'cursorAcp.notifyWhenDone': false, 'workbench.colorTheme': 'Default Light Modern' });
    await chat.frame.locator('.vscode-light').waitFor();
    stage.script('Doomed', (turn) => turn.gate('go').then(() => turn.crash(1, 'no')));
    await chat.send('Doomed');
    chat = await session.newChat();
    stage.open('go');
    await chat.switchTo('Doomed (Failed)');
    await chat.button('Retry').waitFor();
    assert.equal(await workbench.notification('Doomed').count(), 0);
  });

  it('take the folder of the active file, which can be changed until the first message', async () => {
    stage.script('Where', (turn) => turn.say(`In ${process.cwd()}.`));
    await workbench.openFile('../second/other.txt');
    chat = await session.newChat();
    await chat.button('Folder: second').click();
    await workbench.pickRow('sample-project').click();
    await chat.button('Folder: sample-project').waitFor();
    await chat.send('Where');
    await chat.answered(`In ${profile.project}.`);
    assert.equal(await chat.button('Folder: sample-project').isDisabled(), true);
    await workbench.closeEditors();
  });

  it('take what is half entered in their cards along to an editor tab', async () => {
    stage.script('Half done', (turn) => {
      const form = { mode: 'form', message: 'Where?', requestedSchema: { properties: { Host: { type: 'string' } } } };
      return Promise.all([turn.plan({ name: 'Plan', plan: 'Steps' }), turn.client('elicitation/create', form)]);
    });
    const field = (frame, name) => frame.getByRole('textbox', { name });
    await chat.send('Half done');
    await field(chat.frame, 'Host').pressSequentially('example');
    await chat.button('Reject').click();
    await field(chat.frame, 'Feedback').pressSequentially('Too big');
    const sidebar = chat.frame;
    await workbench.command('Cursor ACP: Open Chat in Editor');
    const tab = await workbench.loadedFrame('#composer', (frame) => frame !== sidebar);
    const entered = await Promise.all(['Host', 'Feedback'].map((name) => field(tab, name).inputValue()));
    assert.deepEqual(entered, ['example', 'Too big']);
    await workbench.command('Cursor ACP: Stop');
    await workbench.closeEditors();
    await until(async () => (await workbench.chatFrames()).length === 1);
  });

  it('are made active by a click on their tab, and go on when the tab of another is closed', async () => {
    const work = async (turn, name) => {
      await turn.todos([{ id: '1', content: `Todo of ${name}`, status: 'pending' }]);
      turn.say(`${name} answered`);
    };
    for (const name of ['Leaves', 'Stays']) stage.script(name, work, name);
    await chat.send('Stays');
    await chat.answered('Stays answered');
    chat = await session.newChat();
    await chat.send('Leaves');
    await chat.answered('Leaves answered');
    await workbench.command('Cursor ACP: Open Chat in Editor');
    await workbench.activeTab.getByText('Leaves').waitFor();
    await chat.answered('Stays answered');
    const tabbed = await inTab('Leaves answered');
    await until(() => tabbed.composerHasFocus());
    await chat.composer.click();
    await workbench.pane('Todos').getByText('Todo of Stays').waitFor();
    // VS Code polls a page's focus, and drops a click on the tab if it learns of the last blur just then.
    await until(async () => {
      await workbench.activeTab.click();
      return until(() => tabbed.frame.evaluate(() => document.hasFocus()), 1000);
    });
    await workbench.pane('Todos').getByText('Todo of Leaves').waitFor();
    await until(() => tabbed.composerHasFocus());
    await workbench.closeEditors();
    await until(async () => (await workbench.chatFrames()).length === 1);
    await chat.switchTo('Leaves');
    await chat.answered('Leaves answered');
  });

  it('follow the one that was used last, through a reload and when its tab moves or closes in mid-turn', async () => {
    const work = async (turn, name) => {
      await turn.todos([{ id: '1', content: `Todo of ${name}`, status: 'pending' }]);
      if (name === 'Busy') await turn.gate('never');
      turn.say(`${name} answered`);
    };
    const follows = (name) => workbench.pane('Todos').getByText(`Todo of ${name}`).waitFor();
    for (const name of ['Beside', 'Tabbed', 'Busy']) stage.script(name, work, name);
    await chat.send('Beside');
    await chat.answered('Beside answered');
    chat = await session.newChat();
    await chat.send('Tabbed');
    await chat.answered('Tabbed answered');
    await workbench.command('Cursor ACP: Open Chat in Editor');
    const opened = await inTab('Tabbed answered');
    await until(() => opened.composerHasFocus());
    await chat.composer.click();
    await follows('Beside');
    await workbench.reload();
    const tabbed = await inTab('Tabbed answered');
    await follows('Beside');

    await tabbed.send('Busy');
    await follows('Busy');
    await workbench.command('View: Move Editor into Right Group');
    await follows('Busy');
    await workbench.closeEditors();
    await until(async () => (await workbench.chatFrames()).length === 1);
    await workbench.command('Cursor ACP: Stop');
    await (await session.findChat()).shows('Stopped.');
  });

  it('move to an editor tab, which comes back after a reload', async () => {
    stage.script('Tabbed', (turn) => turn.say('Roomy'));
    stage.script('Again', (turn) => turn.shell('true').then(() => turn.say('Allowed')));
    await chat.send('Tabbed');
    await chat.answered('Roomy');
    await workbench.command('Cursor ACP: Open Chat in Editor');
    await workbench.activeTab.getByText('Tabbed').waitFor();
    await inTab('Roomy');
    await chat.transcript.getByText('Roomy').waitFor({ state: 'hidden' });
    await session.reload();
    const tabbed = await inTab('Roomy');
    await tabbed.send('Again');
    await workbench.decide('Allow once');
    await tabbed.answered('Allowed');

    await workbench.viewMenu('This Chat', 'Rename Chat');
    await workbench.pick.getByText('Rename Chat').waitFor();
    await workbench.pick.locator('input[type=text]').fill('Renamed');
    await workbench.keyboard.press('Enter');
    const beside = await workbench.loadedFrame('#composer', (frame) => frame !== tabbed.frame);
    await beside.getByRole('button', { name: 'Show Open Chats Renamed' }).waitFor();
    await workbench.activeTab.getByText('Tabbed').waitFor();
  });
});

describe('a window with no folder', () => {
  const session = useEditor({ open: '' });

  it('offers only the commands that can act, says so, and offers to open one', async () => {
    const { workbench } = session;
    await workbench.keyboard.press('F1');
    await workbench.pick.locator('input[type=text]').fill('>Cursor ACP: Chat');
    await workbench.pickRow('Cursor ACP: Open Chat').waitFor();
    const offered = (await workbench.pickLabels()).filter((label) => label.includes('Chat'));
    assert.deepEqual(
      offered.sort(),
      ['Chat History', 'Focus on Chat View', 'New Chat', 'New Chat With…', 'Open Chat'].map(
        (title) => `Cursor ACP: ${title}`,
      ),
    );
    await workbench.keyboard.press('Escape');

    const chat = await session.openChat();
    await chat.shows('No folder is open');
    await chat.button('Open Folder').click();
    await session.workbench.pick.getByText('Open Folder').waitFor();
    assert.deepEqual(session.stage.starts, []);
  });
});
