// What it costs to record, undo and redo a change to many files, beside `git checkout` of them.
const fs = require('node:fs');
const path = require('node:path');
const { Profile } = require('../support/profile');
const { apart } = require('./apart');
const { medians, report } = require('./report');
const { plantTree, settle } = require('./tree');

const MB = 2 ** 20;
const [FEW, MANY] = [200, 2000];
const STEPS = ['record', 'undo', 'redo'];
/** Growth counts as linear while a file costs at most this much more among many than among few. */
const LINEAR = 1.2;

/** The figures have names such as `undo.cpu`. */
async function roundTrips(count, by) {
  const profile = Profile.create();
  try {
    const chat = await apart('chat-jobs', profile.root);
    await plantTree(profile, count);
    return await medians(async (run) => {
      fs.rmSync(path.join(profile.root, 'storage'), { recursive: true, force: true });
      profile.stage.reset();
      if (run > 0) await settle();
      const steps = Object.entries(chat('roundTrip', { root: profile.root, count, by }));
      return Object.fromEntries(
        steps.flatMap(([step, spent]) => Object.entries(spent).map(([name, value]) => [`${step}.${name}`, value])),
      );
    });
  } finally {
    profile.remove();
  }
}

function reportSteps(title, figures, steps) {
  report(`${title}: git checkout`, figures['checkout.cpu'], 'ms');
  report(`${title}: git checkout, elapsed`, figures['checkout.elapsed'], 'ms');
  report(`${title}: first record`, figures['first.cpu'], 'ms');
  report(`${title}: first record, elapsed`, figures['first.elapsed'], 'ms', 10 * figures['checkout.elapsed']);
  report(`${title}: first record, longest stall`, figures['first.stall'], 'ms', 100);
  for (const step of steps) {
    report(`${title}: ${step}`, figures[`${step}.cpu`], 'ms', 10 * figures['checkout.cpu']);
    report(`${title}: ${step}, elapsed`, figures[`${step}.elapsed`], 'ms');
    report(`${title}: ${step}, longest stall`, figures[`${step}.stall`], 'ms', 100);
  }
}

async function benchReview() {
  const title = `${MANY.toLocaleString('en')} files`;
  const many = await roundTrips(MANY, 'edits');
  reportSteps(`${title}, an edit each`, many, STEPS);
  reportSteps(`${title}, one command`, await roundTrips(MANY, 'command'), ['record']);

  const written = (figures) =>
    ['first', 'undo', 'redo'].reduce((sum, step) => sum + figures[`${step}.written`], 0) / MB;
  const few = written(await roundTrips(FEW, 'edits'));
  report(`${FEW} files: written to record, undo and redo`, few, 'MB');
  report(`${title}: written to record, undo and redo`, written(many), 'MB', (LINEAR * few * MANY) / FEW);
}

module.exports = { benchReview };
