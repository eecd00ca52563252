const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { _electron } = require('playwright-core');
const { CodeServer } = require('./code-server');
const { ROOT, codeServer, desktopCode } = require('./downloads');

const VSIX = path.join(ROOT, 'cursor-acp.vsix');

/** Opens a real editor with the packaged extension installed. `open` is a folder or a workspace file. */
async function launchEditor(profile, { open = profile.project, trust = false, alsoInstall = [] } = {}) {
  if (!fs.existsSync(VSIX)) throw new Error('There is no VSIX to test. Run "npm run package" first.');
  const executable = codeServer();
  if (!executable) return launchDesktop(profile, open, trust, alsoInstall);
  const server = new CodeServer(executable, profile);
  for (const vsix of [VSIX, ...alsoInstall]) server.install(vsix);
  await server.start({ trust });
  const page = await server.newPage();
  await page.goto(
    server.url(open ? { [open.endsWith('.code-workspace') ? 'workspace' : 'folder']: open } : { ew: true }),
  );
  return { page, close: () => server.stop() };
}

async function installOnDesktop(profile, alsoInstall = []) {
  const executable = await desktopCode();
  const cli = require('@vscode/test-electron').resolveCliPathFromVSCodeExecutablePath(executable);
  for (const vsix of [VSIX, ...alsoInstall])
    execFileSync(cli, [...profile.editorArguments, '--install-extension', vsix]);
  return executable;
}

async function launchDesktop(profile, open, trust, alsoInstall) {
  const flags = [
    '--no-sandbox',
    '--skip-welcome',
    '--password-store=basic',
    ...(trust ? [] : ['--disable-workspace-trust']),
  ];
  const args = [...profile.editorArguments, ...flags, open || '--new-window'];
  const app = await _electron.launch({
    executablePath: await installOnDesktop(profile, alsoInstall),
    args,
    env: profile.env,
  });
  return { page: await app.firstWindow(), close: () => app.close() };
}

module.exports = { VSIX, launchEditor, installOnDesktop };
