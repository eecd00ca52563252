const assert = require('node:assert/strict');
const fc = require('fast-check');
const { Headless } = require('../support/headless');
const { SEED } = require('../support/properties');

const LANES = 4;
/** A little more than the turn writes, so that some kills come while its question waits. */
const TURN_BYTES = 8000;

/** A turn with every kind of request, whose process is killed once it has written so many bytes. */
async function doomed(turn, budget) {
  const write = process.stdout.write.bind(process.stdout);
  const die = () => process.kill(process.pid, 'SIGKILL');
  process.stdout.write = (line) => {
    const bytes = Buffer.from(line);
    write(bytes.subarray(0, budget));
    if ((budget -= bytes.length) <= 0) die();
  };
  turn.think('想一想');
  turn.say('Working');
  turn.edit('greet.js', (text) => `${text}// more\n`);
  await Promise.all([
    turn.shell('true'),
    turn.plan({ name: 'Plan', plan: 'Do it' }),
    turn.todos([{ id: 1, status: 'pending' }]),
  ]);
  await turn.ask('Which?', [{ id: 'a', prompt: 'Which?', options: [] }]);
  die();
}

async function killRepeatedly(budgets) {
  const app = new Headless();
  const { chat } = app;
  let killsAtQuestion = 0;
  // Some requests are answered, and the questions are left pending.
  chat.timeline.onEvent(({ change }) => {
    const pending = change?.decisions?.pending ?? [];
    for (const { kind, id } of pending)
      setImmediate(() =>
        kind === 'plan' ? chat.plans.approve(id) : chat.decisions.answerPermission(id, 'allow-once'),
      );
    if (!pending.some(({ kind }) => kind === 'question')) return;
    killsAtQuestion++;
    process.kill(app.stage.starts.at(-1).pid, 'SIGKILL');
  });
  try {
    for (const budget of budgets) {
      const prompt = await app.run(doomed, budget);
      const unsettled = app.entries().filter(({ status }) => ['running', 'proposed', 'open'].includes(status));
      assert.deepEqual(
        [app.stage.prompts.at(-1), app.status.decisions.pending, unsettled],
        [prompt, [], []],
        `at byte ${budget}`,
      );
      assert.match(app.entries().at(-1).text, /ended by SIGKILL/);
      await app.chats.flush();
      const { state } = await app.store.read(chat.id);
      assert.deepEqual(state.range().entries, JSON.parse(JSON.stringify(chat.timeline.state.range().entries)));
    }
    await app.run((turn) => turn.say('Alive'));
    assert.deepEqual([app.entries().at(-1).text, app.stage.starts.length], ['Alive', budgets.length + 1]);
    return killsAtQuestion;
  } finally {
    await app.dispose();
  }
}

describe('an agent that is killed at a random point of a turn', () => {
  it('leaves a settled, stored and usable chat, 200 times', async () => {
    const budgets = fc.sample(fc.noBias(fc.nat(TURN_BYTES)), { ...SEED, numRuns: 200 });
    const lanes = Array.from({ length: LANES }, (_, lane) => budgets.filter((_, index) => index % LANES === lane));
    const killsAtQuestion = await Promise.all(lanes.map(killRepeatedly));
    assert.ok(killsAtQuestion.some((count) => count > 0));
  });
});
