// Review on what real repositories hold: other encodings, filters, line endings, lock files and moved blocks.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { toFileDiff } = require('../../src/agent/tool-calls/diffs');
const { cases, hunksByGit, mapValues } = require('../support/repeating-texts');
const { folderTest } = require('../support/shared-folder');
const { until } = require('../support/until');

const code = (names) => [...names].map((name) => `function ${name}() {\n  work();\n}\n`).join('\n');
const stage = (app) => app.chat.changes.stage(['edit']);
const status = (app) => String(app.git('status', '--short'));
const placesOf = async (app, name) =>
  (await app.chat.changes.hunksOf(name)).map(({ live, removedLines }) => ({
    start: live.start,
    added: live.end - live.start,
    removed: removedLines,
  }));

/** Puts a script in front of git. `$count` is the file in which it can count. */
function wrapGit(app, script) {
  const count = path.join(app.profile.root, 'count');
  fs.writeFileSync(count, '');
  const text = `#!/bin/sh\ncount='${count}'\n${script}\nexec /usr/bin/git "$@"\n`;
  fs.writeFileSync(path.join(app.profile.bin, 'git'), text, { mode: 0o755 });
  return () => fs.readFileSync(count, 'utf8').split('\n').slice(0, -1);
}

describe('the hunks of an edit', () => {
  folderTest("are git's when it appends a function", async (app) => {
    const [before, after] = [code('abc'), code('abcd').replace('a()', 'A()').replace('b()', 'B()')];
    await app.open({ a: before });
    await app.turn({ a: after });
    assert.deepEqual(await placesOf(app, 'a'), hunksByGit(before, after));
  });

  folderTest("are git's when 667 scattered lines of a lock file change", async (app) => {
    const lock = (version) =>
      Array.from(
        { length: 4002 },
        (_, n) => `"p${n}": {\n  "version": "${n % 6 ? 1 : version}",\n  "dev": true\n},\n`,
      ).join('');
    await app.open({ lock: lock(1) });
    await app.turn({ lock: lock(2) });
    assert.deepEqual(await placesOf(app, 'lock'), hunksByGit(lock(1), lock(2)));
    for (const { added, removed } of [app.chat.changes.pending.get('lock'), app.entries('tool')[0].diffs[0]])
      assert.deepEqual({ added, removed }, { added: 667, removed: 667 });
    app.write('lock', lock(2).replace('"p2001"', '"mine"'));
    await app.undo();
    assert.equal(app.profile.read('lock'), lock(1).replace('"p2001"', '"mine"'));
  });
});

describe('an edit that misreads GBK as UTF-8', () => {
  const gbk = (last) =>
    Buffer.from(`// \xd7\xa2\xca\xcd\nlet a = 1;\n\n\n\n\n// \xc9\xcf\xcf\xc2\n\n\n\n\n${last}\n`, 'latin1');

  folderTest('is undone to the byte', async (app) => {
    await app.open({ a: gbk('end') });
    await app.turn({ a: gbk('end').toString().replace('a = 1', 'a = 2') });
    assert.deepEqual(app.pending, { a: 'edit' });
    await app.undo();
    assert.deepEqual(fs.readFileSync(app.profile.file('a')), gbk('end'));
  });

  folderTest('is undone to the byte beside a line that the user wrote at once', async (app) => {
    await app.open({ a: gbk('end') });
    await app.turn((chat) => {
      app.edit(chat, 'a', gbk('end').toString().replace('a = 1', 'a = 2'));
      app.write('a', app.profile.read('a').replace('end', 'mine'));
    });
    await app.undo();
    assert.deepEqual(fs.readFileSync(app.profile.file('a')), gbk('mine'));
  });
});

describe('a file that is written anew under its name in other letters', () => {
  for (const [order, edits] of Object.entries({
    before: { NOTES: null, notes: code('n') },
    after: { notes: code('n'), NOTES: null },
  })) {
    folderTest(`is undone if the old one is deleted ${order} that`, async (app) => {
      await app.open({ NOTES: ['old'] });
      await app.turn(async (chat) => {
        for (const [name, text] of Object.entries(edits)) {
          app.edit(chat, name, text);
          if (order === 'after') await app.attributors.of(app.folder).scan();
        }
      });
      assert.deepEqual([(await app.undo()).refused, app.files], [[], { NOTES: 'old\n' }]);
    });
  }
});

