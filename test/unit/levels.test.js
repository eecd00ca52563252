const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { NO_POSIX_SHELL, notUnderWine } = require('../support/platform');
const { until } = require('../support/until');

const test = notUnderWine(NO_POSIX_SHELL, chatTest);
const shell = async (turn, commands) => {
  for (const command of commands) await turn.shell(command);
};
const allowances = (app) => app.entries('tool').map(({ decision }) => decision?.rule?.text ?? decision?.label);

describe('approval levels', () => {
  test('can be raised in mid-turn, answer "allow once", and last as long as their chat', async (app) => {
    app.start(shell, ['ls', 'touch made', 'git init']);
    assert.equal((await app.decision()).why, 'reads');
    await app.chat.decisions.setLevel('read');
    await until(() => app.status.decisions.pending[0]?.why === 'works');
    await app.chat.decisions.setLevel('work');
    const { id, offer } = await until(() => app.status.decisions.pending.find(({ why }) => why === 'guarded'));
    await app.chat.decisions.allowByRule(id, 'project', offer.usual);
    assert.deepEqual([app.status.decisions.pending.length, await app.chat.rules.of('project')], [1, []]);
    await app.choose('reject-once');
    await app.idle();
    assert.deepEqual(allowances(app).slice(0, 2), ['read', 'work']);
    assert.deepEqual(
      app.stage.answers('session/request_permission').map(({ optionId }) => optionId),
      ['allow-once', 'allow-once', 'reject-once'],
    );
    await app.reload();
    assert.equal(app.status.rules.level, 'work');
    const next = app.chats.create();
    await next.rules.followProject();
    assert.equal(next.status.rules.level, 'ask');
  });

  test('start at Allow Reading in a project that remembers it, until that is revoked', async (app) => {
    await app.chat.decisions.setLevel('read', true);
    app.chats.create();
    await app.run(shell, ['ls']);
    assert.deepEqual([app.status.rules.level, allowances(app)], ['read', ['read']]);
    await app.chat.rules.revoke('project', { kind: 'reading' });
    await until(() => app.status.rules.level === 'ask');
  });

  test('cover an edit, and neither a deletion nor a question', async (app) => {
    await app.chat.decisions.setLevel('work');
    app.start(async (turn, file) => {
      const ask = (title, options) =>
        turn.permission({ toolCallId: title, title, kind: 'edit', locations: [{ path: file }] }, options);
      await ask('Edit a');
      void ask('Delete a');
      await ask(
        'Which?',
        ['A', 'B'].map((name) => ({ optionId: name, name, kind: 'allow_once' })),
      );
    }, app.profile.file('a'));
    await app.decision(1);
    assert.deepEqual(app.status.decisions.pending.map(({ subject }) => subject.title).sort(), ['Delete a', 'Which?']);
  });

  test('ask for relative paths after a command has left the folder, until one is seen to return', async (app) => {
    await app.chat.decisions.setLevel('read');
    app.start(async (turn, folder) => {
      await turn.shell('cd ..', { ask: false });
      for (const command of ['ls', `cd '${folder}'`, 'ls']) await turn.shell(command);
    }, app.folder);
    const { why, offer } = await app.decision();
    assert.deepEqual([why, offer], ['astray', undefined]);
    await app.choose('allow-once');
    await app.idle();
    assert.deepEqual(allowances(app).slice(2), ['read', 'read']);
  });

  test('spare the folder a scan for a command that only reads', async (app) => {
    await app.chat.decisions.setLevel('work');
    await app.run(() => {});
    const { snapshots } = app.attributors.of(app.folder).checkout;
    const take = snapshots.take.bind(snapshots);
    let scans = 0;
    snapshots.take = (...args) => (scans++, take(...args));
    await app.run(shell, ['ls', 'cat greet.js | head -1', 'grep -rn x .']);
    assert.equal(scans, 2, "the turn's own start and end");
  });
});

describe('many waiting requests', () => {
  chatTest('come into view as the first are answered, and are all settled', async (app) => {
    app.start((turn) =>
      Promise.all(
        Array.from({ length: 300 }, (_, nth) =>
          turn.permission({ toolCallId: `${nth}`, title: `Call ${nth}`, kind: 'other' }),
        ),
      ),
    );
    await until(() => app.status.decisions.more === 275);
    while (app.status.decisions.pending.length > 0)
      app.chat.decisions.answerPermission(app.status.decisions.pending[0].id, 'allow-once');
    await app.idle();
    assert.equal(app.stage.answers('session/request_permission').length, 300);
  });
});
