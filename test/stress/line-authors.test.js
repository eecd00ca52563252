const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');
const { commitProject, enterWorktree } = require('../support/worktrees');

const block = (name) => `function ${name}() {\n  if (ready) {\n    return '${name}';\n  }\n}\n\n`;

/** For each line of a file, the request that wrote it, or a dash. */
async function authorsOf(app, name) {
  const lines = app.profile.read(name).split('\n').slice(0, -1);
  const authors = [];
  for (const line of lines.keys())
    authors.push((await app.features.inEditor.authorOf(app.profile.file(name), line))?.request ?? '-');
  return authors;
}

async function write(app, request, name, text) {
  app.stage.script(request, (turn, given) => turn.edit(given.name, given.text), { name, text });
  app.chat.sendDraft(request);
  await app.idle();
}

describe('who wrote a line', () => {
  chatTest("is git blame's answer, for closed chats and a person who take turns on code that repeats", async (app) => {
    const blocks = ['first', 'last'].map(block);
    commitProject(app, { 'a.js': blocks.join('') });
    app.git('commit', '--amend', '--message', '-');
    for (let step = 0; step < 9; step++) {
      blocks.splice((step * 2) % blocks.length, 0, block(`step${step}`));
      const changed = (step * 3 + 1) % blocks.length;
      blocks[changed] = blocks[changed].replace(/return '\w+/, `$&_${step}`);
      const isPerson = step % 3 === 1;
      if (step % 2 === 0) app.chats.create();
      if (isPerson) app.profile.write('a.js', blocks.join(''));
      else await write(app, `Step ${step}`, 'a.js', blocks.join(''));
      if (step % 4 === 0) await app.chat.changes.keep([{ path: 'a.js' }]);
      app.git('commit', '--all', '--message', isPerson ? '-' : `Step ${step}`);
    }
    for (const chat of app.chats.all) await app.chats.close(chat);
    await app.reload();
    const blamed = String(app.git('blame', '--line-porcelain', 'a.js')).match(/(?<=^summary ).*/gm);
    assert.deepEqual(await authorsOf(app, 'a.js'), blamed);
    assert.deepEqual([app.chats.all, String(app.git('status', '--short'))], [[], '']);
  });

  chatTest('follows a rename and other line endings, claims no copy, and goes with its chat', async (app) => {
    app.profile.write('old 名.js', block('mine'));
    await write(app, 'Add', 'old 名.js', `${block('mine')}const 名字 = 1;\nconst more = 2;\n`);
    await app.run((turn) => turn.say('```js\nconst printed = 3;\n```'));
    const { id } = app.chat;
    await app.chats.close(app.chat);
    const text = `${app.profile.read('old 名.js').replace('more = 2', 'more = 20')}const printed = 3;\n`;
    app.profile.write('new.js', text.replaceAll('\n', '\r\n'));
    assert.ok((await authorsOf(app, 'new.js')).every((one) => one === '-'));
    fs.rmSync(app.profile.file('old 名.js'));
    assert.deepEqual((await authorsOf(app, 'new.js')).slice(5), ['-', 'Add', '-', '-']);
    const { chatId, model, date } = await app.features.inEditor.authorOf(app.profile.file('new.js'), 6);
    assert.deepEqual(
      { chatId, model, isRecent: Date.now() - date < 600_000 },
      { chatId: id, model: 'Auto', isRecent: true },
    );

    await app.history.delete(id);
    assert.equal(await app.features.inEditor.authorOf(app.profile.file('new.js'), 6), undefined);
    assert.equal(fs.existsSync(path.join(app.storage, 'chats', id)), false);
  });

  chatTest('follows the rename of a file whose line the chat has written again and again', async (app) => {
    app.profile.write('a.js', block('mine'));
    for (const value of [1, 2, 3])
      await write(app, `Set ${value}`, 'a.js', `${block('mine')}const limit = ${value};\n`);
    fs.renameSync(app.profile.file('a.js'), app.profile.file('b.js'));
    assert.deepEqual((await authorsOf(app, 'b.js')).slice(5), ['-', 'Set 3']);
  });

  chatTest("gives an Apply neither a person's line nor a deleted chat's", async (app) => {
    commitProject(app, { 'a.js': 'one\n' });
    const project = app.chat;
    const applied = await enterWorktree(app);
    await write(app, 'Applied', 'a.js', 'one\nconst shared = 1;\n');
    applied.write({ 'a.js': 'one\nconst shared = 1;\nconst byHand = 2;\n' });
    app.chats.activate(project);
    await applied.apply();
    assert.deepEqual(await authorsOf(app, 'a.js'), ['-', 'Applied', '-']);
    await app.history.delete(applied.chat.id);
    assert.deepEqual(await authorsOf(app, 'a.js'), ['-', '-', '-']);
  });

  chatTest('is nobody for a line that was undone and typed again', async (app) => {
    app.profile.write('a.js', 'one\n');
    await write(app, 'Add', 'a.js', 'one\nconst added = 1;\n');
    assert.deepEqual(await authorsOf(app, 'a.js'), ['-', 'Add']);
    await app.undo();
    app.profile.write('a.js', 'one\nconst added = 1;\n');
    assert.deepEqual(await authorsOf(app, 'a.js'), ['-', '-']);
  });

  chatTest("is the worktree's turn after an Apply, and not that of one which was never applied", async (app) => {
    commitProject(app, { 'a.js': 'one\n' });
    const project = app.chat;
    const applied = await enterWorktree(app);
    await write(app, 'Applied', 'a.js', 'one\nconst shared = 1;\n');
    await enterWorktree(app);
    await write(app, 'Other', 'a.js', 'one\nconst shared = 1;\n');
    app.chats.activate(project);
    await applied.apply();
    await applied.remove();
    app.profile.write('a.js', `zero\n${app.profile.read('a.js')}`);
    assert.deepEqual(await authorsOf(app, 'a.js'), ['-', '-', 'Applied']);
  });
});
