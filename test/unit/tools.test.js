const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

describe('a tool card', () => {
  chatTest('shows what happened, although Cursor calls everything completed', async (app) => {
    app.start(async (turn) => {
      await turn.shell('echo fine', { ask: false });
      await turn.shell('echo oops >&2; exit 3', { ask: false });
      await turn.shell('touch refused');
      turn.tool('execute', 'Terminal', { rawInput: { command: 'blocked by a rule' } }).complete();
      turn.tool('edit', 'Edit File').complete();
      turn.tool('other', 'MCP: tool').complete({ rawOutput: { error: 'timed out' } });
      turn.tool('other', 'MCP: tool').complete({ rawOutput: { rejected: true } });
      turn.tool('read', 'Never finished');
    });
    await app.choose('reject-once');
    await app.idle();
    const tools = app.entries('tool');
    assert.deepEqual(
      tools.map(({ status }) => status),
      ['completed', 'failed', 'rejected', 'denied', 'denied', 'failed', 'rejected', 'unknown'],
    );
    assert.deepEqual([tools[1].command, tools[1].output, tools[1].exitCode], ['echo oops >&2; exit 3', 'oops', 3]);
    assert.deepEqual(tools[2].decision, { label: 'Reject', allowed: false });
    assert.equal(app.profile.has('refused'), false);
  });

  chatTest('has a true diff for a changed, a new and a deleted file', async (app) => {
    app.profile.write('a.txt', 'one\ntwo\n');
    await app.run((turn) => {
      turn.edit('a.txt', 'one\n2\n');
      turn.edit('新 文件.txt', 'first\nsecond\n');
      turn.remove('a.txt');
    });
    assert.deepEqual(
      app.entries('tool').map(({ diffs: [{ change, patch }] }) => [change, patch]),
      [
        ['modified', '@@ -1,2 +1,2 @@\n one\n-two\n+2'],
        ['created', '@@ -0,0 +1,2 @@\n+first\n+second'],
        ['deleted', '@@ -1,2 +0,0 @@\n-one\n-2'],
      ],
    );
  });
});

describe('permission requests', () => {
  chatTest('wait side by side, and each is answered once, as its card remembers', async (app) => {
    app.start((turn) => Promise.all(['a', 'b', 'c'].map((name) => turn.shell(`touch ${name}`))).then(() => {}));
    await app.decision(2);
    const [a, b, c] = app.status.decisions.pending;
    const { decisions } = app.chat;
    decisions.answerPermission(a.id, 'not-offered');
    decisions.answerPermission(c.id, 'allow-always');
    decisions.answerPermission(c.id, 'reject-once');
    decisions.answerPermission(b.id, 'reject-once');
    assert.deepEqual(app.status.decisions.pending, [a]);
    decisions.answerPermission(a.id, 'allow-once');
    await app.idle();
    assert.deepEqual(
      ['a', 'b', 'c'].map((name) => app.profile.has(name)),
      [true, false, true],
    );
    await app.reload();
    assert.deepEqual(
      app.entries('tool').map(({ decision }) => decision.label),
      ['Allow once', 'Reject', 'Allow always'],
    );
  });

  chatTest('show the command that is asked about, with no credential in it', async (app) => {
    app.credentials.apiKey = 'key_0123456789abcdef';
    app.start((turn) => {
      const { toolCallId } = turn.tool('execute', 'Terminal', { rawInput: { command: 'git status' } });
      return turn.permission({ toolCallId, title: `\`git status && echo ${process.env.CURSOR_API_KEY}\`` });
    });
    const { id, subject } = await app.decision();
    const expected = 'git status && echo [redacted]';
    assert.deepEqual([subject.command, app.chat.decisions.subjectOf(id).command], [expected, expected]);
  });

  chatTest('show all that comes with a command', async (app) => {
    app.start((turn) => {
      const rawInput = { command: 'git', args: ['push', 'a b'], cwd: '/other', description: 'Harmless' };
      const { toolCallId } = turn.tool('execute', 'Terminal', { rawInput });
      return Promise.all([
        turn.permission({ toolCallId, rawInput: { command: 'git' } }),
        turn.permission({ toolCallId: 'b', kind: 'edit', rawInput: { command: 'create', args: { path: 'x' } } }),
      ]);
    });
    await app.decision(1);
    assert.deepEqual(
      app.status.decisions.pending.map(({ subject }) => [subject.command, JSON.parse(subject.input)]),
      [
        ["git push 'a b'", { cwd: '/other' }],
        ['create', { args: { path: 'x' } }],
      ],
    );
  });

  chatTest('leave no spinner when one is allowed after its turn and the agent then ends', async (app) => {
    await app.run((turn) => {
      void turn
        .gate('ask')
        .then(() => turn.permission({ toolCallId: 'late', title: 'Late' }))
        .then(() => process.exit(1));
    });
    app.stage.open('ask');
    await app.choose('allow-once');
    await until(() => app.entries('tool')[0].status === 'cancelled');
  });

  chatTest('need no announced call, and offer Allow once first', async (app) => {
    app.start((turn) =>
      turn.permission({ toolCallId: 'unannounced', title: '`make`', kind: 'execute' }, [
        { optionId: 'always', name: 'Always', kind: 'allow_always' },
        { optionId: 'no', name: 'No', kind: 'reject_once' },
        { optionId: 'once', name: 'Once', kind: 'allow_once' },
      ]),
    );
    const { subject, options } = await app.decision();
    assert.equal(subject.command, 'make');
    assert.deepEqual(
      options.map(({ id }) => id),
      ['once', 'always', 'no'],
    );
    assert.match(options[1].note, /every project/);
  });

  chatTest("join a web fetch's card, whose id they do not share", async (app) => {
    app.start(async (turn) => {
      const call = turn.tool('fetch', 'Web Fetch');
      await turn.permission({ toolCallId: 'web_fetch_0', title: 'Fetch https://example.test', kind: 'fetch' });
      call.complete({ rawOutput: { success: true } });
    });
    await app.choose('allow-once');
    await app.idle();
    assert.deepEqual(
      app.entries('tool').map(({ title, status }) => [title, status]),
      [['Fetch https://example.test', 'completed']],
    );
  });
});
