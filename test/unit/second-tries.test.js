const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { newProblems } = require('../../src/review/new-problems');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const lastPrompt = (app) => JSON.stringify(app.stage.received('session/prompt').at(-1).prompt);

describe('a second try', () => {
  async function twoTurns(app) {
    await app.run(
      async (turn) => (await turn.todos([{ id: '1', content: 'Early', status: 'pending' }]), turn.say('Good answer')),
    );
    await app.run(async (turn) => {
      turn.edit('bad.txt', 'bad\n');
      await turn.todos([{ id: '2', content: 'Late', status: 'pending' }]);
      turn.say('Bad answer');
    });
    return app.entries('user')[1].id;
  }

  chatTest('restores the files, keeps the later turns aside, and tells a new session what came before', async (app) => {
    const id = await twoTurns(app);
    app.stage.script('Better', (turn) => turn.say('Fine'));
    const { files } = await app.chat.changes.rewinds.preview(id);
    app.chat.draft.write('Half a thought');
    await app.click('editSent', { id });
    await app.click('draft', { text: 'Better' });
    await app.reload();
    await app.chat.rewinds.rewind(id, { files, conversation: true, resends: true });
    await until(() => app.stage.prompts.includes('Better'));
    await app.idle();
    assert.equal(app.status.draft.text, 'Half a thought');
    assert.equal(fs.existsSync(path.join(app.folder, 'bad.txt')), false);
    assert.match(lastPrompt(app), /Good answer/);
    assert.doesNotMatch(lastPrompt(app), /bad/i);
    assert.equal(new Set(app.stage.received('session/prompt').map(({ sessionId }) => sessionId)).size, 2);
    assert.deepEqual(app.shownTodos, ['Early']);

    await app.reload();
    const [[start, end]] = app.status.rewound.runs;
    const aside = app.chat.timeline.state.range(start, end).entries;
    assert.deepEqual([aside[0].id, aside.at(-1).kind], [id, 'end']);
    assert.ok(aside.some(({ text }) => text === 'Bad answer'));
    assert.deepEqual(
      app.chat.rewinds.remainingMessages.map(({ text }) => text),
      ['Better', app.texts('user')[0]],
    );
  });

  chatTest('has the attachments that its new text mentions, in their order', async (app) => {
    const chip = (label, mention) => ({ id: label, kind: 'text', label, text: `<${label}>`, mention });
    app.stage.script('Use', (turn) => turn.say('Fine'));
    const attachments = [chip('kept', '@kept'), chip('deleted', '@deleted'), chip('dropped in')];
    app.chat.send({ id: 'first', text: 'Use @kept and @deleted', attachments });
    await until(() => app.stage.prompts.length === 1);
    await app.idle();
    await app.click('editSent', { id: 'first' });
    await app.click('draft', { text: 'Use @added and @kept' });
    await app.chat.draft.attach(() => chip('added', '@added'));
    await app.chat.rewinds.rewind('first', { files: [], conversation: true, resends: true });
    await until(() => app.stage.prompts.length === 2);
    assert.deepEqual(lastPrompt(app).match(/<(kept|deleted|dropped in|added)>/g), [
      '<added>',
      '<dropped in>',
      '<kept>',
    ]);
  });

  chatTest(
    'of the conversation alone leaves the files, and says so to the new session, also after a reload',
    async (app) => {
      const id = await twoTurns(app);
      await app.chat.rewinds.rewind(id, { files: [], conversation: true });
      assert.equal(app.status.draft.text, app.texts('user')[1]);
      await app.reload();
      await app.run((turn) => turn.say('Again'));
      assert.deepEqual(app.pending, { 'bad.txt': 'edit' });
      assert.match(lastPrompt(app), /bad\.txt has changes from an attempt[^]*Good answer/);
      assert.doesNotMatch(lastPrompt(app), /Bad answer/);
    },
  );
});

describe('comments', () => {
  chatTest('follow a file that a command renames, and come back with its undo', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    app.chat.comments.add(
      { path: app.profile.file('greet.js'), line: 1, last: 1, text: 'Why?' },
      app.profile.read('greet.js'),
    );
    await app.run((turn) => turn.shell(`node -e "require('fs').renameSync('greet.js', 'hello.js')"`, { ask: false }));
    assert.equal(app.status.comments.threads[0].path, app.profile.file('hello.js'));
    await app.undo();
    assert.equal(app.status.comments.threads[0].path, app.profile.file('greet.js'));
  });

  chatTest('follow their lines, outlast a reload, and go as one message', async (app) => {
    const file = path.join(app.folder, 'a 文.js');
    const text = 'one\ntwo\nthree\nfour\n';
    for (const [line, last, remark] of [
      [4, 4, 'Drop it'],
      [2, 3, 'Join ```these```'],
      [1, 1, 'Never sent'],
    ])
      app.chat.comments.add({ path: file, line, last, text: remark }, text);
    app.chat.comments.follow(file, 'zero\none\nTWO\nbetween\nthree\nfour\n');
    const [first, , third] = app.status.comments.threads;
    app.chat.comments.edit(first.id, 'Drop this');
    app.chat.comments.remove(third.id);
    app.chat.draft.write('Half a thought');
    await app.reload(() => fs.writeFileSync(file, 'top\r\nzero\r\none\r\nTWO\r\nbetween\r\nthree\r\n'));
    await app.click('sendComments');
    assert.equal(
      await until(() => app.stage.prompts[0]),
      'Please address these comments on the code.\n\n1. a 文.js:4-6\n```\nTWO\nbetween\nthree\n```\nJoin ```these```\n\n' +
        '2. a 文.js:6, changed or removed since\n```\nfour\n```\nDrop this',
    );
    assert.equal(app.status.draft.text, 'Half a thought');
    await assert.rejects(app.click('sendComments'), /No comments are waiting/);

    // They stay, and tell when the agent has been at their lines.
    app.chat.comments.follow(file, 'top\nzero\none\nTWO between\nthree\n');
    const { state, code, formerCode } = app.status.comments.threads[1];
    assert.deepEqual(
      { state, code, formerCode },
      { state: 'sent', code: 'TWO between\nthree', formerCode: 'TWO\nbetween\nthree' },
    );
  });
});

