// What agents are known to send, and what the chat must make of it.
const assert = require('node:assert/strict');
const MarkdownIt = require('markdown-it');
const { abridge } = require('../../src/model/page/abridge');
const { toMarkdown } = require('../../src/model/text/markdown-export');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const said = (text) => [{ type: 'content', content: { type: 'text', text } }];

/** Each item is a command and its updates, the last of which ends it. */
async function cardsOf(app, calls, kind = 'execute') {
  await app.run(
    (turn, given) => {
      for (const [command, ...updates] of given.calls) {
        const call = turn.tool(given.kind, 'Call', { rawInput: { command } });
        updates.slice(0, -1).forEach(call.update);
        call.complete(updates.at(-1));
      }
    },
    { calls, kind },
  );
  return app.entries('tool').slice(-calls.length);
}

describe('a command', () => {
  chatTest('that was aborted is stopped, and one whose reader had enough is done', async (app) => {
    const opencode = 'so far\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>';
    const cards = await cardsOf(app, [
      ['a', { rawOutput: { stdout: 'so far', exitCode: 0, aborted: true } }],
      ['b', { rawOutput: { stdout: '', interrupted: true } }],
      ['c', { rawOutput: { output: opencode, metadata: { exit: null } } }],
      ['d', { content: said('Command cancelled by user.'), rawOutput: {} }],
      ['e', { rawOutput: { exitCode: 130, stdout: '' } }],
      ['git log | head', { status: 'failed', rawOutput: { exitCode: 141, stdout: 'commit' } }],
      ['./a || ./b', { rawOutput: { exitCode: 141, stdout: '' } }],
      ['cat log', { rawOutput: { exitCode: 0, stdout: 'Command cancelled by user.' } }],
    ]);
    assert.deepEqual(
      cards.map(({ status }) => status),
      [...Array(5).fill('stopped'), 'completed', 'failed', 'completed'],
    );
    assert.equal(cards[5].exitCode, 141);
  });

  chatTest('shows its output without the wrapping that an agent gave it, and keeps its own', async (app) => {
    const own = ['```js\na\n```', '{"output":"a","exit_code":1}'];
    const cards = await cardsOf(app, [
      ['a', { content: said('```console\nok\n```\n'), rawOutput: {} }],
      ['b', { content: said('````\n```\nok\n````'), rawOutput: {} }],
      ['c', { rawOutput: '{"output":"no\\n","metadata":{"exit_code":2}}' }],
      ['d', { rawOutput: { aggregated_output: 'ok', exit_code: 0 } }],
      ['e', { rawOutput: [{ type: 'text', text: 'ok' }] }],
      ['f', { content: said('{"stdout":"ok","stderr":"","exitCode":0}'), rawOutput: {} }],
      ['g', { content: said('{"output":"dist"}'), rawOutput: {} }],
      ...own.map((stdout) => ['cat', { content: said(stdout), rawOutput: { stdout, exitCode: 0 } }]),
    ]);
    assert.deepEqual(
      cards.map(({ output }) => output),
      ['ok', '```\nok', 'no', 'ok', 'ok', 'ok', '{"output":"dist"}', ...own],
    );
    assert.deepEqual([cards[2].status, cards[2].exitCode, cards.at(-1).status], ['failed', 2, 'completed']);
  });

  chatTest('shows its end, in colour and without old progress, and keeps all of it', async (app) => {
    app.credentials = { apiKey: 'key-0123456789' };
    const lines = Array.from({ length: 1000 }, (_, index) => `line ${index}\n`).join('');
    const progress = '10%\r50%\x1b[2K\x1b[1G100%\nlayer 1\n\x1b[1A\x1b[2Klayer 2\n';
    const [long, secret] = await cardsOf(app, [
      ['test', { rawOutput: { exitCode: 1, stdout: `${lines}${progress}\x1b]0;title\x07\x1b[31mnot equal\x1b[0m` } }],
      ['grep', { rawOutput: { exitCode: 0, stdout: '\x1b[31mkey\x1b[0m-0123456789' } }],
    ]);
    const shown = abridge(long);
    assert.ok(shown.output.endsWith('line 999\n100%\nlayer 2\n\x1b[31mnot equal\x1b[0m') && shown.cut);
    assert.equal(long.output, `${lines}10%\r50%\r100%\nlayer 1\nlayer 2\nnot equal`);
    assert.equal(abridge(secret).output, '[redacted]');
    assert.doesNotMatch(JSON.stringify(secret), /0123456789/);
  });
});

