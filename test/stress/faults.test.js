const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { PassThrough } = require('node:stream');
const fc = require('fast-check');
const { Connection } = require('../../src/acp/connection');
const { cursorDialect } = require('../../src/agent/cursor/dialect');
const { Session } = require('../../src/agent/session/session');
const { Redactor } = require('../../src/base/redactor');
const { Todos } = require('../../src/chat/conversation/todos');
const { Timeline } = require('../../src/chat/timeline');
const { ChatState } = require('../../src/model/transcript/chat-state');
const { entrySchema } = require('../../src/model/transcript/entries');
const { pageMessageSchema } = require('../../src/model/page/messages');
const { initialStatus } = require('../../src/model/status/status');
const { treeOf } = require('../support/files');
const { chatTest } = require('../support/headless');
const { NO_TREE_KILL, notUnderWine } = require('../support/platform');
const { cutAt, cuts, SEED } = require('../support/properties');
const { until } = require('../support/until');

describe('an agent that misbehaves', () => {
  const works = async (app) => {
    await app.run((turn) => turn.say('Fine'));
    assert.equal(app.entries().at(-1).text, 'Fine');
  };

  chatTest('is not restarted in a loop when it keeps crashing', async (app) => {
    for (let count = 0; count < 3; count++) app.start((turn) => turn.crash(1, ''));
    await app.idle();
    assert.deepEqual(
      [app.stage.starts.length, app.status.queue.next.length, app.status.queue.paused.length],
      [1, 0, 2],
    );
  });

  chatTest('has its stderr shown when it never answers initialize', async (app) => {
    app.stage.behave({ silentOn: 'initialize', stderr: 'waiting for a lock' });
    app.services.answerTimeoutMs = 2000;
    await app.run(() => {});
    assert.equal(app.entries('notice')[0].detail, 'waiting for a lock');
  });

  notUnderWine(NO_TREE_KILL, chatTest)(
    'can be stopped and restarted when it no longer reads its input',
    async (app) => {
      app.patience.stopMs = 50;
      await app.run(() => void (process.stdin.pause(), setInterval(() => {}, 1000)));
      app.chat.sendDraft('x'.repeat(2 ** 21));
      await until(() => app.status.conversation.phase === 'running');
      app.chat.stop();
      await until(() => app.status.conversation.stall === 'ignoresStop');
      await app.chat.restart();
      await works(app);
    },
  );

  chatTest('does not fill the log with a flood on stderr', async (app) => {
    await app.run(() => new Promise((resolve) => process.stderr.write('noise\n'.repeat(5_000_000), () => resolve())));
    await works(app);
    assert.ok(app.logged.some((line) => line.endsWith('(flood; some is left out)')));
    assert.ok(app.logged.join().length < 5_000_000);
  });

  chatTest('may answer twice, use null ids and update calls that it never announced', async (app) => {
    await app.run(() => {
      const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
      const update = {
        sessionUpdate: 'tool_call_update',
        toolCallId: 'unheard of',
        title: 'Late',
        status: 'completed',
      };
      send({ id: 0, result: { protocolVersion: 9 } });
      send({ id: null, error: { code: -32700, message: 'Parse error' } });
      send({ id: null, method: 'session/update', params: { update } });
      send({ id: {}, method: 'session/update', params: 7 });
      send({ id: 2, result: { stopReason: 7 } });
    });
    assert.deepEqual([app.entries('tool')[0].title, app.entries('notice')], ['Late', []]);
    await works(app);
  });

  chatTest('has an output of 10 MB stored whole', async (app) => {
    await app.run((turn) => turn.shell('yes 123456789 | head -c 10000000', { ask: false }).then(() => {}));
    await app.reload();
    assert.equal(app.entries('tool')[0].output.length, 9_999_999);
  });

  chatTest('leaks no key into what is stored or exported', async (app) => {
    app.credentials = { apiKey: 'key-0123456789abcdef' };
    await app.run(async (turn) => {
      const key = process.env.CURSOR_API_KEY;
      turn.say(key);
      process.stderr.write(`Coloured ${key.slice(0, 7)}\x1b[31m${key.slice(7)}\x1b[0m\n`);
      turn.update({ sessionUpdate: 'session_info_update', title: key });
      await turn.todos([{ id: 1, content: key, status: 'pending' }]);
      turn.tool('other', key, { rawInput: { env: [key], headers: { Authorization: key } } }).complete();
      await (
        await turn.terminal({ command: `printf ${key.slice(0, 9)}; printf ${key.slice(9, 14)}""${key.slice(14)}` })
      ).ask('wait_for_exit');
    });
    await until(() => app.logged.includes('stderr: Coloured [redacted]'));
    await app.chats.flush();
    const everything = JSON.stringify([treeOf(app.stored()), await app.history.markdown(app.chat.id), app.status]);
    assert.deepEqual([everything.includes('key-0123456789abcdef'), everything.includes('[redacted]')], [false, true]);
  });
});

describe('the history of many chats', () => {
  notUnderWine('it has no named pipes among its files', chatTest)(
    'is listed without reading a transcript',
    async (app) => {
      await app.run(() => {});
      const transcript = app.stored('transcript.jsonl');
      await app.chats.close(app.chat);
      // Reading this would never end.
      fs.rmSync(transcript);
      execFileSync('mkfifo', [transcript]);
      assert.equal((await app.history.list()).length, 1);
    },
  );
});

