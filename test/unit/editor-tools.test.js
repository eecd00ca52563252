const assert = require('node:assert/strict');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { checkSetup } = require('../../src/chat/checkup');
const { answerQuestion } = require('../../src/chat/requests/questions');
const { McpClient } = require('../support/agent/mcp-client');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const toolTest = (title, test) =>
  chatTest(title, async (app) => {
    app.offersTools = true;
    app.stage.behave({ connectsToTools: true });
    await test(app);
  });

const entryOf = (app, method = 'session/new') => app.stage.received(method).at(-1).mcpServers[0];

async function call(app, name, args) {
  await app.run(async (turn, asked) => turn.chunk(await turn.editorTool(...asked)), [name, args]);
  return app.texts('answer').at(-1);
}

function statusOf(url, headers, body = '{"jsonrpc":"2.0","id":1,"method":"ping"}') {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return new Promise((resolve) => {
    const request = http.request(url, { method: 'POST', headers: { ...usual, ...headers }, agent: false });
    request.on('response', (response) => resolve(response.resume().statusCode));
    request.on('error', ({ code }) => resolve(code)).end(body);
  });
}

async function toolsFinding(app) {
  return app.core.hidden.lend({ agentName: 'Cursor', folder: app.folder }, async (probe) => {
    for await (const { subject, text } of checkSetup(probe, app.core.git))
      if (subject === "The editor's tools") return text;
  });
}

describe("the editor's tools", () => {
  toolTest('answer unasked, inside the folder and within bounds', async (app) => {
    const [inside, outside] = [path.join(app.folder, 'greet.js'), path.join(app.profile.home, 'other.js')];
    app.problems = [inside, outside].map((file) => ({
      path: file,
      line: 2,
      column: 3,
      level: 'error',
      message: 'Bad',
    }));
    app.language.symbols = async () =>
      [outside, ...Array(150).fill(inside)].map((file) => ({ path: file, line: 1, text: 'function a' }));
    assert.equal(await call(app, 'get_problems', {}), 'greet.js:2:3: error: Bad');
    assert.deepEqual(app.entries('tool')[0].decision.rule, { scope: 'editor', text: 'get_problems' });
    assert.equal(
      await call(app, 'get_problems', { paths: ['greet.test.js'] }),
      'Not checked, since no checker answered or they have unsaved changes: greet.test.js',
    );
    assert.match(
      await call(app, 'find_symbols', { query: 'a' }),
      /^(greet\.js:1: function a\n){100}… and 50 more\n1 outside/,
    );
    assert.match(
      await call(app, 'find_references', { path: '../x', line: 1, symbol: 'a' }),
      /outside the working folder/,
    );
    const { tools } = await new McpClient(entryOf(app)).request('tools/list');
    assert.deepEqual(
      tools.map(({ name }) => name),
      ['get_problems', 'find_symbols', 'find_definition', 'find_references', 'ask_user'],
    );
  });

  toolTest('are not taken for ours by a title, or before the agent has connected', async (app) => {
    app.start((turn) =>
      turn.permission({ toolCallId: 'a', kind: 'other', title: `${turn.server.mcp.name}: get_problems` }),
    );
    await app.choose('reject-once');
    await app.idle();
    app.stage.behave({ connectsToTools: false });
    await app.chat.restart();
    app.start((turn) => turn.mcp(turn.server.mcp.name, 'get_problems', {}));
    assert.match((await app.decision()).subject.mcp, /get_problems/);
    assert.match(await toolsFinding(app), /has not connected.*team policy/);
  });

  toolTest('take only their own token, host and origin, and no huge body', async (app) => {
    await app.run((turn) => turn.chunk(`My header is ${turn.server.mcp.headers.Authorization}.`));
    const {
      url,
      headers: [{ value: authorization }],
    } = entryOf(app);
    assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const tries = [
      { authorization },
      {},
      { authorization: 'Bearer x' },
      { authorization, origin: 'https://example.test' },
      { authorization, origin: 'null' },
      { authorization, host: 'example.test' },
    ];
    assert.deepEqual(await Promise.all(tries.map((headers) => statusOf(url, headers))), [200, 401, 401, 403, 403, 403]);
    assert.equal(await statusOf(url, { authorization, 'content-length': 2 ** 20 + 1 }), 413);

    await app.reload();
    await app.run((turn) => turn.say('Back.'));
    const again = entryOf(app, 'session/load');
    assert.equal(await statusOf(again.url, { authorization }), 401);
    await app.chats.flush();
    const stored = ['transcript.jsonl', 'state.json'].map((name) => fs.readFileSync(app.stored(name), 'utf8'));
    for (const token of [authorization, again.headers[0].value])
      assert.equal([...app.logged, ...stored].join().includes(token.slice(-20)), false);
  });

  toolTest('are left out if the setting or the agent says so, which Check Setup tells', async (app) => {
    assert.match(await toolsFinding(app), /has connected/);
    app.stage.behave({ takesNoServers: true });
    assert.match(await toolsFinding(app), /takes no MCP servers/);
    app.offersTools = false;
    assert.match(await toolsFinding(app), /turned off/);
    assert.deepEqual(
      app.stage.received('session/new').map(({ mcpServers }) => mcpServers.length),
      [1, 0, 0],
    );
  });

  const FORM = { questions: [{ prompt: 'Which?', options: ['Red', 'Blue'] }] };
  const answer = async (app) =>
    answerQuestion(app.chat, (await app.decision()).id, [{ questionId: '1', selectedOptionIds: ['2'] }]);

  toolTest('ask the user, and return the answer', async (app) => {
    const [text] = await Promise.all([call(app, 'ask_user', FORM), answer(app)]);
    assert.equal(text, 'Which?\n→ Blue');
    assert.equal(app.stage.prompts.length, 1);
  });

  toolTest('tell the agent in time to end its turn, and send a late answer as a message', async (app) => {
    app.patience.questionMs = 10;
    assert.match(await call(app, 'ask_user', FORM), /End your turn/);
    await answer(app);
    assert.equal(await until(() => app.stage.prompts[1]), 'Which?\n→ Blue');
  });

  toolTest('send the answer as a message if the agent has cancelled its call', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const { url, headers } = entryOf(app);
    const post = (message) =>
      fetch(url, {
        method: 'POST',
        headers: {
          authorization: headers[0].value,
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
        },
        body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      }).then((response) => response.text());
    const called = post({ id: 7, method: 'tools/call', params: { name: 'ask_user', arguments: FORM } });
    await app.decision();
    await post({ method: 'notifications/cancelled', params: { requestId: 7 } });
    assert.match(await called, /has not answered yet/);
    await answer(app);
    assert.equal(await until(() => app.stage.prompts[1]), 'Which?\n→ Blue');
  });
});