describe('a list of content', () => {
  chatTest('replaces passing output, and not a result or the record of an edit', async (app) => {
    const diff = [{ type: 'diff', path: app.profile.file('a'), oldText: 'a\n', newText: 'b\n' }];
    const cards = await cardsOf(
      app,
      [
        ['a', { content: said('Working…') }, { content: [] }],
        ['b', { content: said('Working…') }, { content: [], rawOutput: 'result' }],
        ['c', { status: 'completed', rawOutput: 'result' }, { content: [] }],
        ['d', { content: said('Working…') }, { content: diff }],
        ['e', { status: 'completed', content: diff }, { content: [] }],
        ['f', { content: diff }, { content: [] }, {}],
        ['g', { content: diff }, { status: 'failed', content: [] }],
      ],
      'other',
    );
    assert.deepEqual(
      cards.map(({ output = '', diffs }) => `${output} ${diffs.length}`),
      [' 0', 'result 0', 'result 0', ' 1', ' 1', ' 1', ' 0'],
    );
  });

  chatTest('gives its pictures from their data, and says what else came', async (app) => {
    await app.run((turn, data) => {
      const send = (content) => turn.update({ sessionUpdate: 'agent_message_chunk', content });
      const image = { type: 'image', mimeType: 'image/png', data };
      turn.say('Before');
      send(image);
      turn.say('After');
      send({ type: 'audio', mimeType: 'audio/wav', data: 'AAAA' });
      send({ type: 'image', mimeType: 'image/png', data: '', uri: 'https://example.test/a.png' });
      const call = turn.tool('other', 'Screenshot', { content: [{ type: 'content', content: image }] });
      call.complete({ content: [{ type: 'content', content: image }] });
    }, PIXEL);
    const [, before, picture, after, audio, remote, call, shot, ...rest] = app.entries();
    assert.deepEqual([before.text, picture.sent?.base64, after.text], ['Before', PIXEL, 'After']);
    assert.deepEqual(audio.sent, { type: 'audio', mimeType: 'audio/wav', bytes: 3, base64: undefined });
    assert.deepEqual([remote.sent.base64, remote.description], [undefined, 'https://example.test/a.png']);
    assert.deepEqual([shot.parentId, shot.sent.base64, rest], [call.id, PIXEL, []]);
    assert.doesNotMatch(JSON.stringify(abridge(picture)), /iVBOR/);
    await app.reload();
    assert.equal(app.entries('image')[0].sent.base64, PIXEL);
  });
});

