// The four laws of docs/internals/architecture.md. Each case is a file, so that one chat and one repository serve hundreds.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { chatTest } = require('../support/headless');
const { cases, fork, history, hunksByGit, mapValues, mergedByGit, text } = require('../support/repeating-texts');
const { folderTest } = require('../support/shared-folder');
const { commitProject, enterWorktree, writeIn } = require('../support/worktrees');

const nth = (all, index) => mapValues(all, (texts) => texts.at(index));
const stage = (app) => app.chat.changes.stage(['edit', 'command']);

describe('law 1: if nobody else touched a file', () => {
  const rewritten = fc.tuple(text, text).filter(([before, after]) => before !== after);
  const asSaved = fc.constantFrom(
    (one) => one,
    (one) => one,
    (one) => one.replaceAll('\n', '\r\n'),
    (one) => `\ufeff${one}`,
    (one) => `${one}last`,
  );
  const saved = (arbitrary) => fc.tuple(arbitrary, asSaved).map(([texts, save]) => texts.map(save));

  async function assertExact(app, all, author) {
    assert.deepEqual(
      await app.listed(),
      mapValues(all, () => author),
    );
    assert.deepEqual((await app.undo()).refused, []);
    assert.deepEqual(app.files, nth(all, 0));
    assert.deepEqual((await app.chat.changes.redo()).refused, []);
    assert.deepEqual(app.files, nth(all, -1));
    assert.deepEqual((await stage(app)).refused, []);
    assert.deepEqual(app.staged, nth(all, -1));
  }

  folderTest('Undo gives the bytes from before an edit, and Redo and Stage those from after', async (app) => {
    const all = cases(saved(fc.oneof(rewritten, history(2))), 300);
    all.known = ['x\nlog\nx\nend\nbegin\n\nend\n', 'begin\nbegin\nx\nend\n'];
    await app.open(nth(all, 0));
    await app.turn(nth(all, 1));
    await assertExact(app, all, 'edit');
  });

  folderTest('the same holds for several edits in one turn and in the next', async (app) => {
    const all = cases(saved(history(4)), 150);
    await app.open(nth(all, 0));
    await app.turn((chat) => {
      for (const [name, texts] of Object.entries(all)) for (const one of texts.slice(1, 3)) app.edit(chat, name, one);
    });
    await stage(app);
    await app.turn(nth(all, 3));
    await assertExact(app, all, 'edit');
  });

  folderTest('the same holds after some hunks of two turns have been undone', async (app) => {
    const all = cases(history(3), 60);
    await app.open(nth(all, 0));
    for (const index of [1, 2]) await app.turn(nth(all, index));
    for (const [index, name] of Object.keys(all).entries()) {
      for (const pick of [index, index + 1]) {
        const hunks = await app.chat.changes.hunksOf(name);
        if (hunks.length > 0)
          assert.deepEqual((await app.chat.changes.undoHunk(name, hunks[pick % hunks.length].id)).refused, []);
      }
    }
    assert.deepEqual([(await app.undo()).refused, app.files], [[], nth(all, 0)]);
  });

  folderTest("a command's hunks are git's, and undoing them one by one gives the bytes from before", async (app) => {
    const all = cases(history(2), 40);
    await app.open(nth(all, 0));
    await app.turn((chat) => app.command(chat, () => app.writeAll(nth(all, 1))));
    await assertExact(app, all, 'command');
    for (const [name, [before, after]] of Object.entries(all)) {
      const hunks = await app.chat.changes.hunksOf(name);
      assert.deepEqual(
        hunks.map(({ live, removedLines }) => ({
          start: live.start,
          added: live.end - live.start,
          removed: removedLines,
        })),
        hunksByGit(before, after),
      );
      for (const { id } of hunks) await app.chat.changes.undoHunk(name, id);
    }
    assert.deepEqual(app.files, nth(all, 0));
    assert.deepEqual((await stage(app)).refused, []);
    assert.deepEqual(app.staged, nth(all, 0));
  });
});

