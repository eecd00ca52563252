const assert = require('node:assert/strict');
const { todosOf } = require('../../src/model/transcript/plan-steps');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const BUILD = 'Implement the approved plan.';
const todos = (...contents) => contents.map((content, id) => ({ id: `${id}`, content, status: 'pending' }));
const modeOf = (app) => app.status.options.current.find(({ id }) => id === 'mode').value;
const lastPrompt = (app) =>
  app.stage
    .received('session/prompt')
    .at(-1)
    .prompt.map(({ text }) => text);

/** Returns the id of a plan that waits. */
async function propose(app, steps = ['Cut', 'Sand', 'Paint']) {
  app.stage.script('', (turn) => turn.say(`In ${turn.mode} mode`));
  const plan = {
    name: 'Shelf',
    plan: steps.map((step, index) => `${index + 1}. ${step}`).join('\n'),
    todos: todos(...steps),
  };
  await app.chat.connect();
  await app.chat.setOption('mode', 'plan');
  app.start((turn, given) => turn.plan(given).then(() => {}), plan);
  return (await app.decision()).id;
}

describe('a correction that is sent while a plan waits', () => {
  chatTest('goes with the build, ahead of what is sent later', async (app) => {
    const id = await propose(app);
    app.chat.sendDraft('Use pine');
    app.chat.plans.build(id);
    app.chat.sendDraft('Then commit');
    await app.idle();
    assert.deepEqual(app.stage.prompts.slice(1), [`${BUILD}\n\nUse pine`, 'Then commit']);
  });

  chatTest('goes with a build that comes after Stop and a reload', async (app) => {
    const id = await propose(app);
    app.chat.sendDraft('Use pine');
    app.chat.stop();
    await app.idle();
    await app.reload();
    app.chat.plans.build(id);
    await app.idle();
    assert.deepEqual([app.stage.prompts.slice(1), app.status.queue.paused], [[`${BUILD}\n\nUse pine`], []]);
  });

  chatTest('stays paused when another plan is built', async (app) => {
    await propose(app);
    app.chat.sendDraft('Use pine');
    app.chat.stop();
    await app.idle();
    app.chat.plans.build(await propose(app, ['Glue']));
    await app.idle();
    assert.deepEqual([app.stage.prompts.at(-1), app.status.queue.paused.length], [BUILD, 1]);
  });

  chatTest('is back in the queue if the build is stopped before it leaves', async (app) => {
    const id = await propose(app);
    app.chat.sendDraft('Use pine');
    app.stage.behave({ optionGate: 'switch' });
    app.chat.plans.build(id);
    await until(() => app.status.conversation.phase === 'preparing');
    app.chat.stop();
    await app.idle();
    assert.deepEqual(
      app.status.queue.paused.map(({ text }) => text),
      ['Use pine'],
    );
  });
});

describe('a build that is stopped before it leaves', () => {
  chatTest('leaves the mode as it was, even if the switch was under way', async (app) => {
    const id = await propose(app);
    app.stage.behave({ optionGate: 'switch' });
    app.chat.plans.build(id);
    await until(() => app.stage.received('session/set_config_option').at(-1).value === 'agent');
    app.chat.stop();
    await app.idle();
    app.stage.open('switch');
    await until(() => app.stage.received('session/set_config_option').length === 3 && modeOf(app) === 'plan');
    app.chat.sendDraft('Think again');
    await app.idle();
    assert.deepEqual([app.texts('answer'), app.entries('plan')[0].status], [['In plan mode'], 'approved']);
  });
});

