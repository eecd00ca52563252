const assert = require('node:assert/strict');
const { CheckCommands } = require('../../src/chat/runs/check-commands');
const { chatTest } = require('../support/headless');
const { assertHas, openStored } = require('../support/stored');

describe('what format 3 stored', () => {
  chatTest('opens whole: chats, drafts, threads, levels, options, the check and worktrees', async (app) => {
    const { chats, worktrees } = await openStored(app, 3);
    const opened = app.chats.all.map(({ id, status, timeline }) => [
      id,
      { status, entries: timeline.state.range().entries },
    ]);
    assertHas(Object.fromEntries(opened), chats);
    assert.equal(await new CheckCommands(app.storage).of(app.folder), 'npm test');
    assertHas(
      await app.core.worktrees.list(),
      worktrees.map((worktree) => ({ worktree })),
    );
  });

  chatTest("names a line's chat, restores what was lost, and undoes the work in the project", async (app) => {
    await openStored(app, 3);
    const author = await app.features.inEditor.authorOf(app.profile.file('half.txt'), 2);
    assert.equal(author.request, 'Change two blocks');

    const [{ id }] = app.entries('losses');
    for (const isIgnored of [false, true]) await app.chat.changes.restores.restore({ id, isIgnored });
    for (const chat of app.chats.all.filter(({ status }) => status.identity.projectRoot === null))
      await chat.changes.undo([...chat.changes.pending.keys()].map((path) => ({ path })));
    const wanted = {
      '.env': 'PORT=1\n',
      'mine.txt': 'uncommitted\n',
      'half.txt': 'a {\n}\nb {\n}\nc {\n}\nd {\n}\n',
      'old.txt': 'moved\n',
      'applied.txt': 'a\n',
      'aside.txt': 'quiet\n',
    };
    assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((name) => [name, app.profile.read(name)])), wanted);
  });
});
