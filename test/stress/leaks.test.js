const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const v8 = require('node:v8');
const vm = require('node:vm');
const { chatTest } = require('../support/headless');
const { familyOf, isRunning } = require('../support/processes');
const { eventually } = require('../support/until');
const { commitProject, enterWorktree } = require('../support/worktrees');

v8.setFlagsFromString('--expose-gc');
const collectGarbage = vm.runInNewContext('gc');

describe('100 chats that are opened, used and closed', () => {
  chatTest('leave no process, listener or memory behind', async (app) => {
    const states = [];
    const pipes = () => process.getActiveResourcesInfo().filter((kind) => /Pipe|Process/.test(kind)).length;
    const processes = () => familyOf(process.pid).filter(isRunning);
    const before = [processes(), pipes()];
    const use = async () => {
      const chat = app.chats.create();
      states.push(new WeakRef(chat.timeline.state));
      const finished = new Promise((resolve) => chat.turns.onFinished(resolve));
      app.start((turn) => turn.say('Hello'));
      assert.equal((await finished).kind, 'done');
      await app.chats.close(chat);
    };
    for (let round = 0; round < 25; round++) await Promise.all([use(), use(), use(), use()]);
    assert.equal(app.stage.prompts.length, 100);
    // A listener that stayed would keep its chat alive.
    await eventually(() => {
      collectGarbage();
      assert.equal(states.filter((state) => state.deref()).length, 0);
    });
    assert.deepEqual([processes(), pipes()], before);
  });
});

describe("worktrees whose agents have used the editor's tools", () => {
  chatTest('leave no snapshot and no token behind once they are removed', async (app) => {
    app.offersTools = true;
    app.stage.behave({ connectsToTools: true });
    commitProject(app);
    let lessons = 0;
    app.services.redactor.onLearn(() => lessons++);
    const held = [];
    const use = async () => {
      app.chats.create();
      const there = await enterWorktree(app);
      await app.run(async (turn) => {
        turn.edit('new.js', 'new\n');
        turn.chunk(await turn.editorTool('get_problems', {}));
      });
      held.push(new WeakRef(app.attributors.of(app.status.identity.folder).snapshot.table));
      await there.remove();
    };
    for (let round = 0; round < 8; round++) await use();
    const tokens = app.stage.received('session/new').map(({ mcpServers }) => mcpServers[0].headers[0].value);
    await eventually(() => {
      collectGarbage();
      assert.equal(held.filter((table) => table.deref()).length, 0);
      assert.deepEqual(
        tokens.map((token) => app.services.redactor.mask.text(token)),
        tokens,
      );
    });
    assert.deepEqual([new Set(tokens).size, lessons], [8, 0]);
  });
});

describe('the temporary files of a killed window', () => {
  chatTest('are removed once they are old, and those of a live one stay', async (app) => {
    const { pid: dead } = spawnSync(process.execPath, ['-e', '']);
    const scratchOf = (pid) => fs.mkdtempSync(path.join(os.tmpdir(), `cursor-acp-scratch-${pid}-`));
    await app.run((turn) => turn.say('Hello'));
    await app.chats.flush();
    const drafts = ['0', '1'].map((digit) => app.stored(`.cursor-acp-${digit.repeat(12)}.tmp`));
    for (const draft of drafts) fs.writeFileSync(draft, 'half');
    const [abandoned, inUse] = [scratchOf(dead), scratchOf(process.pid)];
    for (const old of [drafts[0], abandoned, inUse]) fs.utimesSync(old, 1, 1);
    await app.pruner.run();
    assert.deepEqual(
      [...drafts, abandoned, inUse].map((one) => fs.existsSync(one)),
      [false, true, false, true],
    );
    fs.rmdirSync(inUse);
  });
});
