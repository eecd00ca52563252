const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { answerQuestion } = require('../../src/chat/requests/questions');
const { withEndingsOf } = require('../../src/base/diff/line-endings');
const { chatTest } = require('../support/headless');
const { NO_LINKS, NO_POSIX_SHELL, NO_TREE_KILL, notUnderWine } = require('../support/platform');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

const ask = async (turn, requests) => {
  for (const [method, params] of requests) await turn.client(method, params);
};

describe('file requests', () => {
  chatTest('read lines, create files, and name what is wrong', async (app) => {
    app.profile.write('a', '1\r\n2\r\n3\r\n4');
    const read = (name, rest) => ['fs/read_text_file', { path: app.profile.file(name), ...rest }];
    await app.run(ask, [
      read('a', { line: 2, limit: 2 }),
      read('a', { line: 4 }),
      read('missing'),
      ['fs/read_text_file', { path: 'a' }],
      ['fs/write_text_file', { path: app.profile.file('b'), content: 'new' }],
    ]);
    assert.deepEqual(
      app.stage.results('fs/read_text_file').map(({ content, code }) => content ?? code),
      ['2\r\n3\r\n', '4', -32002, -32602],
    );
    assert.deepEqual([app.profile.read('b'), app.entries('tool')], ['new', []]);
  });

  notUnderWine(NO_LINKS, chatTest)('need consent outside the folder, also through a link', async (app) => {
    const secret = path.join(app.profile.home, 'secret');
    fs.writeFileSync(secret, 'outside');
    fs.symlinkSync(app.profile.home, app.profile.file('link'));
    const linked = `${app.folder}/missing/../link/secret`;
    const read = ['fs/read_text_file', { path: linked }];
    app.start(ask, [read, read, ['fs/write_text_file', { path: linked, content: 'changed' }]]);
    assert.equal((await app.decision()).subject.title, `Read ${secret}`);
    await app.choose('allow');
    assert.match((await app.decision()).subject.diffs[0].patch, /-outside\n.*\+changed/s);
    await app.choose('reject');
    await app.idle();
    assert.deepEqual(app.stage.results('fs/read_text_file'), [{ content: 'outside' }, { content: 'outside' }]);
    assert.match(app.stage.results('fs/write_text_file')[0].message, /did not allow/);
    assert.deepEqual(
      [fs.readFileSync(secret, 'utf8'), app.entries('tool').map(({ status }) => status)],
      ['outside', ['completed', 'rejected']],
    );
  });

  it("keep a file's line endings", () => {
    for (const [oldText, newText, written] of [
      ['a\r\nb\r\n', 'a\nx\nb', 'a\r\nx\r\nb'],
      ['a\nb\n', 'a\r\nx\r\n', 'a\nx\n'],
      ['a\r\nb\nc\r\nd', 'a\nx\nb\nc\nd', 'a\r\nx\r\nb\nc\r\nd'],
      ['', 'a\r\n', 'a\r\n'],
    ])
      assert.equal(withEndingsOf(oldText, newText), written);
  });
});

