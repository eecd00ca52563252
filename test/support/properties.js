const fc = require('fast-check');

const SEED = { seed: 20261226, numRuns: 300 };

const cuts = fc.array(fc.nat(), { maxLength: 20 });

/** Cuts a string or a buffer into pieces. */
function cutAt(whole, positions) {
  const ends = [...positions.map((position) => position % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end));
}

module.exports = { SEED, cuts, cutAt };
