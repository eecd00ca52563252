const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { treeOf } = require('../support/files');
const { chatTest } = require('../support/headless');

const FILES = 120;
const names = Array.from({ length: FILES }, (_, index) => `file ${index}`);

/** Has another process open the chat, do the work, and be killed once so many files hold the text. Then reopens it. */
function killedIn(app, work, text, count) {
  return app.reload(async () => {
    const args = [path.join(__dirname, '../support/doomed-window.js'), app.profile.root, work, text, count];
    const [, signal] = await once(
      spawn(process.execPath, ['--require', './test/support/bundle', ...args], { stdio: 'inherit' }),
      'exit',
    );
    assert.equal(signal, 'SIGKILL');
  });
}

const holding = (app, text) => names.filter((name) => app.profile.read(name) === text).sort();

describe('a window that is killed', () => {
  for (const count of [1, 20, FILES]) {
    chatTest(`after ${count} edits of a turn lists them all on the next start`, async (app) => {
      for (const name of names) app.profile.write(name, 'old\n');
      const before = treeOf(app.folder);
      await app.run(() => {});
      app.stage.script(
        'Doomed',
        async (turn, all) => {
          for (const name of all) turn.edit(name, 'new\n');
          await turn.gate('never');
        },
        names.slice(0, count),
      );
      await killedIn(app, 'turn', 'new\n', count);
      assert.deepEqual(Object.keys(app.pending).sort(), names.slice(0, count).sort());
      await app.undo();
      assert.deepEqual(treeOf(app.folder), before);
    });
  }

  for (const count of [1, FILES / 2]) {
    chatTest(`after ${count} files of an undo lists the rest, and can redo it all`, async (app) => {
      for (const name of names) app.profile.write(name, 'old\n');
      await app.run((turn, all) => all.forEach((name) => turn.edit(name, 'new\n')), names);
      const after = treeOf(app.folder);
      await killedIn(app, 'undo', 'old\n', count);
      assert.match(app.texts('notice').at(-1), /cut off after \d+ of 120 files/);
      assert.deepEqual(Object.keys(app.pending).sort(), holding(app, 'new\n'));
      await app.chat.changes.redo();
      assert.deepEqual([treeOf(app.folder), Object.keys(app.pending).length], [after, FILES]);
    });
  }
});
