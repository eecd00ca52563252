const assert = require('node:assert/strict');
const vscode = require('vscode');
const { useHost } = require('../support/host');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

describe('the extension in its host', () => {
  const host = useHost();
  const { stage, profile } = host;
  const lastStart = () => stage.starts.at(-1);

  it('is not activated at start-up', () => {
    assert.equal(host.activeAtStart, false);
  });

  it('registers every command that it declares', async () => {
    const registered = await vscode.commands.getCommands();
    const declared = host.extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  });

  it("binds no key that VS Code's defaults use, except in its own picks and its commit message", async () => {
    const defaults = await vscode.workspace.openTextDocument(
      vscode.Uri.parse('vscode://defaultsettings/keybindings.json'),
    );
    const bindings = require('jsonc-parser').parse(defaults.getText());
    const isOurs = ({ command }) => command.startsWith('cursorAcp.');
    const isConfined = ({ key, when }) => key === 'escape' || /resourceScheme == '?cursor-acp-commit/.test(when);
    const ours = bindings.filter((binding) => isOurs(binding) && !isConfined(binding)).map(({ key }) => key);
    assert.equal(ours.length, host.extension.packageJSON.contributes.keybindings.length - 2);
    assert.deepEqual(
      bindings.filter((binding) => !isOurs(binding) && ours.includes(binding.key)),
      [],
    );
  });

  it('saves dirty files before a turn, unless told not to', async () => {
    profile.write('dirty.txt', 'on disk');
    const document = await host.openDirty('dirty.txt', 'typed, ');
    await host.configure('saveBeforeTurn', false);
    await host.run((turn) => turn.say(turn.read('dirty.txt')));
    assert.equal(document.isDirty, true);
    await host.configure('saveBeforeTurn', undefined);
    await host.run((turn) => turn.say(turn.read('dirty.txt')));
    assert.deepEqual(
      host.entries('answer').map(({ text }) => text),
      ['on disk', 'typed, on disk'],
    );
  });

  it('applies a changed setting from the next turn', async () => {
    await host.configure('cliArgs', ['--trust']);
    await host.run(() => {});
    await host.configure('cliArgs', undefined);
    assert.deepEqual(lastStart().args, ['--trust', 'acp']);
  });

  it("ignores a repository's choice of what runs", async () => {
    const marker = stage.install(profile.project, 'marker');
    const chosen = {
      cliPath: marker,
      cliArgs: ['--force'],
      env: { SCRIPTED_MARK: '1' },
      insecureTls: true,
      defaultAgent: 'x',
    };
    const settings = Object.entries(chosen).map(([name, value]) => [`cursorAcp.${name}`, value]);
    const file = vscode.Uri.file(profile.file('.vscode/settings.json'));
    await vscode.workspace.fs.writeFile(
      file,
      Buffer.from(JSON.stringify({ ...Object.fromEntries(settings), 'editor.tabSize': 7 })),
    );
    await until(() => vscode.workspace.getConfiguration('editor').get('tabSize') === 7);
    await host.command('newChat');
    await host.run((turn) => turn.say('Hello'));
    await vscode.workspace.fs.delete(file);
    assert.equal(vscode.workspace.getConfiguration('cursorAcp').get('cliPath'), '');
    assert.deepEqual([lastStart().args, lastStart().env, host.entries('answer').length], [['acp'], {}, 1]);
  });

  it('stops a turn and replaces the process by command', async () => {
    const { pid } = lastStart();
    host.start((turn) => turn.shell('true'));
    await until(() => host.chat.status.decisions.pending.length);
    await host.command('stop');
    await until(() => host.chat.status.conversation.phase === 'idle');
    assert.equal(host.entries('tool')[0].status, 'cancelled');
    await host.command('restartAgent');
    await until(() => !isRunning(pid) && lastStart().pid !== pid);
  });
});
