// A stand-in for Cursor's CLI, with the habits seen in public recordings of it. ../stage.js directs it.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { Backstage } = require('./backstage');
const { Server } = require('./server');

const stage = new Backstage(process.env.SCRIPTED_AGENT_STAGE);
const args = process.argv.slice(2);
const { CURSOR_API_KEY, CURSOR_AUTH_TOKEN, SCRIPTED_MARK } = process.env;
stage.record({ started: { args, cwd: process.cwd(), env: { CURSOR_API_KEY, CURSOR_AUTH_TOKEN, SCRIPTED_MARK } } });

if (args.includes('mcp')) {
  mcp(...args.slice(args.indexOf('mcp') + 1));
} else if (args.at(-1) === '--version') {
  console.log('2000.01.01-scripted');
} else if (args.at(-1) === 'logout') {
  stage.write('login', false);
} else if (args.at(-1) === 'login') {
  process.stdout.write('Press Enter to sign in to the scripted agent.\n');
  process.stdin.once('data', () => {
    stage.signIn();
    process.exit(0);
  });
} else if (args.at(-1) === 'acp') {
  const { banner, stderr, stubborn } = stage.behaviour;
  if (banner) process.stdout.write(`${banner}\n`);
  if (stderr) process.stderr.write(`${stderr}\n`);
  if (stubborn) outstayWelcome();
  else process.stdin.on('end', () => process.exit(0));
  new Server(stage);
} else {
  process.stderr.write(`Unknown command: ${args.join(' ')}\n`);
  process.exitCode = 1;
}

/** As in Cursor, an approval is for the entry as it stands. */
function mcp(action, name) {
  const { mcpServers } = JSON.parse(fs.readFileSync('.cursor/mcp.json', 'utf8'));
  const approved = stage.read('approvals') ?? [];
  const keyOf = (server) => JSON.stringify([server, mcpServers[server]]);
  if (action === 'enable') stage.write('approvals', [...approved, keyOf(name)]);
  for (const server of action === 'list' ? Object.keys(mcpServers) : [])
    console.log(`${server}: ${approved.includes(keyOf(server)) ? 'ready' : 'not loaded (needs approval)'}`);
}

/** Ignores both a closed stdin and SIGTERM, and has a child that does the same. */
function outstayWelcome() {
  process.on('SIGTERM', () => {});
  const code = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log("ready")';
  const child = spawn(process.execPath, ['-e', code]);
  child.stdout.once('data', () => stage.record({ grandchild: child.pid }));
}