describe('a permission request', () => {
  chatTest('shows the change that is only in its arguments', async (app) => {
    app.profile.write('a', 'one\ntwo\nthree\n');
    const [path, fresh] = ['a', 'new'].map((name) => app.profile.file(name));
    const inputs = [
      [{ file_path: path, content: 'one\n2\nthree\n' }, /^@@ -1,3 .*\n one\n-two\n\+2\n three$/],
      [{ filePath: 'a', oldString: 'two', newString: '$&' }, /\n one\n-two\n\+\$&\n three$/],
      [{ path, edits: [{ old_string: 'absent', new_string: '2' }] }, /\n-absent\n.*\+2/s],
      [{ path: fresh, file_text: 'new\n' }, /\n\+new$/],
      [{ path, operations: ['swap lines'] }, /swap lines/],
    ];
    app.start(
      async (turn, given) => {
        for (const [index, rawInput] of given.entries()) {
          const { toolCallId } = turn.tool('edit', 'Edit', index % 2 ? { rawInput } : {});
          await turn.permission({ toolCallId, rawInput: index % 2 ? undefined : rawInput });
        }
      },
      inputs.map(([input]) => input),
    );
    for (const [, expected] of inputs) {
      const { subject } = await app.decision();
      assert.match(subject.diffs[0]?.patch ?? subject.input ?? '', expected);
      await app.choose('reject-once');
    }
    await app.idle();
  });

  chatTest('that is withdrawn, or overtaken, leaves what then happened', async (app) => {
    app.start(async (turn) => {
      const ask = (command) => {
        const call = turn.tool('execute', 'Terminal', { rawInput: { command } });
        return { ...call, answer: turn.permission({ toolCallId: call.toolCallId }) };
      };
      for (const result of [{ rawOutput: { stdout: 'ran' } }, { rawOutput: { exitCode: 2 } }, {}, undefined]) {
        const call = ask('withdrawn');
        turn.withdraw();
        await call.answer;
        if (result) call.complete(result);
      }
      const overtaken = ask('overtaken');
      overtaken.complete({ rawOutput: { exitCode: 0 } });
      await overtaken.answer;
      const defiant = ask('defiant');
      await defiant.answer;
      defiant.complete({ rawOutput: { exitCode: 0 } });
    });
    await until(() => app.status.decisions.pending[0]?.subject.command === 'defiant');
    await app.choose('reject-once');
    await app.idle();
    assert.deepEqual(
      app.entries('tool').map(({ status }) => status),
      ['completed', 'failed', 'unknown', 'cancelled', 'completed', 'completed'],
    );
  });
});

describe('a turn', () => {
  chatTest('with nothing to show says so and can be retried, and each ends with its time and model', async (app) => {
    const prompt = await app.run((turn) => turn.chunk('\n'));
    assert.deepEqual([app.texts('notice'), app.status.conversation.phase], [['The agent gave no answer.'], 'failed']);
    app.stage.script(prompt, (turn) => turn.gate('go').then(() => turn.say('Now')));
    app.chat.retry();
    await until(() => app.status.clock.startedAt);
    app.stage.open('go');
    await app.idle();
    const { ms, model, promptId } = app.entries('end').at(-1);
    assert.deepEqual([app.texts('answer'), model, promptId], [['Now'], 'Auto', app.entries('user')[0].id]);
    assert.ok(ms > 0 && app.status.clock.startedAt === null);
  });

  chatTest('that fails gives the reason, wherever the error has it', async (app) => {
    for (const [code, message, data, detail] of [
      [-32603, 'Internal error', { error: 'Model is overloaded' }, 'Model is overloaded'],
      [-32603, 'Internal error', { error: { message: 'Too long', type: 'invalid' } }, 'Too long'],
      [-32603, 'Internal error', { error: { status: 503 } }, '{"status":503}'],
      [-32000, 'You exceeded your current quota', undefined, 'You exceeded your current quota'],
      [-32000, 'Authentication required', { message: 'Check your billing details' }, 'Check your billing details'],
      [-32000, 'Out of credits', { details: 'Request 7' }, 'Out of credits\nRequest 7'],
    ]) {
      await app.run((turn, error) => turn.fail(...error), [code, message, data]);
      assert.deepEqual([app.status.conversation.phase, app.entries('notice').at(-1).detail], ['failed', detail]);
    }
  });

  chatTest('is read although terminal codes surround its lines', async (app) => {
    await app.run(() => {
      for (const [index, codes] of ['\x1b[?25h\x1b[2K\r', '\x1b]0;{title}\x07', '\x1b]9;4;0\x1b\\\x1b(B'].entries()) {
        const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: `${index}\x9b1m` } };
        console.log(
          `${codes}${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { update } })}${codes}`,
        );
      }
    });
    assert.deepEqual(app.texts('answer'), ['0\x9b1m1\x9b1m2\x9b1m']);
  });

  chatTest('leaves a subagent running in the background, and its agent with it', async (app) => {
    app.idleMs = 1;
    await app.run((turn) => {
      const { toolCallId, complete } = turn.tool('other', 'Task', { rawInput: { _toolName: 'task', prompt: 'Go' } });
      const about = { subagentSessionId: 'child', _meta: { cursor: { toolCallId } } };
      const inChild = (fields) => turn.server.update({ toolCallId: 'read', ...fields }, 'child');
      turn.update({ sessionUpdate: 'subagent_spawned', ...about });
      complete({ rawOutput: { isBackground: true } });
      inChild({ sessionUpdate: 'tool_call', kind: 'search', title: 'Find' });
      void turn.gate('done').then(() => {
        inChild({ sessionUpdate: 'tool_call_update', status: 'completed' });
        turn.server.update({ sessionUpdate: 'subagent_state_update', state: 'completed', ...about });
      });
    });
    const statuses = () => app.entries('tool').map(({ status }) => status);
    assert.deepEqual(statuses(), ['running', 'running']);
    await app.run((turn) => turn.say('Meanwhile'));
    assert.deepEqual([statuses(), app.stage.starts.length], [['running', 'running'], 1]);
    app.stage.open('done');
    await until(() => !app.chat.link.running);
    assert.deepEqual(statuses(), ['completed', 'completed']);
  });
});