describe('a terminal', () => {
  const card = (app) => app.entries('tool')[0];

  notUnderWine(NO_POSIX_SHELL, chatTest)(
    'shows live output, limits bytes between characters, and outlives its release in the card',
    async (app) => {
      app.credentials = { apiKey: 'key-0123456789' };
      app.start(async (turn) => {
        const command =
          'echo "$WORD$CURSOR_API_KEY"; until [ -e go ]; do sleep 0.02; done; printf 上下左右 >&2; exit 3';
        const { ask, complete } = await turn.terminal({
          command,
          env: [{ name: 'WORD', value: 'early' }],
          outputByteLimit: 8,
        });
        for (const method of ['wait_for_exit', 'output', 'release', 'output']) await ask(method);
        complete();
      });
      await until(() => card(app)?.output === 'early\n' && card(app).status === 'running');
      app.profile.write('go', '');
      await app.idle();
      const [output, afterRelease] = app.stage.results('terminal/output');
      assert.deepEqual(output, { output: '左右', truncated: true, exitStatus: { exitCode: 3, signal: null } });
      assert.deepEqual([afterRelease.code, card(app).output, card(app).status], [-32002, 'early\n上下左右', 'failed']);
    },
  );

  notUnderWine(NO_POSIX_SHELL, chatTest)(
    'takes arguments as they are, can be killed, and reports a missing program',
    async (app) => {
      await app.run(async (turn) => {
        for (const [command, ...args] of [
          ['echo', '$HOME;', '*'],
          ['no-such-program', 'x'],
          ['sleep', '600'],
        ]) {
          const { ask } = await turn.terminal({ command, args });
          await ask(command === 'sleep' ? 'kill' : 'wait_for_exit');
          await ask('output');
        }
      });
      const [echo, missing, killed] = app.stage.results('terminal/output');
      assert.deepEqual(
        [echo.output, missing.exitStatus.exitCode, killed.exitStatus.signal],
        ['$HOME; *\n', 127, 'SIGTERM'],
      );
    },
  );

  chatTest('does not start after Stop, and neither does a write', async (app) => {
    app.stage.behave({ ignoresCancel: true });
    app.start(async (turn, file) => {
      await turn.gate('go');
      await turn.client('terminal/create', { command: 'touch late' });
      await turn.client('fs/write_text_file', { path: file, content: '' });
    }, app.profile.file('late'));
    await until(() => app.stage.prompts.length);
    app.chat.stop();
    app.stage.open('go');
    await app.idle();
    const codes = ['terminal/create', 'fs/write_text_file'].map((method) => app.stage.results(method)[0].code);
    assert.deepEqual([codes, app.profile.has('late')], [[-32800, -32800], false]);
  });

  const ends = {
    Stop: (app) => app.chat.stop(),
    'a crash': (app) => app.stage.open('crash'),
    'closing the chat': (app) => app.chats.close(app.chat),
  };
  for (const [cause, end] of Object.entries(ends)) {
    notUnderWine(NO_TREE_KILL, chatTest)(`leaves no process after ${cause}`, async (app) => {
      app.start(async (turn) => {
        await turn.terminal({ command: 'sleep 600 & echo $!; wait' });
        await turn.gate('crash').then(() => turn.crash(1, ''));
      });
      const pid = await until(() => Number(card(app).output));
      await end(app);
      await until(() => !isRunning(pid));
    });
  }
});

describe('a form', () => {
  const properties = {
    name: { type: 'string', minLength: 2 },
    age: { type: 'integer', minimum: 0, default: 30 },
    day: { type: 'string', format: 'date' },
    sure: { type: 'boolean', default: false },
    tags: { type: 'array', items: { enum: ['a', 'b'] }, maxItems: 1 },
    unknown: { type: 'colour' },
  };
  const form = (required) => [
    'elicitation/create',
    { mode: 'form', message: 'Who?', requestedSchema: { properties, required } },
  ];
  const typed = (questionId, text) => ({ questionId, selectedOptionIds: [], text });

  chatTest('is sent typed, and only when it is valid', async (app) => {
    app.start(ask, [form(['name'])]);
    const { id } = await app.decision();
    const { answers } = app.entries('question')[0];
    const name = typed('name', '张三');
    for (const wrong of [
      [],
      [typed('name', 'x')],
      [name, typed('age', '1.5')],
      [name, typed('age', '-1')],
      [name, typed('day', '2030-02-30')],
      [name, { questionId: 'tags', selectedOptionIds: ['a', 'b'] }],
    ]) {
      answerQuestion(app.chat, id, wrong);
      assert.equal(app.status.decisions.pending.length, 1);
    }
    answerQuestion(app.chat, id, [...answers, name, { questionId: 'tags', selectedOptionIds: ['b'] }]);
    await app.idle();
    const content = { name: '张三', age: 30, sure: false, tags: ['b'] };
    assert.deepEqual(app.stage.results('elicitation/create'), [{ action: 'accept', content }]);
  });

  chatTest('can be declined or cancelled, and is refused if it cannot be shown', async (app) => {
    const url = ['elicitation/create', { mode: 'url', message: '', url: 'https://example.test', elicitationId: '1' }];
    app.start(ask, [form([]), form([]), form(['unknown']), url]);
    answerQuestion(app.chat, (await app.decision()).id);
    app.chat.decisions.cancel((await app.decision()).id);
    await app.idle();
    assert.deepEqual(
      app.stage.results('elicitation/create').map(({ action, code }) => action ?? code),
      ['decline', 'cancel', -32602, -32602],
    );
  });
});

