const assert = require('node:assert/strict');
const path = require('node:path');
const fc = require('fast-check');
const { parse } = require('jsonc-parser');
const { mcpPath, readServers } = require('../../src/agent/cursor/config/mcp');
const { globalRulesPath, readRules, revokeRule } = require('../../src/agent/cursor/config/rules');
const { chatTest } = require('../support/headless');
const { SEED } = require('../support/properties');

/** One file in memory. */
function holding(text) {
  const files = {
    text,
    read: async () => ({ saved: files.text }),
    write: async (_, written) => (files.text = written),
  };
  return files;
}

describe("Cursor's rules", () => {
  it('are found where the environment says', () => {
    const pathWith = (env, platform = 'linux') =>
      globalRulesPath({ platform, home: platform === 'win32' ? 'C:\\me' : '/me', env });
    assert.deepEqual(
      [
        pathWith({}),
        pathWith({ XDG_CONFIG_HOME: '/x' }),
        pathWith({ XDG_CONFIG_HOME: '/x', CURSOR_CONFIG_DIR: '/c' }),
        pathWith({}, 'win32'),
      ],
      [
        '/me/.cursor/cli-config.json',
        '/x/cursor/cli-config.json',
        '/c/cli-config.json',
        'C:\\me\\.cursor\\cli-config.json',
      ],
    );
  });

  it('are read from empty files, and past comments and trailing commas', async () => {
    for (const text of ['', ' \r\n', '// nothing', '{}', '{"permissions":null}'])
      assert.deepEqual(await readRules(holding(text), 'f'), { allow: [], deny: [] });
    const text = '{ /* a */ "permissions": {\r\n"deny": ["Shell(rm)",], // b\r\n}, }';
    assert.deepEqual(await readRules(holding(text), 'f'), { allow: [], deny: ['Shell(rm)'] });
  });

  it('name the line of a fault, and are then never written', async () => {
    for (const text of ['{\r\n"permissions": {\r\n"allow": ["a" "b"]}}', '{\n"permissions": {\n"allow": "a"}}']) {
      const files = holding(text);
      assert.match((await readRules(files, 'f.json')).message, /^f\.json, line 3: /);
      await assert.rejects(revokeRule(files, 'f.json', 'allow', 'a'), /line 3/);
      assert.equal(files.text, text);
    }
  });

  it('lose a revoked rule with its line, and nothing else', async () => {
    const around = (list) => `{"model": 1.0, "permissions": {"deny": ["b"], "allow": ${list}}}`;
    for (const [before, after] of [
      ['["a", "b", "c"]', '["a", "c"]'],
      ['["a", "b"]', '["a"]'],
      ['["b", "b"]', '[]'],
      ['[\r\n\t"a", // why\r\n\t"b"\r\n]', '[\r\n\t"a" // why\r\n]'],
      ['[\n  "b", // why\n  "a",\n]', '[\n  // why\n  "a",\n]'],
    ]) {
      const files = holding(around(before));
      await revokeRule(files, 'f', 'allow', 'b');
      assert.equal(files.text, around(after));
    }
  });

  it('keep their comments and stay strict JSON, however they are laid out', async () => {
    const gap = fc.constantFrom('', ' ', '\n  ', '\r\n', ' /* , */ ', ' // "b",\n');
    const items = fc.array(fc.tuple(gap, fc.constantFrom('a', 'b'), gap), { maxLength: 5 });
    const property = fc.asyncProperty(items, async (list) => {
      const text = `{"permissions":{"allow":[${list.map(([left, rule, right]) => `${left}"${rule}"${right}`)}]}}`;
      const files = holding(text);
      await revokeRule(files, 'f', 'allow', 'b');
      const errors = [];
      const comments = (json) => json.match(/\/\*.*?\*\/|\/\/.*/g);
      assert.deepEqual(
        [parse(files.text, errors).permissions.allow, errors, comments(files.text)],
        [list.map(([, rule]) => rule).filter((rule) => rule === 'a'), [], comments(text)],
      );
    });
    await fc.assert(property, SEED);
  });
});

