const { setTimeout: delay } = require('node:timers/promises');

const LABEL = '**Demo:** this is a scripted agent, not Cursor. It gives the same answers whatever you ask.\n\n';
const TODOS = [
  { id: 'read', content: 'Read the greeting module', status: 'pending' },
  { id: 'edit', content: 'Greet a missing name as "stranger"', status: 'pending' },
  { id: 'test', content: 'Run the tests', status: 'pending' },
];

/** What the agent does with a prompt that no test has scripted. It fits test/support/sample-project. */
async function demo(turn) {
  await type(turn, LABEL);
  await (turn.text.startsWith('Implement the') ? build(turn) : propose(turn));
}

async function propose(turn) {
  turn.think('The greeting has no case for a missing name. That calls for a small plan.');
  const { outcome } = await turn.plan({
    name: 'Handle a missing name',
    plan: 'Calling `greet()` without a name prints `undefined`. Give the parameter a default, and check that the tests pass.',
    todos: TODOS,
  });
  if (outcome === 'rejected') await type(turn, 'Understood. Nothing was changed.');
}

async function build(turn) {
  const steps = {
    read: () => turn.read('greet.js'),
    edit: () => turn.edit('greet.js', (text) => text.replace('greet(name)', "greet(name = 'stranger')")),
    test: () => turn.shell('node greet.test.js'),
  };
  await turn.todos(TODOS);
  for (const [id, step] of Object.entries(steps)) {
    const mark = (status) => turn.cursor('update_todos', { todos: [{ id, status }], merge: true });
    await mark('in_progress');
    await delay(600);
    await mark((await step()) === false ? 'cancelled' : 'completed');
  }
  await type(
    turn,
    "`greet` in [greet.js](greet.js#L1) now has a default:\n\n```js\ngreet(); // 'Hello, stranger!'\n```\n",
  );
}

/** At a model's pace, for a person to watch. */
async function type(turn, text) {
  for (const word of text.split(/(?<=\s)/)) {
    turn.chunk(word);
    await delay(20);
  }
}

module.exports = { demo };
