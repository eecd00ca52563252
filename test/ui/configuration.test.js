const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { isRunning } = require('../support/processes');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe("Cursor's set-up and the rest of the protocol", () => {
  const session = useEditor();
  before(() => session.configure({ 'cursorAcp.agents': { Other: { command: 'cursor-agent', args: ['acp'] } } }));
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    for (const root of [profile.project, profile.home])
      fs.rmSync(path.join(root, '.cursor'), { recursive: true, force: true });
    fs.mkdirSync(path.join(profile.home, '.cursor'));
    chat = await session.freshChat();
  });

  const dialog = () => session.page.locator('.monaco-dialog-box');
  const inHome = (name) => path.join(profile.home, '.cursor', name);

  it('points out an MCP server that is off, approves it, and offers a restart', async () => {
    const mcpServers = { database: { command: 'run-db', args: ['--port', '5'], env: { TOKEN: 'hush-hush' } } };
    profile.write('.cursor/mcp.json', JSON.stringify({ mcpServers }));
    fs.writeFileSync(
      inHome('mcp.json'),
      '\ufeff{"mcpServers": {\r\n// mine\r\n"搜索": {"url": "https://example.test", "headers": {"A": "hush-hush"}},}}',
    );
    await workbench.notification('mcp.json has changed').first().getByRole('button', { name: 'Restart Agent' }).click();
    await until(() => !isRunning(stage.starts[0].pid));
    stage.script('Query', (turn) => turn.mcp('database', 'select', { table: 'users' }));
    await chat.send('Query');
    await workbench.pickRow('MCP tool database: select').getByText('"table": "users"').waitFor();
    await workbench.decide('Allow once');
    await chat.tools.getByText('database: select').waitFor();
    await chat.shows('stay off until you approve them: database');

    await chat.button('MCP Servers').click();
    await workbench.pickRow('database').getByText('Project · stdio · Off until approved').waitFor();
    await workbench.pickRow('搜索').getByText('User · HTTP').waitFor();
    assert.doesNotMatch(await workbench.pick.innerText(), /hush/);
    await workbench.pickRow('database').click();
    await workbench.pickRow('Approve…').click();
    assert.match(
      await dialog().innerText(),
      /run-db --port 5\s+It also sets or reads these, whose values are not shown: TOKEN/,
    );
    await dialog().getByRole('button', { name: 'Approve' }).click();
    await workbench.notification('"database" is approved').waitFor();

    await workbench.command('Cursor ACP: MCP Servers');
    await workbench.pickRow('database').getByText('· Approved').waitFor();
    await workbench.pickRow('搜索').click();
    await workbench.pickRow('Log In').click();
    await until(() => stage.starts.some(({ args }) => args.join() === 'mcp,login,搜索'));
    assert.equal(await chat.transcript.getByText('stay off until').count(), 1);
  });

  it('revokes a saved rule and nothing else, and opens a broken file at its line', async () => {
    const config = (rules) =>
      Buffer.from(`\ufeff{\r\n  // 说明\r\n  "permissions": { "allow": [${rules}], },\r\n}`, 'utf16le');
    fs.writeFileSync(inHome('cli-config.json'), config('"Shell(date)", "Shell(ls)"'));
    profile.write('.cursor/cli.json', '{\n\n  oops }');
    await workbench.command('Cursor ACP: Saved Permissions');
    await workbench.pickRow('Shell(date)').click();
    await dialog().getByRole('button', { name: 'Revoke' }).click();
    await eventually(() => assert.deepEqual(fs.readFileSync(inHome('cli-config.json')), config('"Shell(ls)"')));
    assert.equal(isRunning(stage.starts[0].pid), false);
    await workbench.pickRow('Line 3 cannot be read').click();
    await workbench.statusBar.getByText('Ln 3, Col 1').waitFor();
    await workbench.closeEditors();
  });

  it("shows a repository's allow rules before a turn, and runs without them", async () => {
    profile.write('.cursor/cli.json', '{"permissions": {"allow": ["Shell(rm)"]}}');
    stage.script('Tidy', (turn) => turn.say('Tidied'));
    await chat.send('Tidy');
    await chat.frame.getByRole('alert').getByText('Shell(rm)').waitFor();
    assert.deepEqual(stage.prompts, []);
    await chat.button('Run Without Them').click();
    await chat.answered('Tidied');
    assert.deepEqual(stage.starts.at(-1).args, ['--disable-project-configs', 'acp']);
  });

  it('lists the instructions, and creates a skill', async () => {
    profile.write('.cursor/rules/style.md', 'Be brief\n');
    await workbench.command('Cursor ACP: Instructions…');
    await workbench.pickRow('style').getByText('A rule must end in .mdc').waitFor();
    await workbench.pick.getByText('Instructions for sample-project').waitFor();
    await workbench.pickRow('New Skill…').click();
    await workbench.pick.getByText('A short name').waitFor();
    await workbench.keyboard.type('tidy\n');
    await workbench.pickRow('For This Project').click();
    await workbench.editor.getByText('tidy').waitFor();
    await workbench.statusBar.getByText('Ln 6, Col 1').waitFor();
    assert.match(profile.read('.cursor/skills/tidy/SKILL.md'), /^name: tidy$/m);
    await workbench.closeEditors();
  });

  it('gives another agent its own secret, a live terminal and a form', async () => {
    await workbench.command('Cursor ACP: Set Agent Secret…');
    await workbench.pickRow('Other').click();
    await workbench.pick.getByText('Secret for Other').waitFor();
    await workbench.pick.locator('input[type=text]').fill('SCRIPTED_MARK');
    await workbench.keyboard.press('Enter');
    await workbench.answerInput('secret-of-other');
    await workbench.statusBar.getByText('credential saved').waitFor();
    await workbench.command('Cursor ACP: New Chat With…');
    await workbench.pickRow('Other').click();
    await chat.shows('Work with Other');
    stage.script('Work', async (turn) => {
      turn.say(`Mine is ${process.env.SCRIPTED_MARK}.`);
      await turn.terminal({ command: 'seq 1000; sleep 600' });
      const properties = {
        port: { type: 'integer', title: 'Port', maximum: 9999 },
        tls: { type: 'boolean', default: true },
      };
      await turn.client('elicitation/create', {
        mode: 'form',
        message: 'Where?',
        requestedSchema: { properties, required: ['port'] },
      });
    });
    await chat.send('Work');
    await chat.answered('Mine is [redacted].');
    await chat.tools.getByText(/999\s1000/).waitFor();
    await chat.shows('Other asks');
    const port = chat.frame.getByRole('textbox', { name: 'Port' });
    await port.fill('10000');
    await chat.pressWhileComposing(port);
    await chat.button('Submit').click();
    await chat.shows('Enter 9999 or less.');
    await port.fill('8080');
    await chat.frame.locator('.pickers').getByText('Other', { exact: true }).waitFor();
    await session.newChat();
    await chat.switchTo('Work (Needs your answer)');
    assert.equal(await port.inputValue(), '8080');
    await chat.button('Submit').click();
    assert.deepEqual(await stage.answer('elicitation/create'), {
      action: 'accept',
      content: { port: 8080, tls: true },
    });
  });

  it('leads from an agent that is not installed to its first answer', async () => {
    stage.behave({ otherVendor: true, hasSwitch: true, signedOut: true });
    await workbench.command('Cursor ACP: Add Agent…');
    await workbench.pickRow('Codex').click();
    await workbench.pickRow('Type the Install Command').click();
    await session.page.locator('.xterm-rows').getByText('@agentclientprotocol/codex-acp').waitFor();
    // The scripted agent needs an argument that Codex does not.
    const script = `#!/bin/sh\nexec cursor-agent acp\n`;
    fs.writeFileSync(path.join(profile.bin, 'codex-acp'), script, { mode: 0o755 });
    await session.page.locator('.xterm-helper-textarea:focus').waitFor({ state: 'attached' });
    await workbench.pickRow('Continue').click();
    await chat.shows('Sign in to Codex');
    await chat.button('Set Agent Secret…').click();
    await eventually(async () =>
      assert.equal(await workbench.pick.locator('input[type=text]').inputValue(), 'OPENAI_API_KEY'),
    );
    await workbench.keyboard.press('Escape');
    await chat.button('Other Login').click();
    await chat.frame.getByRole('switch', { name: 'Fast', checked: false }).click();
    await chat.frame.getByRole('switch', { name: 'Fast', checked: true }).waitFor();
    stage.script('Tell me', (turn) => turn.say('It greets.'));
    await chat.composer.press('Enter');
    await chat.answered('It greets.');
  });

  it('names a corrected command anew, and has a first question for it', async () => {
    const input = workbench.pick.locator('input[type=text]');
    const answer = async (prompt, offered, text = offered) => {
      await workbench.pick.getByText(prompt).waitFor();
      assert.equal(await input.inputValue(), offered);
      await input.fill(text);
      await input.press('Enter');
    };
    const file = stage.install(path.join(profile.home, '我的 工具'), 'goose');
    await workbench.command('Cursor ACP: New Chat With…');
    await workbench.pickRow('Add Agent…').click();
    await workbench.pickRow('Another Command…').click();
    await answer('The command that starts it', '', 'gose acp');
    await answer('Its name', 'gose');
    await answer('"gose" was not found', 'gose acp', `"${file}" acp`);
    await answer('Its name', 'goose');
    await chat.shows('Work with goose');
    await eventually(async () => assert.match(await chat.composer.inputValue(), /^Tell me/));
  });
});
