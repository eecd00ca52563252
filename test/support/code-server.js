const { execFileSync, spawn } = require('node:child_process');
const path = require('node:path');
const { chromium } = require('playwright-core');
const { browser } = require('./downloads');
const { familyOf, isRunning, kill } = require('./processes');
const { until } = require('./until');

const BROWSER_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** VS Code's workbench and extension host, served on loopback. */
class CodeServer {
  constructor(executable, profile, env = profile.env) {
    this.executable = executable;
    this.profile = profile;
    // Its launcher needs the Node that lies beside it.
    this.env = { ...env, PATH: `${path.dirname(executable)}:${env.PATH}`, EXTENSIONS_GALLERY: '{}' };
    this.arguments = [...profile.editorArguments, '--config', path.join(profile.root, 'code-server.yaml')];
  }

  install(vsix) {
    execFileSync(this.executable, [...this.arguments, '--install-extension', vsix], { env: this.env, stdio: 'pipe' });
  }

  async start({ trust = false } = {}) {
    const flags = [
      '--auth',
      'none',
      '--bind-addr',
      '127.0.0.1:0',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
    ];
    if (!trust) flags.push('--disable-workspace-trust');
    this.child = spawn(this.executable, [...this.arguments, ...flags], { env: this.env, detached: true });
    this.kill = () => process.kill(-this.child.pid, 'SIGKILL');
    process.once('exit', this.kill);
    let output = '';
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (chunk) => (output += chunk));
    this.origin = await until(() => /http:\/\/127\.0\.0\.1:[1-9]\d*/.exec(output)?.[0], 60_000).catch(() => {
      throw new Error(`code-server did not start:\n${output}`);
    });
  }

  url(query) {
    return `${this.origin}/?${new URLSearchParams(query)}`;
  }

  async newPage() {
    this.browser ??= await chromium.launch({ executablePath: browser(), args: BROWSER_FLAGS });
    const permissions = ['clipboard-read', 'clipboard-write'];
    const context = await this.browser.newContext({ viewport: { width: 1280, height: 860 }, permissions });
    return context.newPage();
  }

  async stop() {
    // Agents have process groups of their own, and one that lingered would write into a profile that is being removed.
    const family = familyOf(this.child.pid);
    await this.browser?.close();
    process.off('exit', this.kill);
    family.push(...familyOf(this.child.pid));
    family.filter(isRunning).forEach(kill);
    await until(() => !family.some(isRunning));
  }
}

module.exports = { BROWSER_FLAGS, CodeServer };