describe('a build that has not left', () => {
  chatTest('is withdrawn when the user chooses Ask', async (app) => {
    const id = await propose(app);
    app.chat.plans.approve(id);
    await app.idle();
    app.chat.plans.build(id);
    await app.chat.setOption('mode', 'ask');
    await app.idle();
    app.chat.sendDraft('Explain');
    await app.idle();
    assert.deepEqual([app.stage.prompts.slice(1), app.texts('answer')], [['Explain'], ['In ask mode']]);
  });

  chatTest('leaves the mode as it was when it is refused and the user withdraws it', async (app) => {
    const id = await propose(app);
    app.stage.script(BUILD, (turn) => turn.fail(-32000, 'Authentication required'));
    app.chat.plans.build(id);
    await until(() => app.status.conversation.blocker);
    app.chat.stop();
    app.chat.sendDraft('Think again');
    await app.idle();
    assert.deepEqual(app.texts('answer'), ['In plan mode']);
  });

  chatTest('can be built again after a failure, and its edit goes with another message', async (app) => {
    const id = await propose(app);
    app.stage.script('Implement', (turn) => turn.fail(-32603, 'Overloaded'));
    app.chat.plans.edit(id, '1. Cut');
    app.chat.plans.build(id);
    await until(() => app.status.conversation.phase === 'failed');
    app.chat.sendDraft('Go ahead');
    await app.idle();
    assert.equal(app.entries('plan')[0].status, 'approved');
    assert.match(lastPrompt(app)[1], /I edited the plan/);
  });
});