describe('law 2: what a commit holds', () => {
  async function assertUndoGives(app, texts) {
    await app.listed();
    assert.deepEqual((await app.undo()).refused, []);
    assert.deepEqual(app.files, texts);
    assert.deepEqual(await app.listed(), {});
  }

  folderTest('is not listed, and a later turn is undone to it', async (app) => {
    const all = cases(history(3), 250);
    await app.open(nth(all, 0));
    await app.turn(nth(all, 1));
    app.commit();
    assert.deepEqual(await app.listed(), {});
    await app.turn(nth(all, 2));
    await assertUndoGives(app, nth(all, 1));
  });

  folderTest('is not listed, although the user edited it before committing', async (app) => {
    const all = cases(history(4), 150);
    await app.open(nth(all, 0));
    await app.turn(nth(all, 1));
    app.writeAll(nth(all, 2));
    app.commit();
    assert.deepEqual(await app.listed(), {});
    await app.turn(nth(all, 3));
    await assertUndoGives(app, nth(all, 2));
  });

  for (const isSeen of [true, false]) {
    for (const when of ['at once', 'later']) {
      folderTest(
        `stays when it is staged in mid-turn, ${isSeen ? 'seen' : 'unseen'}, and committed ${when}`,
        async (app) => {
          const all = cases(history(3), 100);
          await app.open(nth(all, 0));
          await app.turn(async (chat) => {
            const edit = (index) => Object.entries(all).forEach(([name, texts]) => app.edit(chat, name, texts[index]));
            edit(1);
            if (isSeen) await app.attributors.of(app.folder).scan();
            app.git('add', '.');
            if (when === 'at once') app.git('commit', '-m', 'Half');
            edit(2);
          });
          if (when === 'later') app.git('commit', '-m', 'Half');
          await assertUndoGives(app, nth(all, 1));
        },
      );
    }
  }

  folderTest('work that a stash took away returns with it, also after a turn in between', async (app) => {
    const all = cases(fork, 150);
    await app.open(nth(all, 0));
    await app.turn(nth(all, 1));
    app.git('stash');
    assert.deepEqual(await app.listed(), {});
    await app.turn(nth(all, 2));
    await assertUndoGives(app, nth(all, 0));
    app.git('stash', 'pop');
    await assertUndoGives(app, nth(all, 0));
  });
});