describe('new problems', () => {
  const at = (line, message) => ({ line, message });
  const lines = { oldLines: ['a', 'old()', 'b', 'c'], newLines: ['top', 'a', 'fresh()', 'b', 'c'] };

  it('are those that neither stood nor have moved', () => {
    const before = [at(1, 'moved down'), at(2, 'on a rewritten line'), at(3, 'fixed')];
    const after = [at(1, 'moved down'), at(2, 'moved down'), at(3, 'on a rewritten line'), at(5, 'fixed')];
    assert.deepEqual(newProblems({ ...lines, before, after }), { fresh: [after[0], after[3]], doubtful: [] });
  });

  it('are told by the lines and names that changed, in a file that was never checked', () => {
    const after = [at(3, 'on a new line'), at(5, "Cannot find name 'old'."), at(4, 'older')];
    assert.deepEqual(newProblems({ ...lines, after }), { fresh: after.slice(0, 2), doubtful: [after[2]] });
  });

  chatTest('are not ruled out for an open file that had a checker, and cannot be checked now', async (app) => {
    const [unsaved, plain] = ['greet.js', 'notes.xyz'].map((name) => path.join(app.folder, name));
    app.language.openFiles = () => [unsaved, plain];
    app.language.watchedFiles = () => [unsaved];
    app.language.check = async (paths) => ({ problems: [], unchecked: paths.filter((one) => !one.endsWith('a.ts')) });
    await app.run((turn) => turn.edit('a.ts', 'x\n'));
    await until(() => app.entries('end')[0].problems?.checked);
    assert.deepEqual(app.entries('end')[0].problems.unchecked, ['greet.js']);
  });

  chatTest('are looked for in closed files that import what has gone', async (app) => {
    const files = {
      'lib/index.ts': 'export const solo = 1;\nexport const kept = 2;\n',
      '旧 module.ts': 'export {};\n',
      'uses-solo.tsx': "import { solo } from './lib';\n",
      'uses-kept.ts': "import { kept } from './lib';\n",
      'uses-old.js': "import './旧 module';\n",
      'prose.md': 'solo lib\n',
    };
    for (const [name, text] of Object.entries(files)) app.profile.write(name, text);
    app.language.check = async () => ({ problems: [], unchecked: [] });
    await app.run((turn) => {
      turn.edit('lib/index.ts', (text) => text.replace('solo', 'single'));
      turn.remove('旧 module.ts');
    });
    const checked = await until(() => app.entries('end')[0].problems?.checkedFiles);
    assert.deepEqual(checked.sort(), ['lib/index.ts', 'uses-old.js', 'uses-solo.tsx']);
  });

  chatTest('hold up no message, are sent only with Fix, and say what was not checked', async (app) => {
    const problem = (name, message) => ({
      path: path.join(app.folder, name),
      line: 1,
      column: 1,
      level: 'error',
      message,
    });
    app.problems = [problem('greet.js', 'Old')];
    let answer;
    app.language.check = () => new Promise((resolve) => (answer = resolve));
    await app.run((turn) => ['a.ts', 'b.xyz'].forEach((name) => turn.edit(name, 'x\n')));
    await app.run((turn) => turn.say('Next'));
    assert.deepEqual(
      app.entries('end').map(({ problems }) => problems?.unchecked),
      [['a.ts', 'b.xyz'], undefined],
    );
    answer({ problems: [...app.problems, problem('a.ts', 'New')], unchecked: [path.join(app.folder, 'b.xyz')] });
    await until(() => app.status.problems.checking.length === 0);
    const [{ id, problems }] = app.entries('end');
    assert.deepEqual(
      [problems.count, problems.checked, problems.unchecked, app.stage.prompts.length],
      [1, 1, ['b.xyz'], 2],
    );
    app.language.check = async () => ({ problems: [{ ...problem('a.ts', 'New'), line: 3 }], unchecked: [] });
    app.stage.script('Fix', (turn) => turn.say('Fixed'));
    await Promise.all([app.click('fixProblems', { id }), app.click('fixProblems', { id })]);
    await app.idle();
    assert.deepEqual(app.stage.prompts.slice(2), ['Fix these new problems:\na.ts:3:1: error: New']);

    app.language.check = async () => ({ problems: [], unchecked: [] });
    await app.click('fixProblems', { id });
    assert.equal(app.texts('notice').at(-1), 'Those problems are no longer in the listed files, so nothing was sent.');
    assert.equal(app.stage.prompts.length, 3);
  });
});