describe('a plan that is edited and then approved', () => {
  chatTest('goes with the next prompt, once, and its todos follow it', async (app) => {
    const id = await propose(app);
    app.chat.plans.edit(id, '1. Cut\n2. Paint');
    assert.deepEqual(app.shownTodos, ['Cut', 'Paint']);
    app.chat.plans.approve(id);
    await app.idle();
    await app.reload();
    app.chat.sendDraft('Go on');
    await app.idle();
    assert.match(lastPrompt(app)[1], /I edited the plan "Shelf"[^]*1\. Cut\n2\. Paint\n[^]*- \(0\) Cut\n- \(2\) Paint/);
    app.chat.sendDraft('And on');
    await app.idle();
    assert.deepEqual([lastPrompt(app), app.shownTodos], [['And on'], ['Cut', 'Paint']]);
  });

  chatTest('is attached only once when it is built', async (app) => {
    const id = await propose(app);
    app.chat.plans.edit(id, '1. Cut');
    app.chat.plans.build(id);
    app.chat.plans.edit(id, '1. Sand');
    await app.idle();
    assert.equal(lastPrompt(app).length, 2);
    assert.match(lastPrompt(app)[1], /```\n1\. Sand\n/);
  });
});

describe('a plan that is edited and not approved', () => {
  for (const [how, goOn] of Object.entries({
    Reject: async (app, id) => (app.chat.plans.reject(id, ''), await app.idle(), app.chat.sendDraft('Go on')),
    Stop: async (app) => (app.chat.stop(), await app.idle(), app.chat.sendDraft('Go on')),
    'Send Now': (app) => (app.chat.sendDraft('Go on'), app.click('sendQueuedNow', { id: app.status.queue.next[0].id })),
  }))
    chatTest(`goes with the next message after ${how}, as its chip says`, async (app) => {
      const id = await propose(app);
      app.chat.plans.edit(id, '1. Cut');
      assert.deepEqual(app.status.plans.untoldEdits, [id]);
      await goOn(app, id);
      await until(() => app.stage.prompts.length === 2);
      assert.match(lastPrompt(app)[1], /I have not approved it\.\n\n1\. Cut/);
      assert.equal(app.entries('user')[1].attachments[0].label, 'Edited plan: Shelf');
      assert.deepEqual(app.status.plans.untoldEdits, []);
    });

  chatTest('goes once with a message that was held up until after a reload', async (app) => {
    const id = await propose(app);
    app.chat.plans.edit(id, '1. Cut');
    app.chat.plans.reject(id, '');
    await app.idle();
    await app.reload(() => (app.settings = { cliPath: app.profile.file('nowhere') }));
    app.chat.sendDraft('Go on');
    await until(() => app.status.conversation.blocker);
    await app.reload(() => (app.settings = {}));
    await app.click('retry');
    await until(() => app.stage.prompts.length === 2);
    assert.equal(lastPrompt(app).filter((text) => text.includes('I edited the plan')).length, 1);
  });

  chatTest('stays on the message that took it, when that is tried again', async (app) => {
    const id = await propose(app);
    app.chat.plans.edit(id, '1. Cut');
    app.chat.plans.reject(id, '');
    await app.idle();
    await app.run((turn) => (turn.say('Half'), setTimeout(() => process.exit(1), 50), turn.gate('never')));
    await app.click('retry');
    await until(() => app.stage.prompts.length === 3);
    assert.deepEqual(
      app.entries('user')[1].attachments.map(({ label }) => label),
      ['Edited plan: Shelf'],
    );
    assert.equal(lastPrompt(app).filter((text) => text.includes('I edited the plan')).length, 1);
  });

  chatTest('stays behind if its chip is removed', async (app) => {
    const id = await propose(app);
    app.chat.plans.edit(id, '1. Cut');
    await app.click('dropPlanEdit', { id });
    app.chat.plans.approve(id);
    app.chat.sendDraft('Go on');
    await app.idle();
    assert.deepEqual(lastPrompt(app), ['Go on']);
  });
});

describe('the todos of earlier work', () => {
  for (const [how, end] of Object.entries({
    rejected: (app, id) => app.chat.plans.reject(id, ''),
    stopped: (app) => app.chat.stop(),
  })) {
    chatTest(`stay when a second plan is ${how}`, async (app) => {
      await app.run((turn, earlier) => turn.todos(earlier), todos('Measure', 'Cut'));
      const id = await propose(app, ['Cut', 'Glue']);
      assert.deepEqual(app.shownTodos, ['Cut', 'Glue']);
      end(app, id);
      await app.idle();
      assert.deepEqual(app.shownTodos, ['Measure', 'Cut']);
    });
  }
});

describe("an edited plan's todos", () => {
  const text = [
    '# Cache the tokens',
    'We cache tokens so that the login is quick.',
    '1. Add a `TokenCache` class in `src/cache.ts`',
    '   - Keep it in memory',
    '2. Call the cache from the login handler',
    '3. 为缓存编写单元测试',
  ];
  const all = ['Add TokenCache class', 'Use the cache in the login handler', '编写测试', 'Tell the team'];
  const after = (...lines) =>
    todosOf({ text: text.join('\n'), edited: lines.join('\r\n'), todos: todos(...all) }).map(({ content }) => content);

  it('lose the one that paraphrases a deleted step, and keep those that match no step', () => {
    assert.deepEqual(after(...text.slice(0, 4), '2. 为缓存编写单元测试'), [all[0], all[2], all[3]]);
    assert.deepEqual(after(...text.slice(0, 5)), [all[0], all[1], all[3]]);
  });

  it('take the words of a changed step, and gain one for a new step but not for a detail', () => {
    const changed = text.with(4, '2. Call the cache from the **logout** handler');
    assert.deepEqual(after(...changed, '   - Quickly', '4. Measure it'), [
      all[0],
      'Call the cache from the logout handler',
      all[2],
      all[3],
      'Measure it',
    ]);
  });

  it('give a reworded line to one todo, although a deleted step was much like it', () => {
    const steps = ['Delete the old cache folder', 'Delete the old logs folder', 'Test'];
    const plan = {
      text: steps.map((step) => `- ${step}`).join('\n'),
      edited: '- Delete the old logs folder today\n- Test',
      todos: todos(...steps),
    };
    assert.deepEqual(
      todosOf(plan).map(({ id, content }) => `${id} ${content}`),
      ['1 Delete the old logs folder today', '2 Test'],
    );
  });

  it('tell a step from the title, and from its twin under another heading', () => {
    const lines = ['# Add cache', '## Server', '- Add a cache for tokens', '- Add tests', '## Client', '- Add tests'];
    const given = todos('Add cache', 'Add tests', 'Add tests');
    const left = (gone) =>
      todosOf({ text: lines.join('\n'), edited: lines.toSpliced(gone, 1).join('\n'), todos: given }).map(
        ({ id }) => id,
      );
    assert.deepEqual(
      [left(2), left(3), left(5)],
      [
        ['1', '2'],
        ['0', '2'],
        ['0', '1'],
      ],
    );
  });

  it('are unchanged by an edit to the prose', () => {
    assert.deepEqual(after(...text.with(1, 'Speed matters.')), all);
  });
});