describe('Undo All after a commit', () => {
  folderTest('does not bring back a function whose neighbours were deleted later', async (app) => {
    await app.open({ a: code('abcde') });
    await app.turn({ a: code('abde') });
    app.commit();
    await app.turn({ a: code('ae') });
    await app.undo();
    assert.equal(app.profile.read('a'), code('abde'));
  });

  folderTest('leaves a new file that was committed in mid-turn', async (app) => {
    await app.open({});
    await app.turn((chat) => {
      app.edit(chat, 'new', ['A']);
      app.commit();
      app.edit(chat, 'new', ['A2']);
    });
    await app.undo();
    assert.deepEqual(app.files, { new: 'A\n' });
  });

  folderTest("still brings back the user's uncommitted line that an edit replaced", async (app) => {
    await app.open({ a: code('abc') });
    app.write('a', code('abC'));
    await app.turn({ a: code('AbX') });
    app.write('a', code('Abc'));
    app.commit();
    app.write('a', code('AbX'));
    await app.undo();
    assert.equal(app.profile.read('a'), code('AbC'));
  });

  for (const [kind, clean, smudge] of [
    ['stores other bytes', 'tr a-y b-z', 'tr b-z a-y'],
    ['drops a part', 'grep -v output', 'cat'],
  ]) {
    folderTest(`leaves what went through a filter that ${kind}`, async (app) => {
      await app.open({});
      const runs = path.join(app.profile.root, 'runs');
      app.git('config', 'filter.test.clean', `echo >> '${runs}'; ${clean}`);
      app.git('config', 'filter.test.smudge', `echo >> '${runs}'; ${smudge}`);
      app.writeAll({ '.gitattributes': ['*.nb filter=test'], 'a.nb': ['old', 'output', 'more'] });
      app.commit();
      await app.turn({ 'a.nb': ['first', 'output', 'more'] });
      app.commit();
      assert.deepEqual(await app.listed(), {});
      await app.turn({ 'a.nb': ['first', 'output', 'second'] });
      fs.rmSync(runs);
      assert.deepEqual(await placesOf(app, 'a.nb'), [{ start: 2, added: 1, removed: 1 }]);
      assert.equal(fs.existsSync(runs), false, 'a filter ran for the hunks');
      await stage(app);
      assert.equal(status(app), 'M  a.nb\n');
      await app.undo();
      assert.equal(app.profile.read('a.nb'), 'first\noutput\nmore\n');
    });
  }
});

