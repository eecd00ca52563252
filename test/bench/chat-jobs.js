// Each job runs apart, and drives a whole chat below the editor. The agent outlives each measurement, and is not in it.
const assert = require('node:assert/strict');
const { isBusy } = require('../../src/model/status');
const { Headless } = require('../support/headless');
const { Profile } = require('../support/profile');
const { until } = require('../support/until');
const { cost, usageOf } = require('./meters');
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

module.exports = { oneEdit, roundTrip };
