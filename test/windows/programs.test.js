const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');

async function runInTerminal(app, params) {
  await app.run(async (turn, given) => {
    const call = await turn.terminal(given);
    await call.ask('wait_for_exit');
    await call.ask('output');
    call.complete();
  }, params);
  const { output, exitStatus } = app.stage.results('terminal/output').at(-1);
  return [output.trim(), exitStatus.exitCode];
}

describe('a terminal', () => {
  chatTest('gives the exit code 1 of a line and of a program', async (app) => {
    assert.deepEqual(await runInTerminal(app, { command: 'node -e process.exitCode=1' }), ['', 1]);
    assert.deepEqual(await runInTerminal(app, { command: 'node', args: ['-e', 'process.exit(1)'] }), ['', 1]);
  });

  chatTest("reads what is written in the console's code page", async (app) => {
    assert.deepEqual(await runInTerminal(app, { command: 'echo é 张三' }), ['é 张三', 0]);
    assert.deepEqual(await runInTerminal(app, { command: 'cmd', args: ['/c', 'echo', 'é张'] }), ['é张', 0]);
  });

  for (const args of [['a b', '张 三', 'a&b', '', 'C:\\a b\\', '(x)', '<y>'], ['two\nlines']])
    chatTest(`passes on the arguments ${JSON.stringify(args)} as they are`, async (app) => {
      app.profile.write('echo.js', 'console.log(JSON.stringify(process.argv.slice(2)))');
      const [output] = await runInTerminal(app, { command: process.execPath, args: ['echo.js', ...args] });
      assert.deepEqual(JSON.parse(output), args);
    });
});

describe("Cursor's CLI", () => {
  for (const shim of ['agent.cmd', 'agent.ps1'])
    chatTest(`starts from behind ${shim}, in a folder with spaces and Chinese`, async (app) => {
      const data = path.join(app.profile.home, '张 三', 'App Data');
      const version = path.join(data, 'cursor-agent', 'versions', '2026.10.22-27dcf5f');
      fs.mkdirSync(version, { recursive: true });
      fs.writeFileSync(path.join(data, 'cursor-agent', shim), 'exit 1');
      fs.copyFileSync(process.execPath, path.join(version, 'node.exe'));
      const main = path.join(__dirname, '../support/agent/main.js');
      fs.writeFileSync(
        path.join(version, 'index.js'),
        `process.env.SCRIPTED_AGENT_STAGE = ${JSON.stringify(app.stage.folder)}; require(${JSON.stringify(main)});`,
      );
      fs.rmSync(path.join(app.profile.bin, 'cursor-agent.cmd'));
      app.machine.env.LOCALAPPDATA = data;
      app.settings = { cliArgs: ['--model', '"100%" & 张'] };
      await app.run((turn) => turn.say(`${process.env.CURSOR_INVOKED_AS} ${process.env.NODE_COMPILE_CACHE}`));
      assert.deepEqual(app.texts('answer'), [`${shim} ${path.join(data, 'cursor-compile-cache')}`]);
      assert.deepEqual(app.stage.starts.at(-1).args, ['--model', '"100%" & 张', 'acp']);
    });
});