describe('replayed history', () => {
  for (const [title, behaviour] of [
    ['is shown once although it follows the reply', { repliesFirst: true, replayPauseMs: 20 }],
    ['may take longer than the timeout while it keeps coming', { replayPauseMs: 250 }],
  ])
    chatTest(title, async (app) => {
      await app.run((turn) => turn.say('The first answer, in chunks'));
      app.stage.behave(behaviour);
      await app.chat.link.stop();
      await app.chat.link.started();
      app.services.answerTimeoutMs = 1000;
      await app.run((turn) => turn.say('Second'));
      assert.deepEqual([app.texts('answer'), app.texts('notice')], [['The first answer, in chunks', 'Second'], []]);
    });
});

describe('a missing file', () => {
  chatTest('is an error that names it so, but empty for the agent that cannot read errors', async (app) => {
    for (const name of ['qwen-code', 'gemini-cli']) {
      app.stage.behave({ agentInfo: { name, version: '1' } });
      await app.chat.link.stop();
      await app.run(
        async (turn, path) => void (await turn.client('fs/read_text_file', { path })),
        app.profile.file('no'),
      );
    }
    const [error, empty] = app.stage.results('fs/read_text_file');
    assert.deepEqual([error.code, empty], [-32002, { content: '' }]);
    assert.match(error.message, /^Resource not found.*ENOENT/);
  });
});

describe('an export', () => {
  it('keeps each part out of a fence that the one before left open', () => {
    for (const text of [
      '```js\nopen',
      '~~~~\n~~~',
      '````\n```\na\n```',
      '- a\n  ```\n  b',
      '<!-- a',
      'a\n```\nb\n```',
    ]) {
      const entries = [
        { kind: 'user', text, attachments: [] },
        ...['answer', 'thought'].map((kind) => ({ kind, text })),
        { kind: 'plan', name: 'Plan', text },
        { kind: 'tool', title: `a\n${text}`, status: 'completed', diffs: [], output: text },
        { kind: 'user', text: 'Last', attachments: [] },
      ];
      const html = new MarkdownIt({ html: true }).render(toMarkdown(entries));
      assert.deepEqual(html.match(/(?<=<h\d>)\w+/g), ['You', 'Agent', 'Plan', 'You', 'Agent'], text);
    }
  });
});
