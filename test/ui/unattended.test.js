const assert = require('node:assert/strict');
const { useEditor } = require('../support/session');
const { until } = require('../support/until');

describe('leaving a chat to work', () => {
  after(() => session.configure({}));
  const session = useEditor();

  it('says why it asks, takes a level in mid-turn, and runs until the tests pass', async () => {
    const { stage, workbench, page, profile } = session;
    const chat = await session.freshChat();
    profile.write('greet.js', 'module.exports = {};\n');
    stage.script('Make this command pass', async (turn) => (await turn.shell('touch tried'), turn.say('It passes.')));
    stage.script('The check failed', async (turn) => {
      await turn.gate('mend');
      turn.edit('greet.js', "module.exports = { greet: (name = 'stranger') => `Hello, ${name}!` };\n");
    });
    await workbench.command('Cursor ACP: Run Until Passing…');
    await workbench.pick.getByText('again and again').waitFor();
    await workbench.keyboard.type(`"${process.execPath}" greet.test.js`);
    await workbench.keyboard.press('Enter');
    await chat.shows('Allow Project Work would cover it');
    await workbench.pickRow('Allow once').waitFor();
    await session.escapeToChat();
    await chat.button('Approvals: Ask Every Time').click();
    await workbench.pickRow('Allow Project Work').waitFor();
    await workbench.pickRow('Allow Project Work').click();
    const dialog = page.locator('.monaco-dialog-box');
    await dialog.getByText('This is no sandbox').waitFor();
    await dialog.getByRole('button', { name: 'Allow Project Work' }).click();
    await chat.frame.getByTitle('Allowed by the level Allow Project Work').first().waitFor();
    await chat.shows('Round 2 of 5');
    await chat.button('Approvals: Allow Project Work').waitFor();
    await chat.assertAccessible();
    stage.open('mend');
    await chat.shows('passed in round 2');
  });

  it('plays a sound for a hidden chat that ends, if that is asked for', async () => {
    await session.configure({ 'cursorAcp.playSound': true });
    const chat = await session.freshChat();
    await chat.frame.evaluate(() => {
      const { start } = globalThis.OscillatorNode.prototype;
      globalThis.OscillatorNode.prototype.start = function (when) {
        globalThis.playing = this.context;
        start.call(this, when);
      };
    });
    session.stage.script('Work', async (turn) => (await turn.gate('done'), turn.say('Done.')));
    await chat.send('Work');
    await until(() => session.stage.prompts.length);
    await session.workbench.command('File: Focus on Files Explorer');
    await session.workbench.pane('Outline').waitFor();
    session.stage.open('done');
    await until(() => chat.frame.evaluate(() => globalThis.playing?.currentTime > 0));
    await session.openChat();
  });

  it('marks the chats that a reload cut off, and continues one or all', async () => {
    const { stage, workbench } = session;
    let chat = await session.freshChat();
    stage.script('Long', async (turn) => (turn.say('Begun.'), await turn.gate('never')));
    stage.script('Continue where', (turn) => turn.say('Finished.'));
    for (const name of ['Long one', 'Long two']) {
      if (name === 'Long two') chat = await session.newChat();
      await chat.send(name);
      await chat.answered('Begun.');
    }
    chat = await session.reload();
    await workbench.statusBar.getByText(/\d cut off/).waitFor();
    await chat.button('Continue').waitFor();
    await chat.button('Continue').click();
    await chat.answered('Finished.');
    await workbench.notification('2 chats were cut off').getByRole('button', { name: 'Continue All' }).click();
    await workbench.notification('"Long one" has finished').waitFor();
    assert.equal(stage.prompts.filter((text) => text.startsWith('Continue where')).length, 2);
  });
});
