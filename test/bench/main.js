// Prints medians of three runs. Arguments choose parts; without any, all are run.
const os = require('node:os');
const { benchFiles } = require('./files');

const PARTS = { ...require('./editor'), files: benchFiles };

async function main() {
  const chosen = process.argv.slice(2);
  console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, ${os.type()}, Node ${process.version}`);
  for (const [name, run] of Object.entries(PARTS)) if (chosen.length === 0 || chosen.includes(name)) await run();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
