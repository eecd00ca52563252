const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

describe('a turn', () => {
  chatTest('joins chunks into thoughts and answers, in order', async (app) => {
    await app.run((turn) => {
      turn.think('Let me look.');
      turn.say('Reading it.');
      turn.read('greet.js');
      turn.say('Done reading.');
    });
    assert.deepEqual(
      app
        .entries()
        .slice(1)
        .map(({ kind, text, title }) => [kind, text ?? title]),
      [
        ['thought', 'Let me look.'],
        ['answer', 'Reading it.'],
        ['tool', 'Read greet.js'],
        ['answer', 'Done reading.'],
      ],
    );
  });

  chatTest('is not ended by a log line that has its id', async (app) => {
    await app.run((turn) => {
      for (let id = 0; id < 9; id++) process.stdout.write(`${JSON.stringify({ id, level: 'info' })}\n`);
      turn.say('Still here');
    });
    assert.deepEqual([app.texts('answer'), app.texts('notice')], [['Still here'], []]);
  });

  chatTest('that waits for a sign-in can be withdrawn', async (app) => {
    app.stage.behave({ signedOut: true });
    await app.run(() => {});
    app.chat.stop();
    await app.chat.signIn.authenticate('cursor_login');
    await app.idle();
    assert.deepEqual(
      [app.stage.prompts, app.texts('notice'), app.status.conversation.blocker],
      [[], ['Not sent.'], null],
    );
  });

  chatTest('gives the agent a path as written, although a variable named like a key holds it', async (app) => {
    app.settings.env = { SSH_KEY: app.profile.file('greet.js') };
    await app.chat.connect();
    app.chat.sendDraft(app.settings.env.SSH_KEY);
    await until(() => app.stage.prompts.length);
    assert.deepEqual(app.stage.prompts, [app.settings.env.SSH_KEY]);
  });

  chatTest('explains every stop reason but the normal one', async (app) => {
    for (const reason of ['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'new_reason'])
      await app.run((turn, stop) => (turn.say('So far'), stop), reason);
    assert.match(
      app.texts('notice').join('\n'),
      /^.*length limit.*\n.*limit of steps.*\n.*refused.*\n.*"new_reason".*$/,
    );
  });

  chatTest("shows an error's real reason, in each of its shapes", async (app) => {
    for (const data of [{ message: 'one' }, { details: 'two' }, [{ path: ['cwd'], message: 'three' }]]) {
      await app.run((turn, reason) => turn.fail(-32603, 'Internal error', reason), data);
    }
    assert.deepEqual(
      app.entries('notice').map(({ detail }) => detail),
      ['one', 'two', 'cwd: three'],
    );
  });

  for (const text of [
    '\n\nUpgrade your plan to continue',
    '\n\nPlease sign in to continue',
    '\n\nError: RetriableError: [unavailable] down',
  ]) {
    chatTest(`fails when it ends on ${JSON.stringify(text)}`, async (app) => {
      const prompt = app.start((turn, failure) => {
        if (turn.server.stage.read('retried')) return turn.say('It worked.');
        turn.server.stage.write('retried', true);
        turn.tool('read', 'Read File');
        turn.chunk(failure);
      }, text);
      const queued = app.start(() => {});
      await app.idle();
      const [notice] = app.entries('notice');
      assert.deepEqual(
        [notice.level, notice.detail, app.status.conversation.retryId],
        ['error', text.trim(), notice.id],
      );
      assert.deepEqual(app.texts('answer'), []);
      assert.equal(app.entries('tool')[0].status, 'cancelled');
      assert.deepEqual(app.stage.prompts, [prompt]);

      app.chat.retry();
      await app.idle();
      assert.deepEqual(app.stage.prompts, [prompt, prompt, queued]);
      assert.deepEqual(app.texts('user'), [prompt, queued]);
    });
  }

  chatTest('does not fail when prose quotes a failure', async (app) => {
    await app.run((turn) => {
      turn.chunk('You may see:');
      turn.chunk('\n\nUpgrade your plan to continue');
      turn.chunk(' or "Error: RetriableError: x".');
    });
    assert.deepEqual(app.texts('answer'), [
      'You may see:\n\nUpgrade your plan to continue or "Error: RetriableError: x".',
    ]);
    assert.deepEqual(app.entries('notice'), []);
  });

  chatTest('makes later messages wait, in order', async (app) => {
    const first = app.start((turn) => turn.gate('go').then(() => turn.say('Done.')));
    const [second, removed, third] = [1, 2, 3].map(() => app.start((turn) => turn.say('Done.')));
    await until(() => app.stage.prompts.length);
    assert.deepEqual(
      app.status.queue.next.map(({ text }) => text),
      [second, removed, third],
    );
    app.act('removeQueued', { id: app.status.queue.next[1].id });
    app.stage.open('go');
    await app.idle();
    assert.deepEqual(app.stage.prompts, [first, second, third]);
    assert.deepEqual(app.entries('notice'), []);
  });

  chatTest('is stopped with all that is pending, and holds the queue', async (app) => {
    const first = app.start((turn) => {
      turn.tool('read', 'Read File');
      return Promise.all([turn.shell('touch ran'), turn.plan({ name: 'P', plan: 'p' }), turn.ask('Q', [])]);
    });
    const queued = app.start(() => {});
    await app.decision(2);
    app.chat.stop();
    await app.idle();
    for (const method of ['session/request_permission', 'cursor/create_plan', 'cursor/ask_question']) {
      assert.deepEqual(await app.stage.answer(method), { outcome: 'cancelled' });
    }
    assert.deepEqual(
      app
        .entries()
        .slice(1, -1)
        .map(({ status }) => status),
      Array(4).fill('cancelled'),
    );
    assert.deepEqual(app.stage.prompts, [first]);
    app.act('resumeQueue');
    await app.idle();
    assert.deepEqual(app.stage.prompts, [first, queued]);
  });

  chatTest('that ignores Stop is flagged, has its requests refused, and ends with a restart', async (app) => {
    app.patience.stopMs = 50;
    app.stage.behave({ ignoresCancel: true });
    app.start(async (turn) => {
      await turn.gate('go');
      await turn.shell('touch ran');
      await turn.gate('never');
    });
    await until(() => app.stage.prompts.length);
    app.chat.stop();
    await until(() => app.status.conversation.stall === 'ignoresStop');
    app.stage.open('go');
    assert.deepEqual(await app.stage.answer('session/request_permission'), { outcome: 'cancelled' });
    await app.chat.restart();
    await app.idle();
    assert.equal(app.status.conversation.stall, null);
    assert.equal(app.stage.starts.length, 2);
  });

  chatTest('that is silent is flagged, not ended', async (app) => {
    app.patience.silenceMs = 50;
    app.start((turn) => turn.gate('go').then(() => turn.say('Late')));
    await until(() => app.status.conversation.stall === 'silent');
    app.stage.open('go');
    await app.idle();
    assert.deepEqual([app.texts('answer'), app.status.conversation.stall], [['Late'], null]);
  });

  chatTest('names the files that would not save', async (app) => {
    app.unsavable = ['a.txt'];
    await app.run(() => {});
    assert.match(app.texts('notice')[0], /^a\.txt could not be saved/);
  });

  chatTest('sets the mode and model of an agent that has no config options', async (app) => {
    app.stage.behave({ older: true });
    await app.chat.connect();
    await app.chat.setOption('mode', 'plan');
    await app.chat.setOption('model', 'scripted-small');
    assert.deepEqual(
      [app.stage.received('session/set_mode')[0].modeId, app.stage.received('session/set_model')[0].modelId],
      ['plan', 'scripted-small'],
    );
    assert.deepEqual(
      app.status.options.current.map(({ value }) => value),
      ['plan', 'scripted-small'],
    );
  });

  chatTest("follows the agent's own change of mode", async (app) => {
    await app.run((turn) => turn.update({ sessionUpdate: 'current_mode_update', currentModeId: 'plan' }));
    assert.equal(app.status.options.current.find(({ id }) => id === 'mode').value, 'plan');
  });
});
