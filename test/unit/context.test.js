const assert = require('node:assert/strict');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { FileIndex } = require('../../src/files/file-index');
const { FileLister } = require('../../src/files/file-lister');
const { Git } = require('../../src/files/git');
const { uncommittedChanges } = require('../../src/files/git-diffs');
const { mayBePath } = require('../../src/model/text/links');
const { splitPaths } = require('../../src/model/text/paths-in-prose');
const { triggerAt } = require('../../src/model/message/trigger');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const note = (text) => ({ id: text.slice(0, 9), kind: 'text', label: 'Note', text });

describe('a draft', () => {
  chatTest('waits for what is being attached, and stays if that fails', async (app) => {
    void app.chat.draft.attach(
      () => note('kept'),
      () => note('x'.repeat(200_001)),
    );
    app.chat.sendDraft('Look');
    assert.match(await until(() => app.status.draft.problem), /longer than 200,000 characters/);
    await until(() => app.status.draft.text === 'Look');
    void app.chat.draft.attach(async () => note('late'));
    app.chat.sendDraft('Look');
    const [{ prompt }] = await until(() => app.stage.prompts.length && app.stage.received('session/prompt'));
    assert.deepEqual(
      prompt.map(({ text }) => text.trim()),
      ['Look', 'Note:\n```\nkept\n```', 'Note:\n```\nlate\n```'],
    );
  });

  chatTest('is sent only in forms that the agent advertises', async (app) => {
    app.stage.behave({ promptCapabilities: { embeddedContext: true } });
    const file = app.profile.file('greet.js');
    const selected = app.profile.read('greet.js').split('\n')[1];
    const image = { id: 'i', kind: 'image', label: 'a.png', path: file, mimeType: 'image/png' };
    await app.chat.draft.attach(
      () => image,
      () => ({ ...note(selected), path: file, line: 2 }),
    );
    await app.chat.connect();
    app.chat.sendDraft('Look');
    assert.deepEqual([app.status.draft.text, app.status.draft.problem], ['Look', 'This agent does not accept images.']);
    app.chat.draft.detach('i');
    await app.run(() => {});
    const [, block] = app.stage.received('session/prompt')[0].prompt;
    assert.deepEqual(block, { type: 'resource', resource: { uri: `${pathToFileURL(file)}#L2`, text: selected } });
  });
});

describe('listing files', () => {
  const setUp = (app) => {
    const git = new Git(() => ({ ...app.machine, env: { ...app.machine.env, GIT_DIR: '/nowhere' } }));
    const lister = new FileLister(git, path.join(app.storage, 'empty'));
    return {
      git,
      list: async (folder = '') => (await lister.list(app.profile.file(folder))).sort(),
      run: (...args) => app.git(...args),
    };
  };

  chatTest('honours ignore files in and out of repositories, and enters nested ones', async (app) => {
    const { list, run } = setUp(app);
    for (const name of ['sub/a.log', 'sub/文 件.txt', 'nested/in.txt', 'out/built.js', 'forced.log'])
      app.profile.write(name, '');
    app.profile.write('.gitignore', '*.log\nout/\ngreet*');
    run('init', 'nested');
    assert.deepEqual(await list(), ['.gitignore', 'nested/in.txt', 'sub/文 件.txt']);
    run('init');
    run('add', '--force', 'forced.log');
    assert.deepEqual(await list(), ['.gitignore', 'forced.log', 'nested/in.txt', 'sub/文 件.txt']);
    assert.deepEqual([await list('sub'), await list('out')], [['文 件.txt'], ['built.js']]);
  });

  chatTest('describes uncommitted changes, even before the first commit', async (app) => {
    const { git, run } = setUp(app);
    await assert.rejects(uncommittedChanges(git, app.folder), /not in a git repository/);
    run('init');
    run('add', 'greet.js');
    app.profile.write('greet.js', 'rewritten\n');
    const text = await uncommittedChanges(git, app.folder);
    assert.match(text, /^# Staged\n.*Hello.*# Unstaged\n.*\+rewritten.*# Untracked\ngreet.test.js\n$/s);
  });

  it('finds files and folders fuzzily, and follows changes', async () => {
    const files = ['src/chat/timeline.ts', 'src/model/text.ts', '文档/说明 一.md', 'README.md'];
    const index = new FileIndex(async () => files);
    const search = (text) => until(async () => index.search(text, 9).then(({ paths, partial }) => !partial && paths));
    assert.deepEqual(await search('chtml'), ['src/chat/timeline.ts']);
    assert.deepEqual(await search('文档'), ['文档/', '文档/说明 一.md']);
    assert.deepEqual(await search(''), ['src/', '文档/', 'README.md']);
    files.push('new.txt');
    index.invalidate();
    assert.deepEqual(await search('new.'), ['new.txt']);
  });
});

describe('text that may name something', () => {
  it('is a mention or a command only where one is meant', () => {
    const at = (text) => triggerAt({ text, attachments: [] }, text.length);
    assert.deepEqual(['@', 'see @src/a', '看@文档', '/rev'].map(at), [
      { sign: '@', start: 0, text: '' },
      { sign: '@', start: 4, text: 'src/a' },
      { sign: '@', start: 1, text: '文档' },
      { sign: '/', start: 0, text: 'rev' },
    ]);
    assert.deepEqual(['a@b.c', '@done ', 'and /or', '/usr/bin'].filter(at), []);
  });

  it('is looked for on disk if it reads like a path', () => {
    const hrefs = (text) => splitPaths(text).flatMap(({ href }) => href ?? []);
    assert.deepEqual(hrefs('See src/a.ts:3, b.js:10:2 and 文档/说明.md. Also [it](my file.md#L2), e.g. and/or 3.5.'), [
      'src/a.ts:3',
      'b.js:10:2',
      '文档/说明.md',
      'my file.md#L2',
    ]);
    assert.deepEqual(hrefs('请修改src/a.ts:12这一行'), ['src/a.ts:12']);
    assert.deepEqual(['a b/说明 一.md:3', 'x = a.b', 'run()', '//host/share.txt', 'command:a.b'].filter(mayBePath), [
      'a b/说明 一.md:3',
    ]);
  });
});
