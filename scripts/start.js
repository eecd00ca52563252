// Opens a real editor with the VSIX installed, on a throw-away copy of the sample project.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { CliLocator } = require('../src/agent/cursor/locate');
const { Redactor } = require('../src/base/redactor');
const { thisMachine } = require('../src/files/executables');
const { CodeServer } = require('../test/support/code-server');
const { codeServer } = require('../test/support/downloads');
const { VSIX, installOnDesktop } = require('../test/support/editor');
const { Profile } = require('../test/support/profile');

function findCursor() {
  const log = { info() {}, warn() {}, error() {}, trace() {} };
  const locator = new CliLocator({ log, redactor: new Redactor(), version: '0', answerTimeoutMs: 15_000 });
  return locator.find(thisMachine(), '').catch(() => undefined);
}

async function serve(executable, profile, env) {
  const server = new CodeServer(executable, profile, env);
  server.install(VSIX);
  await server.start();
  console.log(`Open ${server.url({ folder: profile.project })}`);
  console.log('Any user of this machine can open that address. Ctrl+C ends the editor.');
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  await server.stop();
}

async function openDesktop(profile, env) {
  const editor = spawn(await installOnDesktop(profile), [...profile.editorArguments, profile.project], { env });
  await once(editor, 'exit');
}

async function main() {
  const profile = Profile.create();
  const cursor = await findCursor();
  if (cursor) {
    console.log(`Using Cursor's CLI at ${cursor.command}.`);
  } else {
    console.log("DEMO: Cursor's CLI was not found, so a scripted agent stands in for it.");
    profile.configure({
      'cursorAcp.cliPath': profile.stage.install(profile.bin),
      'window.title': 'Demo with a scripted agent',
    });
  }
  console.log('The sample project and its chats are deleted when the editor ends.');
  // Cursor's CLI needs the real home, where its login is.
  const env = cursor ? process.env : profile.env;
  const executable = codeServer();
  try {
    await (executable ? serve(executable, profile, env) : openDesktop(profile, env));
  } finally {
    profile.remove();
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