describe('Stage', () => {
  const MINE = code('abcde').replace('b() {\n', 'b() {\n  mine();\n');
  const block = /function b[^}]*}\n\n/.exec(MINE)[0];

  for (const [what, edits] of Object.entries({
    'a block': { a: MINE.replace(block, '').replace('function e', `${block}function e`) },
    'a block to another file': { a: MINE.replace(block, ''), other: block },
    'just that line': { a: MINE.replace('  mine();\n', '').replace('e() {\n', 'e() {\n    mine();\n') },
    'a file by writing and deleting': { moved: MINE, a: null },
  })) {
    folderTest(`does not take the user's line along when the agent moves ${what}`, async (app) => {
      await app.open({ a: code('abcde') });
      app.write('a', MINE);
      await app.turn(edits);
      const { refused } = await stage(app);
      assert.notDeepEqual(refused, []);
      assert.deepEqual(app.staged, { a: code('abcde') });
    });
  }

  folderTest("refuses a line that the agent put into the user's unstaged function", async (app) => {
    await app.open({ a: code('ab') });
    app.write('a', code('aUb'));
    await app.turn({ a: code('aUb').replace('U() {\n', 'U() {\n  agent();\n') });
    assert.deepEqual([(await stage(app)).refused.length, status(app)], [1, ' M a\n']);
  });

  for (const [setting, turnOn] of Object.entries({
    'core.autocrlf': (app) => app.git('config', 'core.autocrlf', 'true'),
    'text=auto': (app) => app.write('.git/info/attributes', ['* text=auto']),
  })) {
    folderTest(`gives what git add gives under ${setting}`, async (app) => {
      const crlf = (text) => text.replaceAll('\n', '\r\n');
      const blob = (name) => String(app.git('cat-file', 'blob', `:${name}`));
      await app.open({ crlf: crlf(code('abc')), shared: crlf(code('abc')), lf: code('abc') });
      turnOn(app);
      app.writeAll({ lf: crlf(code('abc')), shared: crlf(code('abU')) });
      await app.turn({
        crlf: crlf(code('Abc')),
        shared: crlf(code('AbU')),
        lf: crlf(code('Abc')),
        new: crlf(code('n')),
      });
      assert.deepEqual((await stage(app)).refused, []);
      assert.equal(blob('shared'), crlf(code('Abc')));
      const staged = ['crlf', 'lf', 'new'].map(blob);
      app.git('reset');
      app.git('add', '.');
      assert.deepEqual(staged, ['crlf', 'lf', 'new'].map(blob));
      app.commit();
      assert.deepEqual(await app.listed(), {});
    });
  }

  folderTest('takes out what was undone since, and the undo says that it is still staged', async (app) => {
    await app.open({ a: code('abc'), b: code('b'), gone: code('g'), old: code('o') });
    await app.turn({ a: code('AbC'), new: code('n'), gone: null });
    await app.turn((chat) =>
      app.command(chat, () => fs.renameSync(app.profile.file('old'), app.profile.file('moved'))),
    );
    await app.chat.changes.stage(['edit', 'command']);
    await app.turn({ b: code('B') });
    const [first] = await app.chat.changes.hunksOf('a');
    assert.deepEqual((await app.chat.changes.undoHunk('a', first.id)).stillStaged, ['a']);
    assert.deepEqual((await app.undo(['b', 'gone', 'moved', 'new'])).stillStaged, ['gone', 'moved', 'new']);
    assert.deepEqual((await stage(app)).refused, []);
    assert.deepEqual([status(app), app.staged.a], ['M  a\n', code('abC')]);
  });

  const MANY = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${'a long name '.repeat(19)}${n}`, n]));
  const each = (text) => Object.fromEntries(Object.entries(MANY).map(([name, n]) => [name, `${text(n)}${n}\n`]));

  folderTest('runs git a few times, however many files there are', async (app) => {
    await app.open(each(() => code('abc')));
    app.writeAll(each((n) => code(n % 2 ? 'abc' : 'abU')));
    await app.turn({ ...each((n) => code(n % 2 ? 'Abc' : 'AbU')), new: code('n') });
    const calls = wrapGit(app, 'echo "$*" >> "$count"');
    app.gitPaths = [path.join(app.profile.bin, 'git')];
    await stage(app);
    assert.ok(calls().length > 0 && calls().length < 10, calls().join('\n'));
    assert.deepEqual(app.staged, { ...each(() => code('Abc')), new: code('n') });
  });

  folderTest('is whole when the window is killed as git begins to write', async (app) => {
    await app.open(each(() => code('abc')));
    await app.turn(each(() => code('Abc')));
    // Of a pipe whose writer has died, git gets only what fitted in it.
    const script = `case "$*" in *--index-info*) echo >> "$count"; [ -f /dev/stdin ] || { head -c 65536 | /usr/bin/git "$@"; exit; };; esac`;
    const calls = wrapGit(app, script);
    app.gitPaths = [path.join(app.profile.bin, 'git')];
    await stage(app).catch(() => undefined);
    await until(() => calls().length > 0);
    assert.deepEqual(
      app.staged,
      each(() => code('Abc')),
    );
  });
});

describe('whole functions, in a story', () => {
  const NOTHING_REFUSED = { refused: [] };
  const ACTS = {
    agent: (app, text) => app.turn({ a: text ?? null }),
    user: (app, text) => app.write('a', text),
    add: (app, text) => {
      const now = app.profile.read('a');
      app.write('a', text ?? now);
      app.git('add', '.');
      app.write('a', now);
    },
    commit: (app, text) => (ACTS.add(app, text), app.git('commit', '-m', 'Work')),
    reset: (app) => app.git('reset', '--soft', 'HEAD~'),
    undo: async (app, text) => {
      await app.listed();
      assert.deepEqual({ refused: (await app.undo()).refused, a: app.files.a }, { ...NOTHING_REFUSED, a: text });
    },
    stage: async (app, text) =>
      assert.deepEqual({ refused: (await stage(app)).refused, a: app.staged.a }, { ...NOTHING_REFUSED, a: text }),
  };
  // Each starts from a commit of abc. A letter is a function, and the letters after Undo or Stage are what it must give.
  for (const story of [
    'agent ab, user abU, commit, user aVU, undo aVU, stage abU',
    'agent ab, user aU, commit, user a, agent aX, undo a',
    'agent aXbc, agent aYbc, user aYUbc, commit aUbc, stage aYUbc',
    'agent ac, user aUc, commit, user VWaUc, undo VWaUc',
    'agent aXbc, undo abc, user aUbc, add, agent aUbC, stage aUbC',
    'user ac, agent aXc, user aXUc, stage abXc',
    'agent abXc, user abXUc, commit abUc, user bXUc, stage abXUc, undo bUc',
    'agent abcX, user abUcX, commit abUc, user abcX, stage abUcX',
    'agent abX, commit, agent AbX, commit, agent BbX, reset, reset, stage BbX, undo abc',
    'agent aXYbc, add aXbc, stage aXYbc',
    'user aUc, agent, stage, undo aUc, stage abc',
  ]) {
    folderTest(story, async (app) => {
      await app.open({ a: code('abc') });
      for (const [act, names] of story.split(', ').map((step) => step.split(' ')))
        await ACTS[act](app, names && code(names));
    });
  }

  folderTest('of random edits, staging and commits are never cut apart', async (app) => {
    const all = cases(fc.array(fc.tuple(fc.nat(), fc.nat(2)), { minLength: 6, maxLength: 6 }), 150);
    const letters = mapValues(all, () => [...'abc']);
    const isWhole = (text) => text === code([...text.matchAll(/function (\w)/g)].map(([, name]) => name));
    const change = (step, name) =>
      mapValues(all, (edits, file) => {
        const [at, kind] = edits[step];
        const some = letters[file];
        some.splice(
          at % some.length,
          kind === 0 || some.length < 2 ? 0 : 1,
          ...(kind === 2 && some.length > 1 ? [] : [name]),
        );
        return code(some);
      });
    await app.open(mapValues(letters, code));
    app.writeAll(change(0, 'U'));
    await app.turn(change(1, 'X'));
    await stage(app);
    app.git('commit', '-m', "The chat's");
    const atFirst = app.staged;
    await app.turn(change(2, 'Y'));
    app.writeAll(change(3, 'V'));
    app.commit();
    app.writeAll(change(4, 'W'));
    const beforeLastTurn = app.files;
    await app.turn(change(5, 'Z'));
    const inHead = app.staged;
    // A file that the turn has made as HEAD has it is not listed.
    const undone = mapValues(app.files, (text, file) => (text === inHead[file] ? text : beforeLastTurn[file]));
    await stage(app);
    assert.deepEqual(
      Object.values(app.staged).filter((text) => !isWhole(text)),
      [],
    );
    // Where the commit left a file as it was, the earlier turns' work is still uncommitted.
    const committed = Object.keys(all).filter((file) => inHead[file] !== atFirst[file]);
    assert.deepEqual((await app.undo(committed)).refused, []);
    await stage(app);
    const [files, staged] = [app.files, app.staged];
    for (const file of committed) assert.deepEqual([files[file], staged[file]], [undone[file], inHead[file]], file);
  });
});

describe('Stage leaves out, by name,', () => {
  for (const [what, prepare, reason] of [
    ['a file that has left the index', (app) => app.git('rm', '--cached', 'a'), /does not track/],
    [
      'one that is only meant to be added',
      (app) => (app.git('rm', '--cached', 'a'), app.git('commit', '-m', 'Gone'), app.git('add', '-N', 'a')),
      /does not track/,
    ],
    ['one that git is to overlook', (app) => app.git('update-index', '--assume-unchanged', 'a'), /overlook/],
  ]) {
    folderTest(what, async (app) => {
      await app.open({ a: code('abc') });
      prepare(app);
      await app.turn({ a: code('abcX') });
      const before = String(app.git('ls-files', '--stage'));
      assert.match((await stage(app)).refused[0].reason, reason);
      assert.equal(String(app.git('ls-files', '--stage')), before);
    });
  }
});

describe('a filter that fails', () => {
  folderTest('stops the undo of its own file alone', async (app) => {
    await app.open({ '.gitattributes': ['*.nb filter=test'], 'a.nb': ['old'], b: ['old'] });
    await app.turn({ 'a.nb': ['new'] });
    app.commit();
    for (const [key, value] of Object.entries({ clean: 'false', smudge: 'false', required: 'true' }))
      app.git('config', `filter.test.${key}`, value);
    await app.turn({ b: ['new'] });
    const { done, refused } = await app.undo();
    assert.deepEqual([done, app.files], [['b'], { 'a.nb': 'new\n', b: 'old\n' }]);
    assert.match(refused[0].reason, /Git cannot read its own copy/);
  });
});

describe('an agent that reports parts of lines', () => {
  folderTest('has its edits told from the next that quotes them', async (app) => {
    await app.open({ a: ['line 1', 'line 2', 'line 3'] });
    await app.turn((chat) => {
      for (const [oldText, newText] of [
        ['e 2', 'e A'],
        ['line A\n', 'line A\nB\n'],
      ]) {
        const complete = app.call(chat, { toolKind: 'edit', locations: [{ path: 'a' }] });
        app.write('a', app.profile.read('a').replace(oldText, newText));
        complete({ diffs: [toFileDiff({ path: 'a', oldText, newText }, 'edit')] });
      }
    });
    await app.undoEdits();
    assert.equal(status(app), '');
  });
});

describe('an edit that reports more text than is compared', () => {
  it('has no patch, and says so', () => {
    const oldText = 'line\n'.repeat(1_000_000);
    const diff = toFileDiff({ path: 'a', oldText, newText: `first\n${oldText}` }, 'edit');
    assert.deepEqual(diff, { path: 'a', change: 'modified', added: 0, removed: 0, patch: '', isTooLarge: true });
  });

  folderTest("is still the agent's, and is undone", async (app) => {
    const text = 'line\n'.repeat(1_000_000);
    await app.open({ a: text });
    await app.turn({ a: `first\n${text}` });
    assert.deepEqual(app.pending, { a: 'edit' });
    await app.undo();
    assert.equal(status(app), '');
  });
});

describe('a file that is moved to a name which the chat has once deleted', () => {
  folderTest('is listed, moved back, and settled by a commit', async (app) => {
    await app.open({});
    for (const files of [{ second: ['old'] }, { second: null }, { first: ['one', 'two'] }]) {
      await app.turn(files);
      app.commit();
    }
    await app.turn({ first: null, second: ['one', 'two'] });
    assert.deepEqual(await app.listed(), { 'first → second': 'edit' });
    await app.undo();
    assert.deepEqual(app.files, { first: 'one\ntwo\n' });
    await app.chat.changes.redo();
    app.commit();
    assert.deepEqual(await app.listed(), {});
  });
});

describe('a file that is edited, and in a later turn written anew under another name', () => {
  for (const by of ['an edit', 'a command']) {
    folderTest(`goes back to before the first turn, if ${by} has moved it`, async (app) => {
      const lines = ['one', 'two', 'three', 'four'];
      await app.open({ old: lines });
      await app.turn({ old: [...lines, 'five'] });
      const move = { new: [...lines, 'five', 'six'], old: null };
      await app.turn(by === 'an edit' ? move : (chat) => app.command(chat, () => app.writeAll(move)));
      await app.undo();
      assert.deepEqual([app.files, await app.listed()], [{ old: `${lines.join('\n')}\n` }, {}]);
    });
  }
});

describe('a file that is moved, and in a later turn deleted', () => {
  folderTest('comes back under its first name, and goes again with Redo', async (app) => {
    await app.open({ old: ['one'] });
    await app.turn({ old: null, new: ['one'] });
    await app.turn({ new: null });
    await app.undo();
    assert.deepEqual(app.files, { old: 'one\n' });
    assert.deepEqual([(await app.chat.changes.redo()).refused, app.files], [[], {}]);
  });
});
