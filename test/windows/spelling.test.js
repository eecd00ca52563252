const assert = require('node:assert/strict');
const fs = require('node:fs');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

/** Wine does nothing when only the case is to change. */
function respell({ profile }, from, to) {
  fs.renameSync(profile.file(from), profile.file('between'));
  fs.renameSync(profile.file('between'), profile.file(to));
}

describe('one file under several spellings', () => {
  chatTest("is listed once, in the disk's, however the editor and the agent spell it", async (app) => {
    app.profile.write('Src/Main.ts', 'one\n');
    app.folder = app.folder.replace(/^C:/, 'c:').replace('sample-project', 'SAMPLE-project');
    const spellings = ['src\\main.TS', `${app.profile.project.replaceAll('\\', '/')}/SRC/MAIN.ts`];
    await app.run((turn, names) => names.forEach((name) => turn.edit(name, (text) => `${text}agent\n`)), spellings);
    assert.deepEqual(app.pending, { 'Src/Main.ts': 'edit' });
    await app.undo();
    assert.deepEqual(
      [fs.readdirSync(app.profile.file('src')), app.profile.read('Src/Main.ts')],
      [['Main.ts'], 'one\n'],
    );
  });

  chatTest('is known when the agent deletes it', async (app) => {
    app.profile.write('Src/Main.ts', 'one\n');
    await app.run((turn) => turn.remove('src/main.ts'));
    assert.deepEqual(app.pending, { 'Src/Main.ts': 'edit' });
    await app.undoEdits();
    assert.deepEqual(fs.readdirSync(app.profile.file('Src')), ['Main.ts']);
  });

  chatTest('is inside the folder for a read that we serve', async (app) => {
    const file = app.profile.file('GREET.js').toLowerCase().replaceAll('\\', '/');
    await app.run((turn, path) => turn.client('fs/read_text_file', { path }).then(() => {}), file);
    assert.match(app.stage.results('fs/read_text_file')[0].content, /Hello/);
  });

  chatTest("is the user's when the editor saves it during a command", async (app) => {
    app.start(async (turn) => {
      const call = turn.tool('execute', 'Terminal');
      await turn.gate('saved');
      call.complete({ rawOutput: { exitCode: 0 } });
    });
    await until(() => app.entries('tool')[0]);
    const file = app.profile.file('greet.js').toLowerCase();
    await app.attributors.beforeSave(file);
    fs.writeFileSync(file, 'user\n');
    await app.attributors.afterSave(file);
    app.stage.open('saved');
    await app.idle();
    assert.deepEqual(app.pending, {});
  });

  chatTest('is followed through a rename that changes only its case, and named back', async (app) => {
    app.start(async (turn) => {
      const call = turn.tool('execute', 'Terminal');
      await turn.gate('renamed');
      call.complete({ rawOutput: { exitCode: 0 } });
    });
    await until(() => app.entries('tool')[0]);
    respell(app, 'greet.js', 'Greet.js');
    app.stage.open('renamed');
    await app.idle();
    assert.deepEqual(app.pending, { 'greet.js → Greet.js': 'command' });
    assert.deepEqual((await app.undo()).refused, []);
    assert.match(app.profile.read('greet.js'), /Hello/);
  });

  chatTest("is committed under git's spelling, which differs from the disk's", async (app) => {
    app.git('init');
    app.git('config', 'core.ignorecase', 'true');
    app.git('add', '.');
    app.git('commit', '-m', 'First');
    respell(app, 'greet.js', 'GREET.js');
    await app.run((turn) => turn.edit('greet.js', (text) => `${text}// agent\n`));
    assert.deepEqual(app.pending, { 'GREET.js': 'edit' });
    // What `git commit -a` does on Windows.
    const blob = `${app.git('hash-object', '-w', 'GREET.js')}`.trim();
    app.git('update-index', '--cacheinfo', `100644,${blob},greet.js`);
    app.git('commit', '-m', 'Second');
    assert.deepEqual(await app.listed(), {});
  });
});

describe('one folder under several spellings', () => {
  chatTest('has one observer, so that two chats list only their own', async (app) => {
    assert.equal(app.attributors.of(app.folder.toLowerCase()), app.attributors.of(app.folder.toUpperCase()));
  });

  chatTest('shows, continues and undoes a chat that was stored under another', async (app) => {
    app.folder = app.profile.project.replace(/^C:/, 'c:');
    await app.run((turn) => turn.edit('greet.js', 'agent\n'));
    await app.reload(() => (app.folder = app.profile.project.toUpperCase()));
    await app.run((turn) => turn.edit('second', 'agent\n'));
    assert.deepEqual(app.pending, { 'greet.js': 'edit', second: 'edit' });
    await app.undo();
    assert.match(app.profile.read('greet.js'), /Hello/);
  });
});
