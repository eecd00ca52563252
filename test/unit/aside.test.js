const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { setTimeout: delay } = require('node:timers/promises');
const { findingsIn } = require('../../src/model/text/findings');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');
const { commitProject } = require('../support/worktrees');

const NEVER = new AbortController().signal;
const textsSent = (app) =>
  app.stage
    .received('session/prompt')
    .at(-1)
    .prompt.map((block) => block.text ?? block.resource?.text ?? block.uri)
    .join('\n');

describe('Edit Selection', () => {
  const LINES = 'one\ntwo\nthree\nfour\n';

  /** Asks for a change of the second line. */
  function edit(app, script, chat = app.features.inEditor.beginEdit(app.profile.file('a 文.txt'))) {
    const path = app.profile.file('a 文.txt');
    const text = `Shout ${app.stage.prompts.length}`;
    const line = app.profile.read('a 文.txt').split('\n')[1];
    const excerpt = { id: 'lines', kind: 'text', label: 'a 文.txt:2', text: line, path, line: 2 };
    app.stage.script(text, script);
    return { chat, result: app.features.inEditor.edit(chat, { text, path, excerpt, first: 2, last: 2 }) };
  }

  chatTest('works in a chat of its own, which stays out of the list until its change is reviewed', async (app) => {
    app.profile.write('a 文.txt', LINES);
    const problem = (line, message) => ({
      path: app.profile.file('a 文.txt'),
      line,
      column: 1,
      level: 'error',
      message,
    });
    app.problems = [problem(2, 'Too quiet'), problem(4, 'Far away')];
    const current = app.chat;
    current.draft.write('Half a thought');
    const begun = app.features.inEditor.beginEdit(app.profile.file('a 文.txt'));
    await until(() => app.stage.received('session/new').length === 1);
    const { chat, result } = edit(app, (turn) => turn.edit('a 文.txt', (text) => text.replace('two', 'TWO')), begun);
    assert.deepEqual(await result, { outcome: 'done', said: '', hasEdited: true, elsewhere: [] });
    assert.match(textsSent(app), /two[^]*Too quiet/);
    assert.doesNotMatch(textsSent(app), /Far away/);
    assert.deepEqual([app.chats.listed, app.chat.timeline.state.rows], [[current], []]);

    await edit(app, (turn) => turn.edit('a 文.txt', (text) => text.replace('TWO', 'TWO!')), chat).result;
    await app.reload();
    const aside = app.chats.get(chat.id);
    assert.deepEqual([app.chats.listed.length, [...aside.changes.pending.keys()]], [1, ['a 文.txt']]);
    await aside.changes.undo([{ path: 'a 文.txt' }]);
    assert.equal(app.profile.read('a 文.txt'), LINES);
    await until(() => !app.chats.get(chat.id));

    app.chats.activate(await app.chats.load(chat.id));
    assert.equal(app.chats.listed.length, 2);
  });

  chatTest('tells of an edit elsewhere, an answer without an edit, a failure and a stop', async (app) => {
    app.profile.write('a 文.txt', LINES);
    const strayed = await edit(app, (turn) => {
      turn.edit('a 文.txt', (text) => text.replace('two', 'TWO').replace('four', 'FOUR'));
      turn.edit('b.txt', 'new\n');
    }).result;
    assert.deepEqual(strayed.elsewhere, ['a 文.txt:4', 'b.txt']);
    const answered = edit(app, (turn) => turn.say('It is loud already.'));
    assert.deepEqual(await answered.result, {
      outcome: 'done',
      said: 'It is loud already.',
      hasEdited: false,
      elsewhere: [],
    });
    assert.equal(app.chats.get(answered.chat.id), undefined);
    assert.match((await edit(app, (turn) => turn.crash(3, '')).result).said, /code 3/);
    const asking = edit(app, (turn) => turn.shell('rm -r x'));
    await until(() => asking.chat.status.decisions.pending.length);
    asking.chat.stop();
    assert.equal((await asking.result).outcome, 'stopped');
  });
});

