const assert = require('node:assert/strict');
const fs = require('node:fs');
const vscode = require('vscode');
const { useHost } = require('../support/host');
const { eventually } = require('../support/until');

describe('undo in an editor', () => {
  const host = useHost();
  const { profile } = host;
  const changeLastLine = (turn, name) => {
    const fs = process.mainModule.require('node:fs');
    const { complete } = turn.tool('edit', 'Edit File', { locations: [{ path: name }] });
    fs.writeFileSync(name, fs.readFileSync(name, 'latin1').replace('last', 'LAST'), 'latin1');
    complete({ rawOutput: {} });
  };
  afterEach(() => vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor'));

  it('keeps text that is not saved yet', async () => {
    profile.write('unsaved.txt', 'first\nmiddle\nlast\n');
    await host.run(changeLastLine, 'unsaved.txt');
    const document = await host.openDirty('unsaved.txt', 'typed\n');
    await host.command('undoAllChanges');
    assert.equal(profile.read('unsaved.txt'), 'typed\nfirst\nmiddle\nlast\n');
    await eventually(() => assert.equal(document.getText(), 'typed\nfirst\nmiddle\nlast\n'));
  });

  it('does not save a file that was opened in the wrong encoding', async () => {
    profile.write('gbk.txt', Buffer.from('// \xd6\xd0\xce\xc4\nmiddle\nlast\n', 'latin1'));
    await host.run(changeLastLine, 'gbk.txt');
    const changed = fs.readFileSync(profile.file('gbk.txt'));
    const document = await host.openDirty('gbk.txt', 'typed\n');
    await host.command('undoAllChanges');
    assert.deepEqual([fs.readFileSync(profile.file('gbk.txt')), document.isDirty], [changed, true]);
  });

  it('drops neither version when the agent writes under unsaved text', async () => {
    profile.write('both.txt', 'first\nmiddle\nlast\n');
    await host.configure('saveBeforeTurn', false);
    const document = await host.openDirty('both.txt', 'typed\n');
    await host.run(changeLastLine, 'both.txt');
    await host.configure('saveBeforeTurn', undefined);
    assert.deepEqual(
      [profile.read('both.txt'), document.getText()],
      ['first\nmiddle\nLAST\n', 'typed\nfirst\nmiddle\nlast\n'],
    );
  });
});