describe('a request that the agent takes back', () => {
  chatTest('is answered once and leaves the chat, while another stays', async (app) => {
    app.start(async (turn) => {
      const both = Promise.all(
        ['kept', 'withdrawn'].map((toolCallId) =>
          turn.client('session/request_permission', {
            toolCall: { toolCallId, title: toolCallId },
            options: [{ optionId: 'a', name: 'A', kind: 'allow_once' }],
          }),
        ),
      );
      await turn.gate('go');
      turn.withdraw();
      await both;
    });
    await app.decision(1);
    app.stage.open('go');
    assert.equal((await app.stage.answer('session/request_permission')).outcome, 'cancelled');
    assert.deepEqual(
      app.status.decisions.pending.map(({ subject }) => subject.title),
      ['kept'],
    );
    await app.choose('a');
    await app.idle();
  });
});

describe('another agent', () => {
  const useOther = (app, behaviour) => {
    app.settings = { defaultAgent: 'Other', agents: { Other: { command: 'cursor-agent', args: ['acp'] } } };
    app.stage.behave({ otherVendor: true, ...behaviour });
  };

  chatTest('has its session closed, resumed and deleted if it offers that', async (app) => {
    useOther(app, { offers: ['resume', 'close', 'delete'] });
    await app.run((turn) => turn.say('One'));
    await app.reload();
    await app.run((turn) => turn.say('Two'));
    const { sessionId } = app.status.connection;
    await app.history.delete(app.chat.id);
    assert.deepEqual(
      app.stage.journal.filter(({ params }) => params?.sessionId === sessionId).map(({ method }) => method.slice(8)),
      ['prompt', 'close', 'resume', 'prompt', 'close', 'delete'],
    );
    assert.equal(
      app.stage.starts.some(({ pid }) => isRunning(pid)),
      false,
    );
  });

  chatTest('signs in by its own command in a terminal, and out', async (app) => {
    useOther(app, { signedOut: true });
    const prompt = await app.run(() => {});
    let ran;
    await app.chat.signIn.inTerminal(async (command) => ((ran = command), app.stage.signIn(), 0), 'tui');
    await app.idle();
    assert.deepEqual([ran.args, ran.env.SCRIPTED_MARK, app.stage.prompts], [['acp', 'login'], 'tui', [prompt]]);
    await app.chat.link.signOut();
    assert.deepEqual([app.stage.received('authenticate'), app.stage.received('logout')], [[], [{}]]);
  });

  chatTest("gets its own secrets only, and none of Cursor's quirks or rules", async (app) => {
    useOther(app);
    app.machine.env.CURSOR_API_KEY = 'inherited-key';
    app.secrets = { Other: { SCRIPTED_MARK: 'own' }, Third: { CURSOR_AUTH_TOKEN: 'not-its-own' } };
    app.profile.write('.cursor/cli.json', '{"permissions":{"allow":["Shell(rm)"]}}');
    await app.run(async (turn) => {
      await turn.request('cursor/update_todos', { todos: [] });
      turn.chunk('\n\nUpgrade your plan to continue');
    });
    assert.deepEqual(
      [app.stage.starts[0].env, app.stage.results('cursor/update_todos')[0].code, app.entries('notice')],
      [{ SCRIPTED_MARK: 'own' }, -32601, []],
    );
  });
});