/** A session at the end of a pipe, whose user refuses everything. */
function listen() {
  const { timeline, slices } = Timeline.open(new ChatState(initialStatus('Agent', null)), new Redactor().mask);
  const nothing = async () => undefined;
  const asker = { permission: nothing, plan: nothing, question: nothing, awaitedEntries: [] };
  const todos = new Todos(slices.todos, timeline);
  const owner = { transcript: timeline, asker, todos, onUsage() {}, onOptions() {} };
  const session = new Session(owner, cursorDialect, { folder: '/' });
  const [input, output] = [new PassThrough(), new PassThrough()];
  const log = { info() {}, trace() {}, warn() {} };
  const connection = new Connection(
    input,
    output,
    { handlerFor: (name) => session.handlerFor(name), onActivity() {} },
    log,
  );
  session.startTurn();
  const finish = async () => {
    await new Promise((resolve) => input.on('end', resolve).end());
    await connection.close();
    session.endTurn('unknown');
    return timeline.state.range().entries;
  };
  return { input, output, finish };
}

const lineOf = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const chunkLine = (text, sessionUpdate = 'agent_message_chunk') =>
  lineOf({ method: 'session/update', params: { update: { sessionUpdate, content: { type: 'text', text } } } });

describe('the wire', () => {
  it('gives the same transcript wherever the bytes are cut', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', '上', '😀', '\u2028', '\n', '"') });
    const lines = fc.array(fc.tuple(text, fc.constantFrom('agent_message_chunk', 'agent_thought_chunk')));
    const transcriptOf = async (pieces) => {
      const { input, finish } = listen();
      for (const piece of pieces) input.write(piece);
      return (await finish()).map(({ kind, text }) => [kind, text]);
    };
    const property = fc.asyncProperty(lines, cuts, async (chunks, positions) => {
      const bytes = Buffer.from(chunks.map((chunk) => chunkLine(...chunk)).join(''));
      assert.deepEqual(await transcriptOf(cutAt(bytes, positions)), await transcriptOf([bytes]));
    });
    await fc.assert(property, SEED);
  });

  it('holds a flood back, and loses none of it', async () => {
    const { input, finish } = listen();
    const piece = chunkLine('x'.repeat(1000)).repeat(64);
    let pauses = 0;
    input.on('pause', () => pauses++);
    for (let count = 0; count < 100; count++) input.write(piece);
    assert.equal((await finish())[0].text.length, 6_400_000);
    assert.ok(pauses >= 10);
  });

  it('takes any JSON in any field without an internal error, and stores only valid entries', async () => {
    const junk = fc.jsonValue({ maxDepth: 2 });
    const orJunk = (fields) => fc.oneof({ weight: 4, arbitrary: fc.record(fields, { requiredKeys: [] }) }, junk);
    const some = (...values) => fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...values) }, junk);
    const item = orJunk({
      type: some('diff', 'content', 'terminal'),
      id: junk,
      path: some('a'),
      newText: junk,
      content: junk,
      status: junk,
      prompt: some('?'),
      optionId: some('a'),
    });
    const items = fc.array(item, { maxLength: 2 });
    const call = {
      toolCallId: some('a', 'b'),
      kind: some('edit', 'execute'),
      status: some('completed'),
      title: junk,
      rawInput: junk,
      rawOutput: junk,
      content: items,
      locations: items,
    };
    const kinds = [
      'tool_call',
      'tool_call_update',
      'plan',
      'agent_message_chunk',
      'config_option_update',
      'usage_update',
    ];
    const params = orJunk({
      ...call,
      update: orJunk({ ...call, sessionUpdate: some(...kinds), entries: items, configOptions: items }),
      toolCall: orJunk(call),
      options: items,
      todos: items,
      questions: items,
      message: some('?'),
      requestedSchema: orJunk({ properties: fc.dictionary(fc.string(), item) }),
    });
    const cursor = ['create_plan', 'ask_question', 'update_todos', 'task', 'generate_image'].map(
      (name) => `cursor/${name}`,
    );
    const method = fc.constantFrom(
      'session/update',
      'session/update',
      'session/request_permission',
      'elicitation/create',
      ...cursor,
    );
    const property = fc.asyncProperty(
      fc.array(fc.record({ method, params }), { minLength: 1 }),
      junk,
      async (messages, noise) => {
        const { input, output, finish } = listen();
        let answers = '';
        output.on('data', (chunk) => (answers += chunk));
        const lines = messages.flatMap((message, id) => [{ id, result: noise }, message, { id, ...message }]);
        input.write(`${JSON.stringify(noise)}\n${lines.map(lineOf).join('')}`);
        await until(() => answers.split('\n').length > messages.length);
        for (const entry of await finish()) entrySchema.parse(entry);
        assert.doesNotMatch(answers, /"code":-32603/);
        assert.equal(pageMessageSchema.safeParse(noise).success, false);
      },
    );
    await fc.assert(property, { ...SEED, numRuns: 150 });
  });
});

describe('a listener that throws', () => {
  notUnderWine('esbuild does not run there')(
    'stops neither the sender nor other listeners, and its error is still raised',
    () => {
      const program = `
      const emitter = new (require('./src/base/emitter').Emitter)();
      process.on('uncaughtException', (error) => console.log(error.message));
      emitter.on(() => { throw new Error('raised'); });
      emitter.on(console.log);
      emitter.fire('heard');
      console.log('sent');`;
      const output = execFileSync(process.execPath, ['--require', './test/support/bundle', '--eval', program], {
        encoding: 'utf8',
      });
      assert.equal(output, 'heard\nsent\nraised\n');
    },
  );
});
