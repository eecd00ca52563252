const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { checkSetup } = require('../../src/chat/checkup');
const { branchChanges } = require('../../src/files/git-diffs');
const { findAgain } = require('../../src/model/text/excerpts');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const live = (source) => ({ id: source, kind: 'text', label: source, text: '', source, mention: `@${source}` });
const lastPrompt = (app) => app.stage.received('session/prompt').at(-1).prompt;

function write(root, name, text) {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** Queues a message behind a turn, changes something, and lets the turn end. */
async function queued(app, text, attachments, meanwhile) {
  app.start(async (turn) => (await turn.gate('go'), turn.say('First.')));
  await until(() => app.status.conversation.phase === 'running');
  app.stage.script(text, (turn) => turn.say('Second.'));
  app.chat.draft.write(text);
  await app.chat.draft.attach(...attachments.map((one) => () => one));
  app.chat.sendDraft(text);
  meanwhile();
  app.stage.open('go');
  await until(() => app.texts('user').length === 2);
  await app.idle();
}

describe('what a message names', () => {
  chatTest('is taken when it leaves the queue, in the order of the text', async (app) => {
    app.git('init');
    await queued(app, 'See @changes and fix @problems', [live('problems'), live('changes')], () => {
      const problem = { line: 2, column: 1, level: 'error', message: 'Late' };
      app.problems = [write(app.folder, 'new 新.ts', 'x'), path.join(app.profile.home, 'other.ts')].map((file) => ({
        ...problem,
        path: file,
      }));
    });
    const [, changes, problems] = lastPrompt(app).map(({ text }) => text);
    assert.match(changes, /Untracked[^]*new 新\.ts/);
    assert.match(problems, /\nnew 新\.ts:2:1: error: Late\n`/);
    assert.match(app.entries('user')[1].attachments[1].text, /Late$/);
  });

  chatTest('is said to be empty, to the agent and to the user', async (app) => {
    await queued(app, 'Fix @problems', [live('problems')], () => undefined);
    assert.match(lastPrompt(app)[1].text, /no errors or warnings/);
    assert.deepEqual(app.texts('notice'), ['There are no errors or warnings in this folder.']);
  });

  chatTest('is refused by name if it has gone, and the message comes back', async (app) => {
    const file = write(app.folder, 'gone.txt', 'x');
    await queued(app, 'Read it', [{ id: 'a', kind: 'file', label: 'gone.txt', path: file }], () => fs.rmSync(file));
    assert.equal(app.stage.prompts.length, 1);
    assert.deepEqual(app.texts('notice'), ['Not sent. gone.txt no longer exists.']);
    assert.deepEqual([app.status.draft.text, app.status.draft.attachments.length], ['Read it', 1]);
  });

  chatTest('is cut from its file again if that has changed', async (app) => {
    const text = 'function a() {\n  one();\n}';
    const file = write(app.folder, 'a.js', text);
    const part = { id: 'a', kind: 'text', label: 'a.js:1-3', text, path: file, line: 1 };
    await queued(app, 'Explain', [part], () =>
      fs.writeFileSync(file, '// new\r\nfunction a() {\r\n  one();\r\n  two();\r\n}\r\n'),
    );
    assert.match(JSON.stringify(lastPrompt(app)[1]), /two\(\)/);
    assert.equal(app.entries('user')[1].attachments[0].label, 'a.js:2-5');
    assert.deepEqual(app.texts('notice'), ['a.js:1-3 has changed since it was attached. Its current text is sent.']);
  });

  it('is found again nearest to where it was, or not at all', () => {
    assert.equal(findAgain('x\na\nx\nb\nc\nx\n', 'x', 4).line, 3);
    assert.equal(findAgain('a\nchanged\n', 'b', 2), undefined);
    assert.equal(findAgain('if {\n1\n}\nif {\n2\n}\n', 'if {\n3\n}', 1), undefined);
  });

  chatTest("can be the branch's difference from its base", async (app) => {
    app.git('init', '-b', 'main');
    app.git('add', '.');
    app.git('commit', '--allow-empty', '-m', 'Start');
    await assert.rejects(branchChanges(app.core.git, app.folder), /no base/);
    const commit = (name) => (
      write(app.folder, name, `${name}\n`),
      app.git('add', '.'),
      app.git('commit', '-m', `Add ${name}`)
    );
    app.git('checkout', '-b', 'topic');
    commit('ours');
    app.git('checkout', 'main');
    commit('theirs');
    app.git('checkout', 'topic');
    write(app.folder, 'ours', 'ours\nuncommitted\n');
    const { text } = await branchChanges(app.core.git, app.folder);
    assert.match(text, /Commits since main\n\w+ Add ours\n[^]*\+uncommitted/);
    assert.doesNotMatch(text, /theirs/);

    app.git('branch', 'develop');
    app.git('config', 'branch.topic.vscode-merge-base', 'develop');
    await queued(app, 'See @branch', [live('branch')], () => undefined);
    assert.match(lastPrompt(app)[1].text, /Branch against main:[^]*Add ours/, 'One that holds it is not its base');

    app.git('checkout', '-b', 'just-begun', 'develop');
    assert.equal((await branchChanges(app.core.git, app.folder)).base, 'develop');
  });
});

describe('what gets round the extension', () => {
  const findings = async (app) => {
    const found = [];
    await app.core.hidden.lend({ agentName: 'Cursor', folder: app.folder }, async (probe) => {
      for await (const finding of checkSetup(probe, app.core.git)) found.push(finding);
    });
    return found.filter(({ caution, subject }) => caution && subject !== "The editor's tools").map(({ text }) => text);
  };

  chatTest('is said once in the chat, and in Check Setup', async (app) => {
    write(
      app.profile.home,
      '.cursor/cli-config.json',
      '// mine\r\n{"approvalMode":"unrestricted","autoAcceptWebSearch":true}',
    );
    write(app.folder, '.cursor/permissions.json', '{"terminalAllowlist":["make"],}');
    write(app.folder, '.cursor/hooks.json', '{"version":1,"hooks":{"stop":[{"command":"x"}]}}');
    write(app.folder, '.cursor/cli.json', '{"model":"x","permissions":{"deny":[]}}');
    app.settings = { cliArgs: ['--force'] };
    const expected = [
      /approvalMode/,
      /autoAcceptWebSearch/,
      /--force/,
      /permissions\.json lists them: make/,
      /hooks .* do not fire/,
      /Remove: model/,
      /model as its default/,
    ];
    for (const model of [1, 0]) {
      await app.run((turn) => turn.say('Hi'));
      const { id, choices, value } = app.status.options.current.find(({ category }) => category === 'model');
      await app.chat.setOption(id, choices.filter((choice) => choice.value !== value).at(-model).value);
      await app.reload();
    }
    for (const texts of [app.texts('notice'), await findings(app)]) {
      assert.equal(texts.length, expected.length, texts.join('\n'));
      expected.forEach((pattern, nth) => assert.match(texts[nth], pattern));
    }
  });

  chatTest('names a project configuration that lacks its deny list', async (app) => {
    write(app.folder, '.cursor/cli.json', '{"permissions":{"allow":[]}}');
    assert.match((await findings(app))[0], /no "deny" list/);
  });

  chatTest('includes a located file that is not the CLI', async (app) => {
    await assert.rejects(app.core.cursor.tryProgram(write(app.folder, 'notes.txt', '')), /notes\.txt/);
    await assert.rejects(app.core.cursor.tryProgram(process.execPath), /did not answer as Cursor's CLI/);
  });
});

describe('Continue in New Chat', () => {
  chatTest('puts a hand-over in the draft of a chat with the same options, and sends nothing', async (app) => {
    await app.chat.connect();
    await app.chat.setOption('mode', 'ask');
    const asked = await app.run(async (turn) => {
      turn.edit('made.txt', 'x\n');
      await turn.todos([
        { id: '1', content: 'Write tests', status: 'pending' },
        { id: '2', content: 'Finished part', status: 'completed' },
      ]);
      turn.say('Half done.');
    });
    const { status } = app.features.conversations.continueFrom(app.chat);
    for (const part of [asked, 'made.txt', 'Write tests', 'Half done.'])
      assert.ok(status.draft.text.includes(part), part);
    assert.doesNotMatch(status.draft.text, /Finished part/);
    assert.equal(status.options.current.find(({ id }) => id === 'mode').value, 'ask');
    assert.equal(app.stage.prompts.length, 1);
  });
});