describe('Review Changes', () => {
  const CODE = 'function a() {\n  return limit + 64;\n}\nfunction b() {\n  return 1;\n}\n';
  const finding = (rest) => ({ severity: 'low', path: 'a.js', line: 1, title: 'Title', body: 'Body', ...rest });
  const answerOf = (...findings) => `Looked.\n\n\`\`\`json\n${JSON.stringify({ findings })}\n\`\`\``;

  async function prepare(app) {
    commitProject(app, { 'a.js': 'function a() {\n}\n' });
    app.profile.write('mine.txt', 'By hand\n');
    app.stage.script('Raise', (turn, text) => turn.edit('a.js', text), CODE);
    app.chat.sendDraft('Raise the limit to 50');
    await app.idle();
  }
  function review(app, script, argument, request = {}, stop = NEVER) {
    app.stage.script('Review the attached', script, argument);
    return app.features.inEditor.review(app.chat, { scope: 'chat', agentName: 'Cursor', ...request }, stop);
  }
  const says = (turn, text) => turn.say(text);

  chatTest(
    "is given the request and the chat's own diff, in Ask mode, and puts the default model back",
    async (app) => {
      await prepare(app);
      const script = (turn) => turn.say(JSON.stringify({ findings: [], seen: turn.server.options.values }));
      const { summary, reviewerId } = await review(app, script, undefined, { model: 'scripted-large' });
      assert.equal(summary, 'Cursor (Scripted Large) found no problems.');
      const { mode, model } = JSON.parse(
        (await app.chats.load(reviewerId)).timeline.state.range().entries.find(({ kind }) => kind === 'answer').text,
      ).seen;
      assert.deepEqual(
        { mode, model, saved: app.stage.read('model') },
        { mode: 'ask', model: 'scripted-large', saved: 'default' },
      );
      assert.match(textsSent(app), /Raise the limit to 50/);
      assert.doesNotMatch(textsSent(app), /mine\.txt/);
      assert.deepEqual(app.chats.listed, [app.chat]);

      const input = await app.chat.changes.uncommittedDiff();
      execFileSync('git', ['apply', '--cached'], { cwd: app.folder, env: app.profile.env, input });
      assert.equal(String(app.git('show', ':a.js')), CODE);
    },
  );

  chatTest('places findings by their quotation, sends the chosen ones, and forgets no dismissal', async (app) => {
    await prepare(app);
    const answer = answerOf(
      finding({ quote: 'return 1;', line: 40, title: 'Always one' }),
      finding({ quote: '+  return limit + 64;', path: 'b/a.js', severity: 'HIGH', title: 'Not 50' }),
      finding({ quote: 'function b() {', title: 'Unused', severity: 'medium' }),
      finding({ quote: '}', line: 30, title: 'Which brace' }),
      finding({ quote: 'invented()', title: 'Invented' }),
      finding({ quote: 'root', path: '../../outside', title: 'Outside' }),
      'Just words',
    );
    await review(app, says, answer);
    const threads = () => app.status.comments.threads;
    assert.deepEqual(
      threads().map(({ line, text }) => `${line} ${text.split('\n')[0]}`),
      ['2 Not 50', '4 Unused', '5 Always one'],
    );
    for (const words of ['Which brace', 'Invented', 'Outside', 'Just words'])
      assert.match(app.entries('notice').at(-1).detail, new RegExp(words));
    assert.equal(app.stage.prompts.length, 2);

    const [worst, unused, least] = threads();
    for (const { id } of [least, worst]) app.features.review.comment(app.chat, { type: 'edit', id });
    app.features.review.comment(app.chat, { type: 'dismiss', id: unused.id });
    app.stage.script('Please address', says, 'Fixed.');
    await app.click('sendComments');
    await app.idle();
    assert.match(app.stage.prompts.at(-1), /^[^]*1\. a\.js:2[^]*Not 50[^]*2\. a\.js:5[^]*Always one\n\nBody$/);

    await app.reload(() => app.profile.write('a.js', `// Above\n${CODE}`));
    const again = await review(app, says, answerOf(finding({ quote: 'function b() {', title: 'Never called' })));
    assert.match(again.summary, /found nothing new/);
    assert.match(textsSent(app), /Unused/);
    assert.deepEqual(
      threads().map(({ state }) => state),
      ['sent', 'sent'],
    );
  });

  chatTest('keeps a finding dismissed in a file that is renamed, before or after, and in no other', async (app) => {
    await prepare(app);
    const threads = () => app.status.comments.threads;
    const reviewOf = (...paths) =>
      review(app, says, answerOf(...paths.map((path) => finding({ path, quote: 'function b() {', title: 'Unused' }))));
    const rename = (...names) => {
      const [from, to] = names.map((name) => app.profile.file(name));
      fs.renameSync(from, to);
      return app.features.review.noteUserEvent({ type: 'renamed', moves: [{ from, to }] });
    };
    await reviewOf('a.js');
    await rename('a.js', 'b.js');
    app.features.review.comment(app.chat, { type: 'dismiss', id: threads()[0].id });
    await rename('b.js', '新 名.js');
    app.profile.write('copy.js', CODE);
    await reviewOf('新 名.js', 'copy.js');
    assert.deepEqual(
      threads().map(({ path }) => path),
      [app.profile.file('copy.js')],
    );
  });

  chatTest(
    'asks whatever the rules say, lists what the reviewer changes, and takes no prose for a pass',
    async (app) => {
      await prepare(app);
      await app.chat.decisions.setLevel('read', true);
      app.stage.behave({ retiredMode: 'ask' });
      const reviewing = review(
        app,
        async (turn) => {
          await turn.shell('ls');
          turn.edit('greet.js', 'Gone\n');
          turn.say('Looks good to me!');
        },
        undefined,
        { scope: 'uncommitted' },
      );
      const reviewer = await until(() => app.chats.all.find(({ status }) => status.decisions.pending.length));
      assert.equal(reviewer.status.decisions.pending[0].offer, undefined);
      reviewer.decisions.answerPermission(reviewer.status.decisions.pending[0].id, 'allow-once');
      assert.equal((await reviewing).isRead, false);
      assert.match(textsSent(app), /mine\.txt/);
      const said = app.entries('notice').map(({ text, detail }) => `${text} ${detail}`);
      assert.match(
        said.join('\n'),
        /no read-only mode.*\nThe reviewer changed .* greet\.js\n.*no pass\. Looks good to me!/,
      );
      assert.deepEqual(
        [app.chats.listed.includes(reviewer), [...reviewer.changes.pending.keys()]],
        [true, ['greet.js']],
      );
    },
  );

  chatTest('has the default model back while it works, and so also if its chat is closed', async (app) => {
    await prepare(app);
    const reviewing = review(app, (turn) => turn.shell('ls'), undefined, { model: 'scripted-large' });
    const reviewer = await until(() => app.chats.all.find(({ status }) => status.decisions.pending.length));
    await until(() => app.stage.read('model') === 'default');
    await app.chats.close(reviewer);
    assert.deepEqual([await reviewing, app.stage.read('model'), app.texts('notice')], [undefined, 'default', []]);
  });

  chatTest('leaves no request waiting, to be sent later in an editing mode and under the rules', async (app) => {
    await prepare(app);
    app.stage.behave({ signedOut: true });
    const { isRead, reviewerId } = await review(app, says, answerOf());
    assert.deepEqual([isRead, app.chats.get(reviewerId)?.status.conversation], [false, undefined]);
  });

  chatTest('ends on Stop, though the agent does not start or does not listen', async (app) => {
    await prepare(app);
    for (const [silentOn, method] of [
      ['session/new', 'session/new'],
      ['session/cancel', 'session/prompt'],
    ]) {
      app.stage.behave({ silentOn });
      const [stop, before] = [new AbortController(), app.stage.received(method).length];
      const reviewing = review(app, () => new Promise(() => {}), undefined, {}, stop.signal);
      await until(() => app.stage.received(method).length > before);
      stop.abort();
      assert.equal(await Promise.race([reviewing, delay(10_000, 'It hangs', { ref: false })]), undefined);
      assert.deepEqual(
        app.chats.all.map(({ id }) => id),
        [app.chat.id],
      );
    }
  });

  chatTest('shows what a reviewer said beside an empty list', async (app) => {
    await prepare(app);
    await review(app, says, `I could open no file.\n${answerOf()}`);
    assert.match(app.entries('notice').at(-1).detail, /I could open no file/);
  });

  it('takes no empty list for a pass that follows findings, or is only spoken of', () => {
    for (const answer of [`${answerOf(finding())}\n${answerOf()}`, 'It is broken, so I cannot say {"findings": []}.'])
      assert.equal(findingsIn(answer), undefined, answer);
  });

  it('keeps what a finding says under other names', () => {
    const [{ body }] = findingsIn(answerOf({ title: 'Title', file: 'a.js', description: 'It overflows' }));
    assert.match(body, /a\.js[^]*It overflows/);
  });

  it('reads no list that is cut off or is not the last', () => {
    const cut = '```json\n{"findings": [{"title": "Hal';
    for (const answer of ['', 'LGTM', '{"ok": true}', cut, `${answerOf()}\n\n${cut}`, `${answerOf()}\n${cut}\n\`\`\``])
      assert.equal(findingsIn(answer), undefined, answer);
    assert.equal(findingsIn(answerOf(finding({ body: 'Use\n```js\nx\n```' })))[0].body, 'Use\n```js\nx\n```');
  });
});
