const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { whenFree } = require('../../src/files/held-files');
const { writeWhole } = require('../../src/files/whole-file');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

/** libuv's flag for a file that nobody else may open. */
const EXCLUSIVELY = 0x10000000;

const warningsOf = (app) => app.entries('notice').filter(({ level }) => level !== 'info');
const reasonsOf = ({ refused }) => Object.fromEntries(refused.map(({ path, reason }) => [path, reason]));

describe('a file that another program holds', () => {
  chatTest('is replaced once it has been let go', async ({ profile }) => {
    const held = fs.openSync(profile.file('greet.js'), 'r');
    let attempts = 0;
    await writeWhole(profile.file('greet.js'), 'new', { check: () => ++attempts === 3 && fs.closeSync(held) });
    assert.deepEqual([profile.read('greet.js'), attempts], ['new', 3]);
  });

  chatTest('is removed once it has been let go', async ({ profile }) => {
    const file = profile.file('greet.js');
    const held = fs.openSync(file, EXCLUSIVELY);
    let attempts = 0;
    const unlink = () => (++attempts === 3 && fs.closeSync(held), fs.promises.unlink(file));
    await whenFree(() => file, unlink);
    assert.deepEqual([profile.has('greet.js'), attempts], [false, 3]);
  });

  chatTest('alone is refused by an undo, by name, and leaves nothing behind', async (app) => {
    await app.run((turn) => ['greet.js', 'other'].forEach((name) => turn.edit(name, 'agent\n')));
    const held = fs.openSync(app.profile.file('greet.js'), 'r');
    const reasons = reasonsOf(await app.undo());
    fs.closeSync(held);
    assert.deepEqual(Object.keys(reasons), ['greet.js']);
    assert.match(reasons['greet.js'], /^greet\.js is in use by another program/);
    assert.deepEqual(
      fs.readdirSync(app.folder).filter((name) => /tmp|other/.test(name)),
      [],
    );
    await app.undo();
    assert.match(app.profile.read('greet.js'), /Hello/);
  });

  chatTest('keeps what that program writes while an undo waits for it', async (app) => {
    await app.run((turn) => turn.edit('greet.js', 'agent\n'));
    const held = fs.openSync(app.profile.file('greet.js'), 'a');
    const undoing = app.undo();
    await until(() => fs.readdirSync(app.folder).some((name) => name.endsWith('.tmp')));
    fs.writeSync(held, 'user\n');
    fs.closeSync(held);
    assert.deepEqual(reasonsOf(await undoing), { 'greet.js': 'It has just changed. Try again.' });
    assert.equal(app.profile.read('greet.js'), 'agent\nuser\n');
  });

  chatTest('fails no snapshot, is no change, and has its copy once it is free', async (app) => {
    const held = fs.openSync(app.profile.file('greet.js'), EXCLUSIVELY);
    app.start(async (turn) => (await turn.gate('free'), turn.shell('true', { ask: false }).then(() => {})));
    await until(() => app.stage.prompts.length > 0);
    fs.closeSync(held);
    app.stage.open('free');
    await app.idle();
    assert.deepEqual([app.pending, warningsOf(app)], [{}, []]);
    await app.run((turn) => turn.edit('greet.js', 'agent\n'));
    await app.undo();
    assert.match(app.profile.read('greet.js'), /Hello/);
  });
});

describe('awkward files', () => {
  chatTest('that are empty and many fail no snapshot', async (app) => {
    for (let index = 0; index < 40; index++) app.profile.write(`p${index}/__init__.py`, '');
    await app.run((turn) => turn.edit('p7/__init__.py', 'x = 1\n'));
    await app.undo();
    assert.deepEqual([app.profile.read('p7/__init__.py'), warningsOf(app)], ['', []]);
  });

  for (const [kind, name] of [
    ['the name nul', 'nul'],
    ['the name con', 'docs/con.txt'],
    ['a path of over 260 characters', `${`${'长'.repeat(20)}${'a'.repeat(80)}/`.repeat(3)}deep.txt`],
  ])
    chatTest(`with ${kind} are undone and redone`, async (app) => {
      app.profile.write(name, 'user\n');
      await app.run((turn, file) => turn.edit(file, 'agent\n'), name);
      assert.deepEqual([app.pending, warningsOf(app)], [{ [name]: 'edit' }, []]);
      await app.undo();
      assert.equal(app.profile.read(name), 'user\n');
      await app.chat.changes.redo();
      assert.equal(app.profile.read(name), 'agent\n');
    });

  chatTest('that are read-only are named as that when they cannot be replaced', async (app) => {
    await app.run((turn) => turn.edit('greet.js', 'agent\n'));
    fs.chmodSync(app.profile.file('greet.js'), 0o444);
    // Wine lets root replace a read-only file, and fails as Windows does only while it is held.
    const held = fs.openSync(app.profile.file('greet.js'), 'r');
    const reasons = reasonsOf(await app.undo());
    fs.closeSync(held);
    assert.deepEqual(reasons, { 'greet.js': 'greet.js is read-only. Make it writable, and try again.' });
  });

  chatTest('in a repository whose path is too long to run git in fail no snapshot', async (app) => {
    const deep = path.join(...Array(3).fill('a'.repeat(100)));
    app.profile.write(path.join(deep, '.git', 'HEAD'), 'ref: refs/heads/main\n');
    for (const name of ['objects', 'refs']) fs.mkdirSync(app.profile.file(path.join(deep, '.git', name)));
    await app.run((turn) => turn.edit('greet.js', 'agent\n'));
    assert.deepEqual([app.pending, warningsOf(app)], [{ 'greet.js': 'edit' }, []]);
  });
});
