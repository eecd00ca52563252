// npm run test:live [-- [--yes] [--cli PATH]]
const path = require('node:path');
const readline = require('node:readline/promises');
const { parseArgs } = require('node:util');
const { thisMachine } = require('../../src/files/executables');
const { CHECKS, COMMAND } = require('./checks');
const { runLiveCheck } = require('./run');

async function isAgreed() {
  if (!process.stdin.isTTY) return false;
  const prompt = readline.createInterface(process.stdin, process.stdout);
  const answer = await prompt.question('Go on? [y/N] ');
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}

async function main() {
  const { values } = parseArgs({ options: { yes: { type: 'boolean' }, cli: { type: 'string' } } });
  const prompts = Object.keys(CHECKS).length;
  console.log(`This sends ${prompts} short prompts through Cursor's CLI, and uses your account's quota.`);
  console.log(`It works in a throw-away repository, and allows one command: ${COMMAND}`);
  console.log("What the CLI's own settings allow still runs without asking.");
  if (!values.yes && !(await isAgreed())) {
    console.log('Nothing was run. To agree beforehand: npm run test:live -- --yes');
    return false;
  }
  const recording = path.resolve('live-recording.log');
  const settings = { cliPath: values.cli && path.resolve(values.cli) };
  const hasHeld = await runLiveCheck({ machine: thisMachine(), settings, recording, print: console.log });
  console.log(`\nThe recording is in ${recording}. Known keys are masked; read it before you share it.`);
  return hasHeld;
}

main().then((hasHeld) => process.exit(hasHeld ? 0 : 1));
