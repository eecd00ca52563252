const assert = require('node:assert/strict');
const fs = require('node:fs');
const { chatTest } = require('../support/headless');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

describe('several chats', () => {
  chatTest('work at once, each with its own process', async (app) => {
    const first = app.chat;
    app.start((turn) => turn.shell('touch first'));
    await app.decision();
    app.chats.create();
    app.start((turn) => turn.shell('touch second'));
    await app.choose('allow-once');
    await app.idle();
    assert.deepEqual([app.profile.has('first'), app.profile.has('second')], [false, true]);
    assert.deepEqual([first.status.decisions.pending.length, app.stage.starts.length], [1, 2]);
  });

  chatTest('are left to the history when they are many, unless they hold something', async (app) => {
    const chats = Array.from({ length: 12 }, (_, index) => {
      const chat = app.chats.create();
      chat.timeline.put({ id: 'a', kind: 'answer', text: 'Not blank' });
      if (index === 1) chat.draft.write('Unsent');
      return chat;
    });
    assert.deepEqual(
      app.chats.all.map((chat) => chats.indexOf(chat)),
      [1, 4, 5, 6, 7, 8, 9, 10, 11],
    );
    app.chats.activate(chats[5]);
    await app.reload();
    assert.deepEqual([app.chats.all.length, app.chat.id], [9, chats[5].id]);
    assert.equal((await app.history.list()).length, 12);
  });

  chatTest('end an idle agent, but not one that waits for the user', async (app) => {
    app.idleMs = 1;
    app.start((turn) => turn.shell('true'));
    const waiting = app.chat;
    await app.decision();
    app.chats.create();
    await app.run((turn) => turn.say('One'));
    const [kept, idle] = app.stage.starts;
    await until(() => !isRunning(idle.pid));
    await app.run((turn) => turn.say('Two'));
    assert.deepEqual([app.texts('answer'), app.stage.received('session/load').length], [['One', 'Two'], 1]);
    assert.deepEqual([isRunning(kept.pid), waiting.status.decisions.pending.length], [true, 1]);
  });
});

describe('the history', () => {
  chatTest('searches, renames, exports and deletes closed chats with no agent', async (app) => {
    const prompt = await app.run((turn) => turn.say('The 缓存 is STALE (really).'));
    const { id } = app.chat;
    await app.chats.close(app.chat);
    assert.equal(await app.history.snippet(id, '缓存 is stale ('), 'The 缓存 is STALE (really).');
    assert.equal(await app.history.snippet(id, 'fresh'), undefined);
    await app.history.rename(id, 'Caches');
    const { text } = await app.history.markdown(id);
    assert.equal(
      text.replace(/^\*(Under )?\d+ s/m, '*1 s'),
      `# Caches\n\n## You\n\n${prompt}\n\n## Agent\n\nThe 缓存 is STALE (really).\n\n*1 s · Auto*\n`,
    );
    await app.history.delete(id);
    assert.deepEqual([await app.history.list(), fs.existsSync(app.stored('', id))], [[], false]);
    assert.equal(app.stage.starts.length, 1);
    assert.deepEqual(await app.history.foreignSessions(app.chat, [app.folder]), []);
  });

  chatTest("prefers the user's title to the agent's", async (app) => {
    const retitle = (turn, title) => turn.update({ sessionUpdate: 'session_info_update', title });
    await app.run(retitle, 'First');
    assert.equal(app.status.identity.title, 'First');
    await app.history.rename(app.chat.id, 'Mine');
    await app.reload();
    await app.run(retitle, 'Second');
    assert.equal(app.status.identity.title, 'Mine');
  });

  chatTest('takes in a session that only the agent knows', async (app) => {
    const say = (sessionUpdate, text) => ({ sessionUpdate, content: { type: 'text', text } });
    const history = [say('user_message_chunk', 'Question'), say('agent_message_chunk', 'Answer')];
    app.stage.write('session-s1', { sessionId: 's1', cwd: app.folder, title: 'From elsewhere', history });
    await app.run(() => {});
    const [session, ...others] = await app.history.foreignSessions(app.chat, [app.folder]);
    assert.deepEqual([session.title, others], ['From elsewhere', []]);
    app.history.adopt(session);
    const prompt = app.start((turn) => turn.say('More'));
    await until(() => app.texts('answer').includes('More'));
    await app.idle();
    await app.reload();
    assert.deepEqual(app.texts(), ['Question', 'Answer', prompt, 'More']);
    assert.deepEqual(await app.history.foreignSessions(app.chat, [app.folder]), []);
  });
});

describe('a subagent', () => {
  chatTest('has its work nested under its card, and its true outcome', async (app) => {
    app.start(async (turn) => {
      await turn.task({ description: 'Explore', model: 'small' }, async (child) => {
        child.say('Looking');
        await child.shell('true');
      });
      await turn.task({ description: 'Doomed' }, () => 'failed');
    });
    await app.choose('allow-once');
    await app.idle();
    await app.reload();
    const [, card, ...rest] = app.entries();
    assert.deepEqual([card.title, card.status, card.subagent.model], ['Explore', 'completed', 'small']);
    assert.deepEqual(
      rest.map(({ parentId, text, status }) => [parentId, text ?? status]),
      [
        [card.id, 'Looking'],
        [card.id, 'completed'],
        [undefined, 'failed'],
      ],
    );
  });
});
