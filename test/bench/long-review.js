// Whether review stays as quick in a long chat as in a short one, and what its largest jobs cost.
const { Profile } = require('../support/profile');
const { apart } = require('./apart');
const { medians, report } = require('./report');
const { plantTree } = require('./tree');

const MB = 2 ** 20;
const STAGED_FILES = 300;

function measure(job, input, prepare) {
  return medians(async () => {
    const profile = Profile.create();
    try {
      await prepare?.(profile);
      return (await apart('chat-jobs', profile.root))(job, { root: profile.root, ...input });
    } finally {
      profile.remove();
    }
  });
}

async function benchLongReview() {
  const committed = await measure('manyTurns', { early: 5, late: 40, commits: true });
  report('A commit after each turn: turn 5', committed.early, 'ms');
  report('A commit after each turn: turn 40', committed.late, 'ms', 1.5 * committed.early);
  report("Then one file's hunks after typing", committed.typing, 'ms', 20);
  report('Processes for that', committed.processes, '', 0);

  const unreviewed = await measure('manyTurns', { early: 10, late: 300 });
  report('Nothing ever kept: turn 10', unreviewed.early, 'ms');
  report('Nothing ever kept: turn 300', unreviewed.late, 'ms', 2 * unreviewed.early);
  report("Then one file's hunks after typing", unreviewed.typing, 'ms');

  const staging = await measure('staging', { count: STAGED_FILES }, (profile) => plantTree(profile, STAGED_FILES));
  report(`Staging ${STAGED_FILES} files`, staging.cpu, 'ms');
  report('Processes for that', staging.processes, '', 9);

  const huge = await measure('hugeEdit', { bytes: 60 * MB });
  report('An edit that reports 60 MB: longest stall', huge.stall, 'ms', 1000);
  report('An edit that reports 60 MB: peak memory', huge.memory / MB, 'MB');
}

module.exports = { benchLongReview };
