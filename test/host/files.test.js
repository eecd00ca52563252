const assert = require('node:assert/strict');
const fs = require('node:fs');
const vscode = require('vscode');
const { useHost } = require('../support/host');
const { eventually } = require('../support/until');

describe("an agent's reads and writes", () => {
  const host = useHost();
  const { profile, stage } = host;
  const request = async (method, name, content) => {
    await host.run(
      (turn, [kind, params]) => turn.client(kind, params).then(() => {}),
      [method, { path: profile.file(name), content }],
    );
    return stage.results(method).at(-1);
  };
  const read = (name) => request('fs/read_text_file', name);
  const write = (name, content) => request('fs/write_text_file', name, content);
  const bytesOf = (name) => fs.readFileSync(profile.file(name), 'latin1');
  const GBK = '\xd6\xd0\xce\xc4\r\n';

  it('keep the encoding, the byte order mark, the line endings and the mode', async () => {
    for (const encoding of ['utf8', 'utf16le']) {
      const name = `${encoding} 文件.txt`;
      profile.write(name, Buffer.from('\ufeff中文\r\n', encoding));
      fs.chmodSync(profile.file(name), 0o750);
      assert.deepEqual(await read(name), { content: '中文\r\n' });
      await write(name, '中文\nnew\n');
      assert.deepEqual(
        [fs.readFileSync(profile.file(name), encoding), fs.statSync(profile.file(name)).mode & 0o777],
        ['\ufeff中文\r\nnew\r\n', 0o750],
      );
    }
    await write('new/folder/file.txt', '上\n');
    assert.equal(profile.read('new/folder/file.txt'), '上\n');
  });

  it('follow a file whose encoding another program has changed', async () => {
    for (const encoding of ['utf16le', 'utf8', 'utf16le']) {
      profile.write('changing.txt', Buffer.from(`${encoding === 'utf8' ? '' : '\ufeff'}中文`, encoding));
      assert.deepEqual(await read('changing.txt'), { content: '中文' });
    }
  });

  it('refuse to damage a legacy encoding, and keep it once it is known', async () => {
    profile.write('legacy.txt', Buffer.from(GBK, 'latin1'));
    assert.match((await write('legacy.txt', 'x')).message, /would damage it/);
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument(vscode.Uri.file(profile.file('legacy.txt')), { encoding: 'gbk' }),
    );
    assert.match((await write('legacy.txt', '😀')).message, /cannot hold/);
    assert.equal(bytesOf('legacy.txt'), GBK);
    await write('legacy.txt', '中文\n中文\n');
    assert.equal(bytesOf('legacy.txt'), GBK + GBK);
  });

  it('include unsaved text, and never drop what the agent has not read', async () => {
    profile.write('typing.txt', 'saved\n');
    await host.configure('saveBeforeTurn', false);
    const document = await host.openDirty('typing.txt', 'typed\n');
    assert.match((await write('typing.txt', 'blind\n')).message, /unsaved changes/);
    assert.equal(profile.read('typing.txt'), 'saved\n');
    await host.run(async (turn, path) => {
      const { content } = await turn.client('fs/read_text_file', { path });
      await turn.client('fs/write_text_file', { path, content: `${content}added\n` });
    }, profile.file('typing.txt'));
    await host.configure('saveBeforeTurn', undefined);
    await eventually(() => assert.deepEqual([document.getText(), document.isDirty], ['typed\nsaved\nadded\n', false]));
  });
});
