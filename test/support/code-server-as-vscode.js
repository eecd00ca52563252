#!/usr/bin/env node
// Takes the arguments that @vscode/test-electron gives to desktop VS Code, and runs those tests in code-server.
const { format, parseArgs } = require('node:util');
const { CodeServer } = require('./code-server');
const { Profile } = require('./profile');

const TIMEOUT_MS = 300_000;

async function main() {
  const { values } = parseArgs({ strict: false });
  const profile = new Profile(process.env.TEST_PROFILE);
  const server = new CodeServer(process.env.CODE_SERVER, profile);
  await server.start();
  const page = await server.newPage();
  const remote = (name) => [name, `vscode-remote://${new URL(server.origin).host}${values[name]}`];
  const payload = JSON.stringify([
    remote('extensionDevelopmentPath'),
    remote('extensionTestsPath'),
    ['skipWelcome', 'true'],
  ]);

  const exit = (code) => server.stop().then(() => process.exit(code));
  await page.exposeFunction('codeAutomationLog', (_type, args) => console.log(format(...args)));
  await page.exposeFunction('codeAutomationExit', exit);
  setTimeout(() => (console.error('The host tests did not finish.'), exit(1)), TIMEOUT_MS);
  await page.goto(server.url({ folder: profile.project, payload }));
}

void main();
