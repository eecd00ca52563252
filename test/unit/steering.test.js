const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

/** Asks for each command, and runs none. */
async function asking(turn, commands) {
  const ask = async (command) => {
    const { toolCallId, complete } = turn.tool('execute', 'Terminal', {
      title: `\`${command}\``,
      rawInput: { command },
    });
    const isAllowed = await turn.permission({ toolCallId, title: `\`${command}\``, kind: 'execute' });
    complete(isAllowed ? { rawOutput: { exitCode: 0, stdout: '' } } : {});
  };
  for (const together of commands) await Promise.all([together].flat().map(ask));
  turn.say('Done.');
}

async function allow(app, scope) {
  const { id, offer } = await app.decision();
  await app.chat.decisions.allowByRule(id, scope, offer.usual);
}

const answers = (app) => app.stage.results('session/request_permission').map(({ outcome }) => outcome.optionId);
const rulesOnCards = (app) => app.entries('tool').map(({ decision }) => decision?.rule?.scope);

describe('rules in a chat', () => {
  chatTest('ask once for eight runs, answer "once" each time, and outlast a reload', async (app) => {
    app.start(asking, Array(8).fill('npm test'));
    await allow(app, 'chat');
    await app.idle();
    assert.deepEqual(answers(app), Array(8).fill('allow-once'));
    assert.deepEqual(rulesOnCards(app), Array(8).fill('chat'));

    await app.reload();
    await app.run(asking, ['npm test']);
    assert.match(app.entries('tool').at(-1).decision.rule.text, /npm test$/);
    app.chats.create();
    app.start(asking, ['npm test']);
    assert.equal((await app.decision()).subject.command, 'npm test');
  });

  chatTest(
    "settle the waiting requests that a project's rule covers, in every chat, until it is revoked",
    async (app) => {
      app.start(asking, ['npm test']);
      await app.decision();
      const first = app.chat;
      app.chats.create();
      app.start(asking, [['npm test', 'npm test', 'git status']]);
      await app.decision(2);
      const { id, offer } = app.status.decisions.pending.find(({ subject }) => subject.command === 'npm test');
      await app.chat.decisions.allowByRule(id, 'project', offer.usual);
      assert.deepEqual(
        app.status.decisions.pending.map(({ subject }) => subject.command),
        ['git status'],
      );
      await until(() => first.status.conversation.phase === 'idle');
      await app.choose('reject-once');
      await app.idle();
      assert.equal(fs.existsSync(path.join(app.folder, '.cursor')), false);

      await app.reload();
      app.chats.create();
      await app.run(asking, ['npm test']);
      assert.deepEqual(rulesOnCards(app), ['project']);
      await app.chat.rules.revoke('project', (await app.chat.rules.of('project'))[0]);
      app.start(asking, ['npm test']);
      await app.decision();
    },
  );

  chatTest('cover an MCP tool with any arguments, and no other tool', async (app) => {
    app.start(async (turn) => {
      for (const [tool, n] of [
        ['read', 1],
        ['read', 2],
        ['write', 3],
      ])
        await turn.mcp('db', tool, { n });
    });
    await allow(app, 'chat');
    assert.equal((await app.decision()).subject.mcp, 'db: write');
    assert.deepEqual(rulesOnCards(app), ['chat', 'chat', undefined]);
  });

  chatTest('ask where there is no single way to allow once', async (app) => {
    app.start(asking, ['npm test']);
    await allow(app, 'chat');
    await app.idle();
    for (const kinds of [
      ['allow_always', 'reject_once'],
      ['allow_once', 'allow_once', 'reject_once'],
    ]) {
      app.start(async (turn, offered) => {
        const options = offered.map((kind, nth) => ({ optionId: `${nth}`, name: kind, kind }));
        await turn.permission(
          { toolCallId: `${offered}`, kind: 'execute', rawInput: { command: 'npm test' } },
          options,
        );
      }, kinds);
      assert.equal((await app.decision()).offer, undefined);
      await app.choose('0');
      await app.idle();
    }
  });

  chatTest('never store a secret, and never match by the mask', async (app) => {
    app.services.redactor.add('key-$(touch x)-0123456789');
    app.start(asking, ['npm test', 'npm test key-$(touch x)-0123456789']);
    await allow(app, 'chat');
    const { subject, offer } = await until(() => app.entries('tool').length === 2 && app.status.decisions.pending[0]);
    assert.deepEqual([subject.command, offer], ['npm test [redacted]', undefined]);
  });
});

describe('a rejection with a reason', () => {
  chatTest('rejects, stops the turn, and goes ahead of a queue that goes on', async (app) => {
    const first = app.start(async (turn) => {
      await turn.shell('npm publish');
      await turn.gate('never');
    });
    const { id } = await app.decision();
    const queued = app.start((turn) => turn.say('Second.'));
    app.stage.script('Only pack it', (turn) => turn.say('Packed.'));
    await app.click('rejectWithReason', { id, text: 'Only pack it' });
    await until(() => app.texts('answer').includes('Second.'));
    assert.deepEqual(answers(app), ['reject-once']);
    assert.equal(app.stage.received('session/cancel').length, 1);
    assert.deepEqual(app.texts('user'), [first, 'Only pack it', queued]);
    assert.equal(app.entries('tool')[0].status, 'rejected');
  });

  chatTest('leaves the reason in the draft if the request has gone', async (app) => {
    app.start(asking, ['npm publish']);
    const { id, entryId } = await app.decision();
    app.chat.unsent.keep({ id: entryId, rejecting: true, feedback: 'Half a reason' });
    app.chat.stop();
    await app.idle();
    await app.click('rejectWithReason', { id, text: 'Too late' });
    assert.equal(app.status.draft.text, 'Too late\n\nHalf a reason');
  });
});
