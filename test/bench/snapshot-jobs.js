// Each job runs apart, with nothing loaded but the snapshots.
const fs = require('node:fs');
const path = require('node:path');
const { Checkouts } = require('../../src/checkout/checkouts');
const { FileLister } = require('../../src/files/file-lister');
const { Git } = require('../../src/files/git');
const { cost, peakMemory } = require('./meters');
const { medians } = require('./report');
const { gitIn, nameOf } = require('./tree');

function snapshotsOf({ project, storage, env }) {
  const git = new Git(() => ({ platform: process.platform, home: env.HOME, env }));
  return new Checkouts(storage, git, new FileLister(git, path.join(storage, 'empty-repository')), {
    isOn: () => true,
  }).of(project).snapshots;
}

function first(place) {
  const snapshots = snapshotsOf(place);
  return cost(() => snapshots.take());
}

/** A window's life: the first snapshot, some with nothing changed, and one after each of many edits. */
async function life({ turns, repeats, ...place }) {
  const memoryAtStart = peakMemory();
  const snapshots = snapshotsOf(place);
  await snapshots.take();
  const unchanged = await medians(async () => ({
    status: (await cost(() => gitIn(place, 'status'), repeats)).cpu,
    ...(await cost(() => snapshots.take(), repeats)),
  }));
  for (let turn = 0; turn < turns; turn++) {
    fs.appendFileSync(path.join(place.project, nameOf(97 * turn)), `// Turn ${turn}\n`);
    await snapshots.take();
  }
  return { unchanged, memoryAtStart, memory: peakMemory() };
}

module.exports = { first, life };
