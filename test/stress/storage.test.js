const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');
const { Redactor } = require('../../src/base/redactor');
const { saveOutline } = require('../../src/chat/store/outline');
const { readTranscript } = require('../../src/chat/store/transcript-reader');
const { TranscriptWriter } = require('../../src/chat/store/transcript-writer');
const { Timeline } = require('../../src/chat/timeline');
const { ChatState } = require('../../src/model/transcript/chat-state');
const { entrySchema } = require('../../src/model/transcript/entries');
const { initialStatus } = require('../../src/model/status/status');
const { chatTest } = require('../support/headless');
const { isWindows, modeForOthers } = require('../support/platform');
const { SEED } = require('../support/properties');
const { until } = require('../support/until');

const FIXTURE = path.join(__dirname, '../fixtures/format-1');
const plainData = (value) => JSON.parse(JSON.stringify(value));
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const contentsOf = (folder) =>
  fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]);

describe('a stored chat', () => {
  chatTest('comes back whole, starts no agent, and is private', async (app) => {
    await app.run(async (turn) => {
      turn.think('Hm.');
      await turn.todos([{ id: '1', content: '写测试', status: 'in_progress' }]);
      turn.edit('greet.js', 'changed\n');
      turn.say('Line\u2028separator 😀');
    });
    await app.chat.draft.attach(() => ({ id: 'a', kind: 'text', label: 'Note', text: 'attached' }));
    app.chat.draft.write('half a thought');
    const kept = ({ identity, connection, todos, draft, options }) =>
      plainData([identity, connection.sessionId, todos, draft, options, app.entries()]);
    const before = kept(app.status);
    assert.deepEqual(await app.reload(), []);
    assert.deepEqual(kept(app.status), before);
    assert.equal(app.stage.starts.length, 1);
    const modes = ['', ...fs.readdirSync(app.stored())].map((name) => modeForOthers(fs.statSync(app.stored(name))));
    assert.deepEqual([...new Set(modes)], [0]);
  });

  for (const fixture of [FIXTURE, `${FIXTURE}-outline`]) {
    chatTest(`opens as fixed in ${path.basename(fixture)}`, async (app) => {
      fs.cpSync(path.join(fixture, 'chats'), path.join(app.storage, 'chats'), { recursive: true });
      const [{ id }] = await app.history.list();
      const { status, timeline } = await app.chats.load(id);
      const expected = readJson(path.join(fixture, 'expected.json'));
      assert.deepEqual(plainData(timeline.state.range().entries), expected.entries);
      const { identity, connection, conversation, draft, queue, todos, options } = status;
      const fields = { ...identity, ...connection, ...conversation, ...draft, draft: draft.text };
      Object.assign(fields, { todos: todos.agreed, options: options.current });
      fields.queue = queue.paused.map(({ id, text, attachments }) => ({ id, text, attachments }));
      for (const [name, value] of Object.entries(expected.status))
        assert.deepEqual(plainData(fields[name]), value, name);
    });
  }

  chatTest('of format 1 can still have its changes undone and redone', async (app) => {
    const folderHash = createHash('sha256').update(app.folder).digest('hex').slice(0, 32);
    fs.cpSync(path.join(`${FIXTURE}-review`, 'chats'), path.join(app.storage, 'chats'), { recursive: true });
    fs.cpSync(path.join(`${FIXTURE}-review`, 'blobs'), path.join(app.storage, 'snapshots', folderHash, 'blobs'), {
      recursive: true,
    });
    const [{ id }] = await app.history.list();
    app.profile.write('list.txt', 'one\r\nTWO\r\n');
    app.profile.write('other.txt', 'x\n');
    app.chats.activate(await app.chats.load(id)).identity.moveTo(app.folder);
    assert.deepEqual(
      [await app.listed(), app.entries('changes')[0].files],
      [{ 'list.txt': 'edit', 'other.txt': 'unknown' }, 3],
    );
    await app.chat.changes.redo();
    await app.undo(['list.txt']);
    assert.deepEqual([app.profile.read('list.txt'), app.profile.read('new.txt')], ['one\r\ntwo\r\n', 'new\n']);
  });

  chatTest('marks a turn that was cut off, holds its queue, and stores no pending request', async (app) => {
    const prompt = app.start(async (turn) => {
      turn.say('Half');
      await Promise.all([turn.shell('touch never'), turn.plan({ name: 'Plan', plan: 'Steps' })]);
    });
    app.chat.sendDraft('Queued');
    await app.decision(1);
    await app.reload();
    assert.deepEqual(
      app.entries().map(({ text, status }) => status ?? text),
      [prompt, 'Half', 'cancelled', 'cancelled', 'This turn was cut off before it finished.'],
    );
    const { queue, decisions, conversation } = app.status;
    assert.deepEqual(
      [queue.paused.map(({ text }) => text), decisions.pending, conversation.phase],
      [['Queued'], [], 'failed'],
    );
    await app.reload();
    assert.equal(app.entries('notice').length, 1);
    app.stage.script(prompt, (turn) => turn.say('Whole'));
    app.chat.retry();
    await until(() => app.stage.prompts.at(-1) === 'Queued');
    assert.equal(app.texts('answer')[1], 'Whole');
  });

  chatTest('keeps what was half entered in cards, and moves it to the draft when they are cancelled', async (app) => {
    app.start((turn) => {
      const form = { mode: 'form', message: 'Where?', requestedSchema: { properties: { Host: { type: 'string' } } } };
      return Promise.all([turn.plan({ name: 'Plan', plan: 'Steps' }), turn.client('elicitation/create', form)]);
    });
    await app.decision(1);
    const unsent = [
      { id: app.entries('plan')[0].id, rejecting: true, feedback: 'Too big' },
      { id: app.entries('question')[0].id, answers: [{ questionId: 'Host', selectedOptionIds: [], text: 'exam' }] },
    ];
    for (const entered of unsent) app.chat.unsent.keep(entered);
    app.chat.draft.write('Mine');
    const state = app.stored('state.json');
    await app.reload(() => assert.deepEqual(readJson(state).unsent, unsent));
    assert.deepEqual([app.status.draft.text, app.status.unsent.cards], ['Host\n→ exam\n\nToo big\n\nMine', []]);
    app.chat.unsent.keep({ ...unsent[0], feedback: 'Too big, by $&' });
    assert.equal(app.status.draft.text, 'Host\n→ exam\n\nToo big, by $&\n\nMine');
  });

  chatTest('loses only a torn last line, and goes on after it', async (app) => {
    const first = await app.run((turn) => turn.say('One'));
    const file = app.stored('transcript.jsonl');
    await app.reload(() => fs.appendFileSync(file, '{"put":{"id":"x","kind":"answer","te'));
    const second = await app.run((turn) => turn.say('Two'));
    await app.reload();
    assert.deepEqual(app.texts(), [first, 'One', second, 'Two']);
  });

  chatTest('reads a finished call only when it is looked at, and says so if it is damaged', async (app) => {
    await app.run(async (turn) => {
      for (const word of ['first', 'second', 'third']) await turn.shell(`echo ${word}`, { ask: false });
    });
    const file = app.stored('transcript.jsonl');
    await app.reload(() => {
      const stored = fs.readFileSync(file, 'utf8').replace('"output":"second', '\0\0\0');
      const last = stored.split('\n').findLast((line) => line.includes('third'));
      fs.writeFileSync(file, stored + last.slice(0, -1).replaceAll('third', 'torn'));
    });
    const { state } = app.chat.timeline;
    assert.deepEqual(
      state.undeferred().filter(({ status }) => status === 'completed'),
      [],
    );
    assert.deepEqual(
      state.range(1, -1).entries.map(({ output, text }) => output?.trim() ?? text),
      ['first', 'A tool call is missing here, since its line in the stored chat is damaged.', 'third'],
    );
  });

  chatTest('says when it cannot be saved, and catches up', async (app) => {
    app.start(async (turn) => {
      turn.say('Saved, ');
      await turn.gate('full');
      turn.say('then not.');
    });
    await until(() => app.texts('answer')[0] === 'Saved, ');
    await app.chats.flush();
    const file = app.stored('transcript.jsonl');
    fs.renameSync(file, `${file}.aside`);
    fs.mkdirSync(file);
    app.stage.open('full');
    await app.idle();
    assert.match(await until(() => app.status.storage.saveProblem), isWindows ? /^EBADF/ : /^EISDIR/);
    fs.rmdirSync(file);
    fs.renameSync(`${file}.aside`, file);
    await until(() => app.status.storage.saveProblem === null);
    await app.reload();
    assert.deepEqual(app.texts('answer'), ['Saved, then not.']);
  });

  chatTest('of a newer version is listed, refused and left untouched', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const { id } = app.chat;
    const folder = app.stored();
    let before;
    const [problem] = await app.reload(() => {
      const meta = path.join(folder, 'meta.json');
      fs.writeFileSync(meta, JSON.stringify({ ...readJson(meta), format: 4, folder: { new: 'shape' } }));
      before = contentsOf(folder);
    });
    assert.match(problem, /newer version/);
    assert.equal((await app.history.list())[0].id, id);
    await assert.rejects(app.history.rename(id, 'x'), /newer version/);
    await assert.rejects(app.history.delete(id), /newer version/);
    assert.deepEqual(contentsOf(folder), before);
  });

  chatTest('has one writer, whom another window can replace', async (app) => {
    const first = app.start((turn) => (turn.say('One'), turn.gate('never')));
    await until(() => app.texts('answer')[0] === 'One');
    await app.chats.flush();
    const [oldWindow, oldChat] = [app.chats, app.chat];
    app.chats = app.newWindow();
    await app.chats.restore();
    assert.deepEqual([app.status.storage.elsewhere, app.texts()], [true, [first, 'One']]);
    await assert.rejects(app.history.rename(oldChat.id, 'x'), /another window/);

    await app.chats.takeOver(oldChat.id);
    oldChat.timeline.notice({ level: 'info', text: 'Too late' });
    await until(() => oldChat.status.storage.elsewhere && !oldChat.link.running);
    const second = await app.run((turn) => turn.say('Two'));
    await app.chats.dispose();
    app.chats = oldWindow;
    await app.chats.flush();
    assert.equal(fs.existsSync(app.stored('lock')), false);
    await app.chats.takeOver(oldChat.id);
    assert.deepEqual(app.texts(), [first, 'One', 'This turn was cut off before it finished.', second, 'Two']);
  });

  chatTest('passes to a window that opened it just before the old one closed', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    await app.chats.flush();
    const oldWindow = app.chats;
    app.chats = app.newWindow();
    await app.chats.restore();
    assert.equal(app.status.storage.elsewhere, true);
    await oldWindow.dispose();
    await until(() => !app.status.storage.elsewhere);
  });

  chatTest('is kept for its session when its transcript is unreadable', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const file = app.stored('transcript.jsonl');
    await app.reload(() => fs.writeFileSync(file, Buffer.alloc(99)));
    await app.reload();
    await app.chat.connect();
    assert.deepEqual(app.texts('answer'), ['Hello']);
  });

  chatTest('is not locked by a window that died', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const lock = app.stored('lock');
    const claim = { token: 'dead', host: os.hostname(), pid: spawnSync('true').pid };
    await app.reload(() => fs.writeFileSync(lock, JSON.stringify(claim)));
    assert.equal(app.status.storage.elsewhere, false);
  });

  chatTest('leaves nothing behind if it is blank', async (app) => {
    app.chat.draft.write('x');
    await app.chats.flush();
    assert.equal((await app.history.list()).length, 1);
    app.chat.draft.write('');
    await app.reload();
    assert.deepEqual(fs.readdirSync(path.join(app.storage, 'chats')), []);
  });

  chatTest('holds no credential', async (app) => {
    const key = (app.credentials.apiKey = 'key_0123456789abcdef');
    await app.run((turn) => (turn.say(process.env.CURSOR_API_KEY), turn.shell('echo $CURSOR_API_KEY', { ask: false })));
    app.chat.draft.write(key);
    await app.chats.flush();
    const everything = JSON.stringify([contentsOf(app.stored()), await app.history.markdown(app.chat.id)]);
    assert.deepEqual([everything.includes(key), everything.includes('[redacted]')], [false, true]);
  });

  chatTest('opens, or says what is wrong, whatever JSON is anywhere in its files', async (app) => {
    await app.run(async (turn) => {
      turn.say('Hello');
      turn.edit('greet.js', 'new');
      await turn.todos([{ id: 1, content: 'Sweep', status: 'pending' }]);
    });
    const { id } = app.chat;
    await app.chats.close(app.chat);
    await saveOutline(app.stored('', id), 0);
    const files = fs.readdirSync(app.stored('', id)).map((name) => app.stored(name, id));
    const damaged = (line, nth, junk) => JSON.stringify(JSON.parse(line), (_, value) => (nth-- === 0 ? junk : value));
    const property = fc.asyncProperty(
      fc.constantFrom(...files),
      fc.nat(30),
      fc.jsonValue(),
      async (file, nth, junk) => {
        const whole = fs.readFileSync(file, 'utf8');
        fs.writeFileSync(
          file,
          whole.replace(/^[^\t\n]+/gm, (line) => damaged(line, nth, junk)),
        );
        try {
          const { state, place } = await app.store.open(id, false);
          for (const entry of state.range().entries) entrySchema.parse(entry);
          await place.lock.release();
        } catch (error) {
          assert.match(error.message, /newer version/);
        }
        fs.writeFileSync(file, whole);
      },
    );
    await fc.assert(property, { ...SEED, numRuns: 150 });
  });

  chatTest('folds to the live state, however its writes fall and fail', async (app) => {
    const step = fc.record({
      act: fc.constantFrom('put', 'append', 'append', 'call', 'call', 'nest', 'write', 'write', 'fail', 'outline'),
      id: fc.constantFrom('a', 'b', 'c'),
      text: fc.oneof(fc.string({ unit: 'grapheme', maxLength: 5 }), fc.constant(',"done":"a"}')),
      status: fc.constantFrom('running', 'completed'),
    });
    let run = 0;
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
      const folder = path.join(app.profile.root, `run-${run++}`);
      const file = path.join(folder, 'transcript.jsonl');
      fs.mkdirSync(folder);
      fs.writeFileSync(file, '');
      const { timeline } = Timeline.open(new ChatState(initialStatus('', null)), new Redactor().mask);
      const writers = {};
      const writer = new TranscriptWriter(file, timeline.state);
      timeline.onEvent((event) => writer.note(event));
      for (const { act, id, text, status } of steps) {
        const call = { id: `call-${id}`, kind: 'tool', toolKind: '', title: text, status, diffs: [], locations: [] };
        if (act === 'call') timeline.put(call);
        if (act === 'nest' && timeline.original(call.id)) timeline.put({ ...call, id: `in-${id}`, parentId: call.id });
        if (act === 'put' && writers[id]) timeline.put({ id, kind: 'answer', text });
        else if (act === 'put') (writers[id] = timeline.startText({ id, kind: 'answer' })).write(`.${text}`);
        if (act === 'append') writers[id]?.write(text);
        if (act === 'write') await writer.write();
        if (act === 'outline') await saveOutline(folder, 1);
        if (act !== 'fail') continue;
        fs.renameSync(folder, `${folder}.away`);
        await writer.write().catch(() => fs.appendFileSync(`${folder}.away/transcript.jsonl`, '{"append":"a'));
        fs.renameSync(`${folder}.away`, folder);
      }
      await writer.write();
      const folded = new ChatState(timeline.status);
      await readTranscript(folded, folder);
      assert.deepEqual(folded.range(), timeline.state.range());
    });
    await fc.assert(property, SEED);
  });
});