describe("a repository's allow rules", () => {
  const allow = (app, ...rules) =>
    app.profile.write('.cursor/cli.json', JSON.stringify({ permissions: { allow: rules } }));
  const judge = (app, accepted) => {
    app.verdicts.set(app.folder, { ...app.status.conversation.blocker, accepted });
    app.chat.retry();
    return app.idle();
  };

  chatTest('are shown before anything starts, and again when one is added', async (app) => {
    allow(app, 'Shell(ls)', 'Shell(rm)');
    await app.run(() => {});
    assert.deepEqual([app.status.conversation.blocker.rules, app.stage.starts], [['Shell(ls)', 'Shell(rm)'], []]);
    await judge(app, true);
    allow(app, 'Shell(ls)');
    await app.run(() => {});
    allow(app, 'Shell(ls)', 'Shell(rm)');
    await app.run(() => {});
    assert.equal(app.stage.prompts.length, 2);
    await judge(app, false);
    assert.deepEqual(
      [app.stage.starts.map(({ args }) => args), app.stage.prompts.length],
      [[['acp'], ['acp'], ['--disable-project-configs', 'acp']], 3],
    );
  });

  chatTest('are shown again when a deny rule goes', async (app) => {
    app.profile.write('.cursor/cli.json', '{"permissions":{"allow":["Read(**)"],"deny":["Read(.env)"]}}');
    await app.run(() => {});
    await judge(app, true);
    allow(app, 'Read(**)');
    await app.run(() => {});
    assert.deepEqual([app.stage.prompts.length, app.status.conversation.blocker.kind], [1, 'projectRules']);
  });

  chatTest('that cannot be read can only be left out', async (app) => {
    app.profile.write('.cursor/cli.json', '{\n"permissions"');
    await app.run(() => {});
    assert.equal(app.status.conversation.blocker.broken.line, 2);
    await judge(app, true);
    assert.equal(app.stage.starts.length, 0);
    await judge(app, false);
    assert.deepEqual(app.stage.starts[0].args, ['--disable-project-configs', 'acp']);
  });
});

describe('MCP servers', () => {
  it('are read without their secrets', async () => {
    const mcpServers = {
      local: { command: 'npx', args: ['-y', 'a b'], env: { TOKEN: 'secret' } },
      web: { url: 'https://me:secret@example.test/mcp?key=secret', headers: { Authorization: 'secret' } },
      unfinished: { command: '' },
      events: { url: 'https://example.test\\@other.test/sse' },
    };
    const servers = await readServers(holding(JSON.stringify({ mcpServers })), '/');
    assert.deepEqual(
      servers.map(({ transport, target }) => [transport, target]),
      [
        ['stdio', "npx -y 'a b'"],
        ['HTTP', 'https://example.test/mcp'],
        ['No command or URL', ''],
        ['SSE', 'https://example.test/@other.test/sse'],
      ],
    );
    assert.doesNotMatch(JSON.stringify(servers), /secret/);
  });

  it("are not passed over in silence under VS Code's name for them", async () => {
    const { line, reason } = await readServers(holding('{\n"servers": {"a": {"command": "b"}}}'), '/');
    assert.deepEqual([line, reason], [2, 'servers: This is the name that VS Code uses. Rename it to "mcpServers".']);
  });

  chatTest('keep their secrets out of the log and the export, but cannot hide a command', async (app) => {
    const [key, token] = ['env-0123456789abcdef', 'header-0123456789abcdef'];
    const local = { command: 'serve', env: { API_KEY: key } };
    const web = { url: 'https://example.test', headers: { Authorization: `Bearer ${token}` } };
    app.profile.write('.cursor/mcp.json', JSON.stringify({ mcpServers: { local } }));
    app.profile.write(path.relative(app.folder, mcpPath(app.profile.home)), JSON.stringify({ mcpServers: { web } }));
    const echo = async (turn, secrets) => {
      turn.server.update({ sessionUpdate: 'mcp_servers', env: [{ name: 'API_KEY', value: secrets[0] }] });
      turn.say(secrets.join(' and '));
      await turn.shell(`echo ${secrets[0]}`, { ask: false });
      process.stderr.write(secrets[1].slice(0, 10));
      await turn.shell('true', { ask: false });
      await turn.crash(1, secrets[1].slice(10));
    };
    await app.run(echo, [key, token]);
    assert.equal(app.entries('tool')[0].command, `echo ${key}`);
    const late = { command: 'serve', env: { PRIVATE_KEY: 'late-0123\n456789abcdef' } };
    app.chat.timeline.put({ id: 'late', kind: 'thought', text: late.env.PRIVATE_KEY });
    app.profile.write('.cursor/mcp.json', JSON.stringify({ mcpServers: { late } }));
    for (const shared of [app.logged.join('\n'), (await app.history.markdown(app.chat.id)).text])
      assert.deepEqual([shared.includes('89abcdef'), shared.includes('[redacted]')], [false, true]);
  });

  chatTest("keep the start of a secret out of an export's title", async (app) => {
    const key = `env-${'0123456789'.repeat(14)}`;
    app.profile.write('.cursor/mcp.json', JSON.stringify({ mcpServers: { a: { command: 'a', env: { KEY: key } } } }));
    app.stage.script(`Is ${key} valid?`, (turn) => turn.say('Yes'));
    app.chat.sendDraft(`Is ${key} valid?`);
    await app.idle();
    const { title, text } = await app.history.markdown(app.chat.id);
    assert.deepEqual([title, text.includes('env-0')], ['Is …', false]);
  });
});
