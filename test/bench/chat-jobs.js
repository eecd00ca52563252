// Each job runs apart, and drives a whole chat below the editor. The agent outlives each measurement, and is not in it.
const assert = require('node:assert/strict');
const { isBusy } = require('../../src/model/status/status');
const { Headless } = require('../support/headless');
const { Profile } = require('../support/profile');
const { until } = require('../support/until');
const { cost, countProcesses, peakMemory, usageOf } = require('./meters');
const { gitIn, nameOf } = require('./tree');

const LONG_MS = 300_000;
const LINE = '// Changed\n';

// These two run in the agent's process.
const SCRIPTS = {
  edits: (turn, { names, line }) => names.forEach((name) => turn.edit(name, (text) => line + text)),
  command: (turn, { line }) => turn.shell(`git ls-files | xargs sed -i '1i ${line.trim()}'`, { ask: false }),
};

async function run(app, script, argument) {
  app.start(script, argument);
  await until(() => !isBusy(app.status.conversation) && !app.status.conversation.connecting, LONG_MS);
}

/** `task` gets a chat whose agent has started and whose first snapshot is taken. */
async function inChat(root, task) {
  const app = new Headless(new Profile(root));
  // As in the editor, unless the user asks for a trace.
  app.isTracing = false;
  try {
    await run(app, (turn) => turn.say('Ready.'));
    return await task(app);
  } finally {
    await app.chats.dispose();
  }
}

/** The growth of all storage, the transcript and the journal included. */
function oneEdit({ root }) {
  return inChat(root, async (app) => {
    // Closing writes all that is pending.
    await app.reload();
    const before = usageOf(app.storage).bytes;
    await run(app, SCRIPTS.edits, { names: [nameOf(1)], line: LINE });
    assert.equal(app.chat.changes.pending.size, 1);
    await app.chats.dispose();
    return usageOf(app.storage).bytes - before;
  });
}

/**
 * Changes every file of the tree, undoes that and redoes it. Git then takes it back. The first time in a process is
 * measured apart, since a third of its CPU time is V8 compiling in the background.
 */
async function roundTrip({ root, count, by }) {
  const names = Array.from({ length: count }, (_, number) => nameOf(number));
  const profile = new Profile(root);
  const costs = await inChat(root, async (app) => {
    const step = async (task, changed) => {
      const spent = await cost(task);
      assert.equal(app.chat.changes.pending.size, changed);
      assert.equal(names.filter((name) => profile.read(name).startsWith(LINE)).length, changed);
      return spent;
    };
    const record = () => step(() => run(app, SCRIPTS[by], { names, line: LINE }), count);
    const first = await record();
    await app.undo();
    return {
      first,
      record: await record(),
      undo: await step(() => app.undo(), 0),
      redo: await step(() => app.chat.changes.redo(), count),
    };
  });
  return { ...costs, checkout: await cost(() => gitIn(profile, 'checkout', '--', '.')) };
}

/** What a command adds to a turn, if it changes one file and the agent thinks for longer than a scan takes before each. */
function commands({ root, count, thinkingMs }) {
  const profile = new Profile(root);
  const script = async (turn, given) => {
    const think = () => new Promise((resolve) => setTimeout(resolve, given.thinkingMs));
    for (let nth = 0; nth < given.count; nth++) {
      await think();
      await turn.shell(`echo // >> ${given.name}`, { ask: false });
    }
    await think();
  };
  return inChat(root, async (app) => {
    const turnOf = async (some) =>
      (await cost(() => run(app, script, { count: some, thinkingMs, name: nameOf(1) }))).cpu;
    app.patience.aftermathMs = 0;
    await turnOf(1);
    const [none, some] = [await turnOf(0), await turnOf(count)];
    return { command: (some - none) / count, status: (await cost(() => gitIn(profile, 'status'), count)).cpu };
  });
}

const CODE_FILES = 10;
const code = (name) => `function ${name}() {\n  log();\n  return 0;\n}\n\n`;

/** Each turn changes another function in each of some files. Gives the cost of two turns, and of typing after them. */
function manyTurns({ root, early, late, commits }) {
  const profile = new Profile(root);
  const names = Array.from({ length: CODE_FILES }, (_, number) => `code-${number}.js`);
  for (const name of names)
    profile.write(name, Array.from({ length: 400 }, (_, number) => code(`old${number}`)).join(''));
  const commit = () => (gitIn(profile, 'add', '.'), gitIn(profile, 'commit', '-m', 'Work'));
  gitIn(profile, 'init');
  commit();
  const script = (turn, { all, from, to }) => {
    for (const name of all) turn.edit(name, (text) => text.replace(from, to));
    // Or the agent would spend most of the run on storing its session.
    turn.server.session.history = [];
  };
  return inChat(root, async (app) => {
    const spent = [];
    for (let turn = 1; turn <= late + 2; turn++) {
      if (commits && turn > 1) commit();
      const change = {
        all: names,
        from: `function old${turn}()`,
        to: `// Turn ${turn}\nfunction changed${turn}()`,
      };
      spent[turn] = (await cost(() => app.listed().then(() => run(app, script, change)))).cpu;
      assert.equal(app.chat.changes.pending.size, names.length);
    }
    const processes = countProcesses();
    let keys = 0;
    const typing = await cost(async () => {
      profile.write(names[0], `${profile.read(names[0])}// ${keys++}\n`);
      assert.ok((await app.chat.changes.hunksOf(names[0])).length > 0);
    }, 10);
    // A single turn is too short for the ticks that git's time is counted in.
    const around = (turn) => spent.slice(turn - 2, turn + 3).reduce((sum, one) => sum + one) / 5;
    return { early: around(early), late: around(late), typing: typing.cpu, processes: processes() };
  });
}

function staging({ root, count }) {
  return inChat(root, async (app) => {
    await run(app, SCRIPTS.edits, { names: Array.from({ length: count }, (_, number) => nameOf(number)), line: LINE });
    const processes = countProcesses();
    const { cpu } = await cost(async () => assert.equal((await app.chat.changes.stage(['edit'])).done.length, count));
    return { cpu, processes: processes() };
  });
}

/** The old and the new text are half of the bytes each. */
function hugeEdit({ root, bytes }) {
  const profile = new Profile(root);
  profile.write('huge.txt', Array.from({ length: bytes / 2 / 32 }, (_, line) => `${line}`.padEnd(30)).join('\n'));
  return inChat(root, async (app) => {
    const { stall } = await cost(() =>
      run(app, (turn) => turn.edit('huge.txt', (text) => text.replaceAll('7 ', '8 '))),
    );
    assert.equal(app.chat.changes.pending.size, 1);
    return { stall, memory: peakMemory() };
  });
}

module.exports = { commands, hugeEdit, manyTurns, oneEdit, roundTrip, staging };