describe('a long stored chat', () => {
  /** Over a megabyte of calls, so that closing it leaves an outline. */
  async function makeLong(app) {
    await app.run((turn) => {
      turn.say('Before 之前');
      for (let call = 0; call < 60; call++) {
        const rawOutput = { exitCode: 0, stdout: `${call} ${'é'.repeat(10_000)}` };
        const fields = { toolCallId: `${call}`, kind: 'execute', title: 'Run', status: 'completed', rawOutput };
        turn.server.update({ sessionUpdate: 'tool_call', ...fields });
      }
      turn.say('After');
    });
    const files = { transcript: app.stored('transcript.jsonl'), outline: app.stored('outline.json') };
    return { ...files, before: plainData(app.entries()) };
  }

  chatTest('opens from its outline and what was written after it', async (app) => {
    const { transcript, outline, before } = await makeLong(app);
    await app.reload();
    const saved = fs.readFileSync(outline, 'utf8');
    const prompt = await app.run((turn) => turn.say('Later'));
    // Were the start of the transcript read, the first answer would be lost.
    const blot = (text) => text.replace('"text":"Before', '"text"?"Before');
    await app.reload(() => fs.writeFileSync(transcript, blot(fs.readFileSync(transcript, 'utf8'))));
    assert.deepEqual(plainData(app.entries().slice(0, before.length)), before);
    assert.deepEqual(app.texts().slice(-2), [prompt, 'Later']);
    assert.equal(fs.readFileSync(outline, 'utf8'), saved);
    assert.equal(modeForOthers(fs.statSync(outline)), 0);
  });

  chatTest('ignores an outline that is damaged or does not fit the transcript', async (app) => {
    const { transcript, outline, before } = await makeLong(app);
    const change = (file, edit) => fs.writeFileSync(file, edit(fs.readFileSync(file, 'utf8')));
    for (const spoil of [
      () => change(outline, (text) => text.slice(0, -9)),
      () => change(outline, (text) => text.replace(/"edition":\d+/, '"edition":0').replace('Before', 'Stale')),
      () => change(transcript, (text) => `\n\n${text}`),
      () => change(transcript, (text) => text.replaceAll('\n', '\r\n')),
    ]) {
      await app.reload(spoil);
      assert.deepEqual(plainData(app.entries()), before);
    }
    await app.reload(() => change(transcript, (text) => text.slice(0, text.indexOf('"output":"30 '))));
    assert.deepEqual(plainData(app.entries()), before.slice(0, 32));
  });

  chatTest('says which calls it could not read, and has them when opened again', async (app) => {
    const { transcript, before } = await makeLong(app);
    await app.reload();
    fs.renameSync(transcript, `${transcript}.away`);
    assert.match(app.entries()[2].text, /^This tool call could not be read\. Open the chat again to retry\. ENOENT/);
    fs.renameSync(`${transcript}.away`, transcript);
    await app.reload();
    assert.deepEqual(plainData(app.entries()), before);
  });
});

