// Runs test/host in a real extension host, through @vscode/test-electron.
const path = require('node:path');
const { runTests } = require('@vscode/test-electron');
const { ROOT, codeServer, desktopCode } = require('./downloads');
const { Profile } = require('./profile');

async function main() {
  const profile = Profile.create();
  const server = codeServer();
  try {
    await runTests({
      vscodeExecutablePath: server ? path.join(__dirname, 'code-server-as-vscode.js') : await desktopCode(),
      extensionDevelopmentPath: ROOT,
      extensionTestsPath: path.join(__dirname, 'host-mocha.js'),
      extensionTestsEnv: server ? { CODE_SERVER: server, TEST_PROFILE: profile.root } : profile.env,
      launchArgs: [profile.project, `--user-data-dir=${profile.userData}`, `--extensions-dir=${profile.extensions}`],
    });
  } finally {
    profile.remove();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
