const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('steering', () => {
  const session = useEditor();
  const statusBar = () => session.page.locator('.statusbar');
  const lastPrompt = () => session.stage.received('session/prompt').at(-1).prompt;
  const chord = async (key, first = 'Control+k') => {
    await session.workbench.keyboard.press(first);
    await statusBar().getByText('was pressed').waitFor();
    await session.workbench.keyboard.press(key);
  };

  it('makes rules on the card and in the pick, revokes them, and rejects with a reason', async () => {
    const { stage, workbench, page } = session;
    const chat = await session.freshChat();
    stage.script('Check', async (turn) => {
      for (const command of ['git --version', 'git --version', 'echo one two', 'echo one three', 'ls'])
        await turn.shell(command);
      await turn.gate('never');
    });
    stage.script('Not ls', (turn) => turn.say('Understood.'));
    await chat.send('Check');
    await workbench.pickRow('Allow for this project').getByText('git --version').waitFor();
    await workbench.decide('Allow for this project');
    await workbench.pickRow('echo one two').waitFor();
    await workbench.keyboard.press('Escape');
    const card = chat.card('Permission request');
    await chat.choose('Allow for this chat…');
    await card.getByRole('combobox').selectOption({ label: 'echo one' });
    await chat.assertAccessible();
    await chat.button('Allow for this chat').click();

    await workbench.decide('Reject with a reason…');
    await workbench.pick.getByPlaceholder('What should the agent do instead?').fill('Not ls');
    await workbench.keyboard.press('Enter');
    await chat.answered('Understood.');
    assert.equal(await chat.frame.getByTitle("Allowed by this project's rule: git --version").count(), 2);
    assert.equal(await chat.frame.getByTitle("Allowed by this chat's rule: echo one").count(), 2);

    await workbench.command('Cursor ACP: Saved Permissions');
    await workbench.pickRow('git --version').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
    await until(async () => {
      const labels = await workbench.pickLabels();
      return labels.includes('echo one') && !labels.includes('git --version');
    });
    await workbench.keyboard.press('Escape');
  });

  it('takes chords in the message box without typing them, and counts unseen chats', async () => {
    const { stage, workbench } = session;
    const chat = await session.freshChat();
    stage.script('Edit', async (turn) => {
      turn.edit('greet.js', (text) => `${text}// more\n`);
      turn.say('Edited.');
    });
    stage.script('Wait', async (turn) => (await turn.gate('go'), turn.say('Waited.')));
    await chat.send('Edit');
    await chat.answered('Edited.');
    await chat.idle();
    await chat.composer.fill('kept');
    await chord('.', 'Shift+Alt+k');
    await chat.button('Mode: Plan').waitFor();
    await chord(']');
    await session.page.getByRole('button', { name: 'Go to Next Change' }).waitFor();
    await chord('l');
    await until(() => chat.composerHasFocus());
    await chord('Shift+Backspace');
    await workbench.notification('Undid the changes to greet.js').waitFor();
    assert.equal(await chat.composer.inputValue(), 'kept');

    await chat.send('Wait');
    await statusBar().getByText('1 working').waitFor();
    await chord('n');
    await chat.button('Mode: Agent').waitFor();
    stage.open('go');
    await statusBar().getByText('1 finished').click();
    await chat.answered('Waited.');
    await workbench.command('Cursor ACP: Change Mode…');
    await workbench.pickRow('Ask').waitFor();
    await workbench.keyboard.type('ask');
    await workbench.pickRow('Plan').waitFor({ state: 'hidden' });
    await workbench.keyboard.press('Enter');
    await chat.button('Mode: Ask').waitFor();
  });

  it("attaches a symbol, another chat and the terminal's last command, and opens history at a match", async () => {
    const { stage, workbench, page, profile } = session;
    const chat = await session.freshChat();
    stage.script('Tell', (turn) => turn.chunk(`A rare quokka.\n\n${'Filler.\n\n'.repeat(80)}The end.`));
    stage.script('Use', (turn) => turn.say('Used.'));
    await chat.send('Tell a story');
    await chat.answered('The end.');
    await session.freshChat();
    stage.script('Use', (turn) => turn.say('Used.'));

    fs.writeFileSync(
      path.join(profile.project, 'shapes.js'),
      '// Shapes\nfunction areaOf(side) {\n  return side * side;\n}\n',
    );
    await session.configure({ 'terminal.integrated.defaultProfile.linux': 'bash' });
    await workbench.openFile('shapes.js');
    await workbench.command('Terminal: Create New Terminal');
    await page.locator('.terminal-command-decoration').first().waitFor();
    await workbench.keyboard.type('echo $((6 * 7)); false\n');
    await page.locator('.terminal-command-decoration.error').first().waitFor();

    await chat.composer.click();
    // A language server that is still starting knows no symbols.
    await eventually(async () => {
      await chat.composer.clear();
      await workbench.keyboard.type('Use @#area');
      await chat.suggestion('areaOf').waitFor({ timeout: 3000 });
    }, 60_000);
    await chat.suggestion('areaOf').click();
    await workbench.keyboard.type('@chat');
    await chat.suggestion('Chats…').click();
    await chat.suggestion('Tell a story').click();
    await chat.frame.getByRole('link', { name: 'areaOf · shapes.js:2-4' }).click();
    await until(async () => (await workbench.editorText()).startsWith('function areaOf'));
    await chat.composer.click();
    await workbench.keyboard.press('Control+End');
    await workbench.keyboard.type('and @terminal.\n');
    await chat.answered('Used.');
    const [, symbol, story, terminal] = lastPrompt().map((block) => JSON.stringify(block));
    assert.match(symbol, /side \* side/);
    assert.match(story, /A rare quokka/);
    assert.match(terminal, /false\\n42\\nExit code: 1/);
    await workbench.command('Terminal: Kill All Terminals');

    await workbench.command('Cursor ACP: Chat History');
    await workbench.pickRow('Tell a story').waitFor();
    await workbench.keyboard.type('quokka');
    await workbench.pickRow('Tell a story').filter({ hasText: 'quokka' }).click();
    await until(() =>
      chat.frame.getByText('A rare quokka.').evaluate((found) => {
        const { top } = found.getBoundingClientRect();
        return top > 0 && top < innerHeight;
      }),
    );
  });
});