describe('continuing a stored chat', () => {
  for (const replay of ['all', 'part', 'none']) {
    chatTest(`shows its history once if the agent replays ${replay}`, async (app) => {
      const first = await app.run((turn) => (turn.read('greet.js'), turn.say('One')));
      app.stage.behave({ replay });
      await app.reload();
      const second = await app.run((turn) => turn.say('Two'));
      assert.deepEqual(
        app.entries().map(({ text, title }) => text ?? title),
        [first, 'Read greet.js', 'One', second, 'Two'],
      );
      assert.equal(app.stage.received('session/load').length, 1);
    });
  }

  chatTest('keeps its id and date through a failed load', async (app) => {
    await app.run((turn) => turn.say('One'));
    await app.reload();
    const before = readJson(app.stored('meta.json'));
    app.stage.behave({ replay: 'fails' });
    await app.run((turn) => turn.say('Two'));
    assert.match(app.status.conversation.blocker.reason, /Session ".*" not found/);
    await app.reload();
    assert.deepEqual(readJson(app.stored('meta.json')), before);
    app.stage.behave({});
    app.chat.retry();
    await app.idle();
    assert.deepEqual([app.texts('answer'), app.status.connection.sessionId], [['One', 'Two'], before.sessionId]);
  });

  chatTest('can go on in a new session that is given the transcript', async (app) => {
    await app.run((turn) => turn.say('The password is swordfish.'));
    app.stage.behave({ replay: 'fails' });
    await app.reload();
    const prompt = await app.run((turn) => turn.fail(-32603, 'Try again'));
    app.chat.turns.continueInNewSession();
    await app.idle();
    app.stage.script(prompt, (turn) => turn.say(/swordfish/.test(turn.prompt[1].text) ? 'I remember.' : 'I forgot.'));
    app.chat.retry();
    await app.idle();
    assert.equal(app.texts('answer').at(-1), 'I remember.');
  });

  chatTest('returns to its mode, model and parameters, or says that the model is gone', async (app) => {
    const chosen = () => app.status.options.current.map(({ value }) => value);
    await app.chat.connect();
    for (const [id, value] of Object.entries({ mode: 'ask', model: 'scripted-large', effort: 'low' }))
      await app.chat.setOption(id, value);
    await app.run((turn) => turn.say('Done.'));
    await app.reload();
    await app.run((turn) => turn.say(Object.values(turn.server.options.values).join()));
    assert.equal(app.texts('answer').at(-1), 'ask,low,scripted-large');
    app.stage.behave({ retiredModel: 'scripted-large' });
    await app.reload();
    await app.run((turn) => turn.say('Done.'));
    assert.deepEqual(chosen(), ['ask', 'default']);
    assert.deepEqual(app.texts('notice').slice(1), [
      'Scripted Large is no longer offered, so this chat now uses Auto.',
    ]);
  });

  chatTest('starts no agent in a folder that the window does not have', async (app) => {
    await app.run((turn) => turn.say('Done.'));
    app.folder = app.profile.home;
    await app.reload();
    await app.run((turn) => turn.say('Done.'));
    assert.deepEqual([app.status.conversation.blocker.kind, app.stage.starts.length], ['folderNotOpen', 1]);
  });
});
