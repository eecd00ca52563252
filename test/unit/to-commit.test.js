const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const write = (app, name, text) => fs.writeFileSync(path.join(app.folder, name), text);
const staged = (app, name) => app.git('show', `:./${name}`).toString();
const replace = (turn, [name, from, to]) => turn.edit(name, (text) => text.replace(from, to));

const repositoryTest = (title, test) =>
  chatTest(title, async (app) => {
    write(app, 'a 文.txt', 'one\ntwo\nthree\nfour\n');
    write(app, 'b.txt', 'b\n');
    write(app, '.gitignore', '*.log\n');
    app.git('init');
    app.git('add', '.');
    app.git('commit', '-m', 'feat: start here');
    await test(app);
  });

describe("Stage Chat's Changes", () => {
  repositoryTest("stages the chat's lines, kept or not, and leaves the user's and another chat's", async (app) => {
    const name = 'a 文.txt';
    write(app, name, 'one\nmine\ntwo\nthree\nfour\n');
    await app.run(replace, [name, 'four', 'FOUR']);
    app.chats.create();
    await app.run(replace, [name, 'two', 'added\ntwo']);
    await app.chat.changes.keep([{ path: name }]);
    await app.run((turn) => (turn.edit('new.txt', 'new\n'), turn.edit('x.log', 'x'), turn.remove('b.txt')));
    const onDisk = fs.readFileSync(path.join(app.folder, name), 'utf8');

    assert.deepEqual(await app.chat.changes.stage(['edit']), { done: [name, 'b.txt', 'new.txt'], refused: [] });
    assert.equal(staged(app, name), 'one\nadded\ntwo\nthree\nfour\n');
    assert.match(app.git('status', '--short').toString(), /^MM .*\nD {2}b\.txt\nA {2}new\.txt\n$/);
    assert.deepEqual(await app.chat.changes.stage(['edit']), { done: [], refused: [] });
    await app.run(replace, [name, 'three', 'THREE']);
    await app.chat.changes.stage(['edit']);
    assert.equal(staged(app, name), 'one\nadded\ntwo\nTHREE\nfour\n');
    assert.equal(fs.readFileSync(path.join(app.folder, name), 'utf8'), onDisk.replace('three', 'THREE'));
  });

  repositoryTest("refuses by name what holds the user's work", async (app) => {
    write(app, 'b.txt', 'b mine\n');
    write(app, 'untracked.txt', 'mine\n');
    await app.run((turn) =>
      ['b.txt', 'untracked.txt'].forEach((name) => turn.edit(name, (text) => text.replace('mine', 'mine too'))),
    );
    const { done, refused } = await app.chat.changes.stage(['edit']);
    assert.deepEqual([done, refused.map((one) => one.path)], [[], ['b.txt', 'untracked.txt']]);
    assert.equal(app.git('diff', '--cached').length, 0);
  });

  repositoryTest("keeps git's line endings and what the user has staged, in a subfolder too", async (app) => {
    app.git('config', 'core.autocrlf', 'true');
    fs.mkdirSync(path.join(app.folder, 'sub'));
    write(app, 'sub/c.txt', 'staged\r\nold\r\n');
    app.git('add', 'sub');
    write(app, 'sub/c.txt', 'staged\r\nold\r\nmine\r\n');
    app.chats.create({ folder: path.join(app.folder, 'sub') });
    await app.run(replace, ['c.txt', 'old', 'new']);
    assert.deepEqual((await app.chat.changes.stage(['edit'])).done, ['c.txt']);
    assert.equal(staged(app, 'sub/c.txt'), 'staged\nnew\n');
  });

  repositoryTest("takes a command's work only if asked to, and a move as a move", async (app) => {
    await app.run((turn) => turn.shell("node -e \"require('fs').renameSync('b.txt', 'c.txt')\"", { ask: false }));
    assert.ok((await app.chat.changes.unstagedOfCommands()).includes('c.txt'));
    assert.deepEqual((await app.chat.changes.stage(['edit'])).done, []);
    await app.chat.changes.stage(['edit', 'command']);
    assert.equal(app.git('status', '--short').toString(), 'R  b.txt -> c.txt\n');
  });
});

describe('Write Commit Message', () => {
  const message = (app, signal = new AbortController().signal) =>
    app.features.review.writeCommitMessage({ repository: app.folder, agentName: 'Cursor' }, signal);

  repositoryTest('shows every file beside a large lock file, and keeps a code block of the message', async (app) => {
    write(app, 'a.lock', 'resolved\n'.repeat(30_000));
    write(app, 'z.txt', 'the real change\n');
    app.git('add', '.');
    const wanted = 'Add z\n\nUse it so:\n\n```\nz --now\n```\n\nThat is all.';
    app.stage.script(
      'Write the commit message',
      (turn, text) => turn.say(`Here:\n\n\`\`\`\n${text}\n\`\`\`\n`),
      wanted,
    );
    assert.equal(await message(app), wanted);
    assert.match(app.stage.prompts[0], /\[the rest is left out\][^]*\+the real change/);
  });

  repositoryTest('tells a message with a code block from a remark before the message', async (app) => {
    write(app, 'z.txt', 'new\n');
    app.git('add', '.');
    const block = '```\nz --now\n```';
    for (const [answer, wanted = answer] of [
      [`Add z\n\n${block}`],
      [`Add z\n\nUse it so:\n\n${block}\n\nThat is all.`],
      ['I have read the diff.\n\nIt adds one file.\n\n```\nAdd z\n```', 'Add z'],
    ]) {
      app.stage.script('Write the commit message', (turn, text) => turn.say(text), answer);
      assert.equal(await message(app), wanted);
    }
  });

  repositoryTest('describes what is staged from an empty folder, read-only, and approves nothing', async (app) => {
    await assert.rejects(message(app), /Nothing is staged/);
    write(app, 'b.txt', 'staged\n');
    app.git('add', '.');
    write(app, 'b.txt', 'unstaged\n');
    app.stage.script(
      'Write the commit message',
      async (turn, file) => {
        const ran = await turn.shell('git commit -m x');
        await turn.client('fs/write_text_file', { path: file, content: 'x' });
        const { terminalId } = await turn.client('terminal/create', { command: 'git --version' });
        const names = process.getBuiltinModule('fs').readdirSync('.');
        turn.say(`Here it is:\n\n\`\`\`text\nfix: b\n\n${turn.mode} ${ran} ${terminalId} ${names.length}\n\`\`\`\n`);
      },
      path.join(app.folder, 'b.txt'),
    );
    assert.equal(await message(app), 'fix: b\n\nask false undefined 0');
    assert.match(app.stage.prompts[0], /feat: start here[^]*\+staged/);
    assert.doesNotMatch(app.stage.prompts[0], /unstaged/);
    assert.equal(app.git('status', '--short').toString(), 'MM b.txt\n');
    assert.equal(fs.existsSync(app.stage.received('session/new')[0].cwd), false);
    assert.deepEqual(await app.history.list(), []);
  });

  repositoryTest('can be cancelled', async (app) => {
    write(app, 'b.txt', 'staged\n');
    app.git('add', '.');
    app.stage.script('Write the commit message', (turn) => turn.gate('never'));
    const stopper = new AbortController();
    const written = message(app, stopper.signal);
    await until(() => app.stage.prompts.length > 0);
    stopper.abort();
    assert.equal(await written, undefined);
  });
});
