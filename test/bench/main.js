// Prints medians of three runs. Arguments choose parts; without any, all are run.
const os = require('node:os');
const { benchHistory } = require('./history');
const { benchLineAuthors } = require('./line-authors');
const { benchLongReview } = require('./long-review');
const { benchMentions } = require('./mentions');
const { benchReview } = require('./review');
const { benchCommands, benchSnapshots } = require('./snapshots');
const { benchWorktrees } = require('./worktrees');

const PARTS = {
  ...require('./editor'),
  snapshots: benchSnapshots,
  commands: benchCommands,
  review: benchReview,
  turns: benchLongReview,
  mentions: benchMentions,
  history: benchHistory,
  authors: benchLineAuthors,
  worktrees: benchWorktrees,
};

async function main() {
  const chosen = process.argv.slice(2);
  console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, ${os.type()}, Node ${process.version}`);
  for (const [name, run] of Object.entries(PARTS)) if (chosen.length === 0 || chosen.includes(name)) await run();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