describe('law 3: with several authors', () => {
  const BORDER = 'the only line of its kind\n';
  /** The user works on one side of a line and the chat on the other, so there is one right answer. */
  const apart = fc.tuple(history(3), history(3), fc.boolean()).map(([user, chat, isUserFirst]) => {
    return (users, chats) => (isUserFirst ? [user[users], chat[chats]] : [chat[chats], user[users]]).join(BORDER);
  });

  folderTest("Undo leaves exactly the user's lines, and Stage takes exactly the chat's", async (app) => {
    const all = cases(apart, 200);
    const after = (users, chats) => mapValues(all, (textAfter) => textAfter(users, chats));
    await app.open(after(0, 0));
    app.writeAll(after(1, 0));
    await app.turn(after(1, 1));
    assert.deepEqual([(await stage(app)).refused, app.staged], [[], after(0, 1)]);
    app.writeAll(after(2, 1));
    await app.turn(after(2, 2));
    assert.deepEqual([(await stage(app)).refused, app.staged], [[], after(0, 2)]);
    assert.deepEqual([(await app.undo()).refused, app.files], [[], after(2, 0)]);
    assert.deepEqual([(await app.chat.changes.redo()).refused, app.files], [[], after(2, 2)]);
    app.git('commit', '-m', "The chat's");
    assert.deepEqual(await app.listed(), {});
  });

  folderTest('the same holds when both wrote between two looks at the file', async (app) => {
    const all = cases(apart, 200);
    const after = (users, chats) => mapValues(all, (textAfter) => textAfter(users, chats));
    await app.open(after(0, 0));
    await app.turn((chat) => {
      Object.entries(all).forEach(([name, textAfter], index) => {
        if (index % 2) app.write(name, textAfter(1, 0));
        app.edit(chat, name, textAfter(index % 2, 1));
        app.write(name, textAfter(1, 1));
      });
    });
    assert.deepEqual([(await app.undo()).refused, app.files], [[], after(1, 0)]);
  });

  const LANGUAGES = {
    braces: (name, body) => `function ${name}() {\n  log();\n  return ${body};\n}\n`,
    ends: (name, body) => `def ${name}\n  log\n  ${body}\nend\n`,
  };
  const EDITS = {
    changes: (functions, at, who) =>
      functions.with(
        at,
        functions[at].map(([name]) => [name, who]),
      ),
    deletes: (functions, at) => functions.with(at, []),
    'adds before': (functions, at, who) => functions.with(at, [[who, 1], ...functions[at]]),
    'adds after': (functions, at, who) => functions.with(at, [...functions[at], [who, 1]]),
  };
  const neighbours = Object.entries(LANGUAGES).flatMap(([language, print]) =>
    Object.keys(EDITS).flatMap((user) =>
      Object.keys(EDITS).flatMap((chat) =>
        ['01', '10', '12', '21', '23', '32'].map((places) => {
          const start = [...'abcd'].map((name) => [[name, 0]]);
          const by = (who, does, at) => (functions) => EDITS[does](functions, Number(at), who);
          const [byUser, byChat] = [by('user', user, places[0]), by('chat', chat, places[1])];
          const printed = (functions) =>
            functions
              .flat()
              .map((one) => print(...one))
              .join('\n');
          const texts = mapValues(
            { start, user: byUser(start), chat: byChat(start), both: byChat(byUser(start)) },
            printed,
          );
          return [`${language}, user ${user} ${places[0]}, chat ${chat} ${places[1]}`, texts];
        }),
      ),
    ),
  );
  const version = (which) => Object.fromEntries(neighbours.map(([name, texts]) => [name, texts[which]]));
  /** Nothing says on which side of a function that the user has deleted a new one belongs. */
  const inAnyOrder = (files) =>
    mapValues(files, (code, name) =>
      /deletes.*adds|adds.*deletes/.test(name) ? code.slice(0, -1).split('\n\n').sort() : code,
    );

  for (const first of ['user', 'chat']) {
    folderTest(`neighbouring functions stay whole when the ${first} was first, and few are refused`, async (app) => {
      await app.open(version('start'));
      if (first === 'user') app.writeAll(version('user'));
      await app.turn(version(first === 'user' ? 'both' : 'chat'));
      app.writeAll(version('both'));
      const assertGives = ({ refused }, files, wanted, ifRefused) => {
        const left = Object.fromEntries(refused.map(({ path }) => [path, ifRefused[path]]));
        assert.deepEqual(inAnyOrder(files), inAnyOrder({ ...wanted, ...left }));
        assert.ok(refused.length <= neighbours.length / 5, `${refused.length} of ${neighbours.length} are refused`);
      };
      assertGives(await stage(app), app.staged, version('chat'), version('start'));
      assertGives(await app.undo(), app.files, version('user'), version('both'));
    });
  }
});

describe('law 4: a worktree conflicts wherever git merge-file does', () => {
  const all = cases(fork, 80);
  all.known = ['a\nb\nc\n', 'a\nmine\nc\n', 'a\nc\n'];
  const conflictsOf = (merged) => Object.keys(merged).filter((name) => merged[name] === undefined);

  chatTest('in Apply', async (app) => {
    commitProject(app, nth(all, 0));
    const there = await enterWorktree(app);
    there.write(nth(all, 2));
    writeIn(app.folder, nth(all, 1));
    const merged = mapValues(all, (texts) => mergedByGit(...texts));
    const { left } = await there.apply({ paths: Object.keys(all), way: 'skip' });
    assert.deepEqual(left.map(({ path }) => path).sort(), conflictsOf(merged).sort());
    assert.deepEqual(
      mapValues(all, (_, name) => app.profile.read(name)),
      mapValues(all, ([, ours], name) => merged[name] ?? ours),
    );
  });

  chatTest('in Create Branch', async (app) => {
    commitProject(app, nth(all, 1));
    writeIn(app.folder, nth(all, 0));
    const there = await enterWorktree(app);
    there.write(nth(all, 2));
    const merged = mapValues(all, (texts) => mergedByGit(...texts));
    const branch = (own) => app.core.worktrees.createBranch(there.worktree, { name: 'work', message: 'Work', own });
    await assert.rejects(branch([]), ({ message }) => message.endsWith(`: ${conflictsOf(merged).sort().join(', ')}`));
    await branch(conflictsOf(merged));
    assert.deepEqual(
      mapValues(all, (_, name) => String(app.git('show', `work:${name}`))),
      mapValues(all, ([, , theirs], name) => merged[name] ?? theirs),
    );
  });
});
