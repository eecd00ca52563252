const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { SetUpConsents } = require('../../src/chat/worktrees/set-up/consents');
const { waitingAmong } = require('../../src/model/status/status');
const { chatTest } = require('../support/headless');
const { notUnderWine } = require('../support/platform');
const { assertHas, filesIn, openStored, setFiles } = require('../support/stored');

const FIXTURE = path.join(__dirname, '../fixtures/format-2');

describe('a draft that format 2 stored', () => {
  async function reloadWith(app, fields) {
    await app.run((turn) => turn.say('Done.'));
    const file = app.stored('state.json');
    await app.reload(() =>
      fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), ...fields })),
    );
  }

  chatTest('keeps the edit of an earlier message out of the edit of a queued one', async (app) => {
    await reloadWith(app, {
      draft: 'Queued, edited',
      queue: [{ id: 'q', text: 'Queued', attachments: [] }],
      editing: { id: 'q', text: 'New', attachments: [] },
      unsent: [{ id: 'earlier', edited: 'Earlier, edited' }],
    });
    assert.equal(app.status.draft.text, 'Queued, edited');
    await app.click('cancelEdit');
    assert.equal(app.status.draft.text, 'Earlier, edited\n\nNew');
  });

  chatTest('shows no chip that would not be sent, nor does a queued message that is opened', async (app) => {
    const attachments = [{ id: 'a', kind: 'file', label: 'a.js', path: app.profile.file('a.js'), mention: '@a.js' }];
    await reloadWith(app, { draft: '@a.json', attachments, queue: [{ id: 'q', text: '@a.json', attachments }] });
    assert.deepEqual(app.status.draft.attachments, []);
    await app.click('editQueued', { id: 'q' });
    assert.deepEqual(app.status.draft.attachments, []);
  });
});

describe('what format 2 stored', () => {
  chatTest('opens whole: chats, drafts, comments, rules, consents and worktrees', async (app) => {
    const { chats, worktrees } = await openStored(app, 2);
    const opened = app.chats.all.map(({ id, status, timeline }) => [
      id,
      {
        status: { ...status, comments: { waiting: waitingAmong(status.comments.threads) } },
        entries: timeline.state.range().entries,
      },
    ]);
    assertHas(Object.fromEntries(opened), chats);
    assert.deepEqual(await app.chat.rules.of('project'), [{ kind: 'program', words: ['npm', 'test'] }]);
    assert.ok(await new SetUpConsents(app.storage).has(app.folder, { commands: ['echo ready'] }));
    assertHas(
      await app.core.worktrees.list(),
      worktrees.map((worktree) => ({ worktree, chats: [{ folder: worktree.folder }] })),
    );
  });

  notUnderWine('its records have the modes of Linux', chatTest)('can be undone and redone', async (app) => {
    await openStored(app, 2);
    assert.deepEqual(app.pending, { 'edited.txt': 'edit', 'old.txt → new.txt': 'command' });
    await app.chat.changes.redo();
    assert.equal(app.profile.read('undone.txt'), 'UNDONE\n');
    await app.undo();
    app.chats.activate(app.chats.all.at(-1));
    await app.undo();
    assert.deepEqual(
      ['kept.txt', 'edited.txt', 'old.txt', 'undone.txt', 'applied.txt'].map((name) => app.profile.read(name)),
      ['KEPT\n', 'one\r\ntwo\r\n', 'moved\n', 'undone\n', 'a\n'],
    );
  });

  notUnderWine('its records have the modes of Linux', chatTest)(
    'has the same hunks pending in half-reviewed files',
    async (app) => {
      const fixture = `${FIXTURE}-hunks`;
      const { id, files, hunks, afterUndoAll, afterAllRedone } = JSON.parse(
        fs.readFileSync(path.join(fixture, 'expected.json'), 'utf8'),
      );
      fs.cpSync(path.join(fixture, 'storage'), app.storage, { recursive: true });
      const meta = app.stored('meta.json', id);
      fs.writeFileSync(meta, fs.readFileSync(meta, 'utf8').replaceAll('/sample-project', app.folder));
      setFiles(app.folder, files);
      await app.chats.activate(await app.chats.load(id)).changes.settled();
      await app.reload();
      const { changes } = app.chat;
      for (const [name, wanted] of Object.entries(hunks)) {
        const found = (await changes.hunksOf(name)).map(({ live, removed }) => ({ ...live, removed: String(removed) }));
        assert.deepEqual(found, wanted, name);
      }
      await app.undo();
      assert.deepEqual(filesIn(app.folder), afterUndoAll);
      for (const undo of [...changes.journal.undos.keys()].reverse()) await changes.redo(undo);
      assert.deepEqual(filesIn(app.folder), afterAllRedone);
    },
  );
});
