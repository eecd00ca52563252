const assert = require('node:assert/strict');
const { answerQuestion } = require('../../src/chat/requests/questions');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const BUILD = 'Implement the approved plan.';

async function propose(app, beforePlan) {
  app.stage.script('Implement', (turn) => turn.say(`Building in ${turn.mode} mode`));
  await app.chat.connect();
  await app.chat.setOption('mode', 'plan');
  const prompt = app.start(async (turn) => {
    await turn.plan({ name: 'Tidy', plan: '# Original', todos: [{ id: '1', content: 'Sweep', status: 'pending' }] });
    await turn.gate('end');
  });
  beforePlan?.();
  return { prompt, id: (await app.decision()).id };
}

describe('a plan', () => {
  chatTest('can be built again if its prompt was stopped before it left', async (app) => {
    app.start((turn) => turn.plan({ name: 'Plan', plan: 'Steps' }).then(() => {}));
    const { id } = await app.decision();
    app.chat.plans.approve(id);
    await app.idle();
    app.chat.plans.build(id);
    assert.equal(app.chat.plans.isEditable(id), false);
    app.chat.stop();
    await app.idle();
    assert.deepEqual([app.entries('plan')[0].status, app.stage.prompts.length], ['approved', 1]);
  });

  chatTest('that came as a notification gets its feedback as a message', async (app) => {
    app.stage.script('Use SQLite', () => {});
    await app.run((turn) => turn.notify('cursor/create_plan', { name: 'Plan', plan: 'Steps' }));
    app.chat.plans.reject(app.entries('plan')[0].id, 'Use SQLite');
    await app.idle();
    assert.equal(app.stage.prompts.at(-1), 'Use SQLite');
  });

  chatTest('is built after its turn, in agent mode, ahead of the queue', async (app) => {
    let queued;
    const { prompt, id } = await propose(app, () => (queued = app.start(() => {})));
    app.chat.plans.build(id);
    assert.deepEqual(await app.stage.answer('cursor/create_plan'), { outcome: 'accepted' });
    assert.deepEqual(app.stage.prompts, [prompt]);
    app.stage.open('end');
    await app.idle();
    assert.deepEqual(app.stage.prompts, [prompt, BUILD, queued]);
    assert.deepEqual(app.texts('answer'), ['Building in agent mode']);
  });

  chatTest('is not built after Stop', async (app) => {
    const { prompt, id } = await propose(app);
    app.chat.plans.build(id);
    app.chat.stop();
    await app.idle();
    assert.deepEqual([app.stage.prompts, app.status.queue.planId], [[prompt], null]);
  });

  chatTest('is not built after a failure', async (app) => {
    const { prompt, id } = await propose(app);
    app.chat.plans.build(id);
    process.kill(app.stage.starts[0].pid, 'SIGKILL');
    await app.idle();
    assert.deepEqual([app.stage.prompts, app.status.queue.planId], [[prompt], null]);
  });

  chatTest('that is only approved can be edited and built later', async (app) => {
    const { prompt, id } = await propose(app);
    app.chat.plans.approve(id);
    app.stage.open('end');
    await app.idle();
    assert.deepEqual(app.stage.prompts, [prompt]);
    app.chat.plans.edit(id, '# Edited');
    app.chat.plans.build(id);
    await app.idle();
    const sent = JSON.stringify(app.stage.received('session/prompt')[1]);
    assert.match(sent, /# Edited/);
    assert.doesNotMatch(sent, /# Original/);
  });

  chatTest('cannot be edited in a window that has lost its chat', async (app) => {
    const { id } = await propose(app);
    await app.chats.flush();
    const other = app.newWindow();
    await other.restore();
    await other.takeOver(app.chat.id);
    await until(() => app.status.storage.elsewhere);
    assert.deepEqual([app.chat.plans.isEditable(id), other.active.plans.isEditable(id)], [false, true]);
  });

  chatTest('is rejected with its feedback, and takes its todos away', async (app) => {
    const { id } = await propose(app);
    assert.deepEqual(app.shownTodos, ['Sweep']);
    app.chat.plans.reject(id, ' Too big ');
    assert.deepEqual(await app.stage.answer('cursor/create_plan'), { outcome: 'rejected', reason: 'Too big' });
    assert.deepEqual(app.shownTodos, []);
  });
});

describe("Cursor's other methods", () => {
  chatTest('update todos as a request or a notification, with or without an underscore', async (app) => {
    await app.run(async (turn) => {
      const todo = (id, status, content) => ({ id, status, content });
      await turn.todos([todo('old', 'pending', 'Replaced')]);
      await turn.todos([todo('1', 'pending', 'One'), todo('2', 'pending', 'Two')]);
      turn.notify('cursor/update_todos', { todos: [todo('1', 'completed')], merge: true });
      turn.notify('_cursor/update_todos', { todos: [todo('3', 'pending', 'Three')], merge: true });
      await turn.request('_cursor/update_todos', { todos: [todo('2', 'TODO_STATUS_IN_PROGRESS')], merge: true });
    });
    assert.deepEqual(
      app.status.todos.agreed.map(({ content, status }) => `${content} ${status}`),
      ['One completed', 'Two in_progress', 'Three pending'],
    );
    assert.equal(app.stage.answers('_cursor/update_todos')[0].outcome, 'accepted');
  });

  chatTest('work as notifications', async (app) => {
    app.stage.script('Which?', () => {});
    await app.run((turn) => {
      turn.notify('cursor/create_plan', { plan: 'Do it' });
      turn.notify('cursor/task', { description: 'Explore', durationMs: 5 });
      turn.notify('cursor/generate_image', { description: 'A cat', filePath: 'cat.png' });
      turn.notify('cursor/ask_question', {
        questions: [{ id: 'q', prompt: 'Which?', options: [{ id: 'a', label: 'This' }] }],
      });
    });
    assert.deepEqual(
      app.entries().map(({ kind }) => kind),
      ['user', 'plan', 'tool', 'image', 'question'],
    );
    answerQuestion(app.chat, app.entries('question')[0].id, [{ questionId: 'q', selectedOptionIds: ['a'] }]);
    await until(() => app.stage.prompts[1] === 'Which?\n→ This');
  });
});
