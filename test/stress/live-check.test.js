// The check against Cursor's real CLI must itself be right.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { COMMAND, PROMPTS } = require('../live/checks');
const { runLiveCheck } = require('../live/run');
const { Profile } = require('../support/profile');

const KEY = 'key_0123456789abcdef0123456789abcdef';

const OBEDIENT = {
  answer: (turn) => turn.say('PINEAPPLE'),
  edit: (turn) => turn.edit('notes.txt', (text) => text.replace('red', 'blue')),
  permission: async (turn, command) => void (await turn.shell(command)),
  plan: async (turn) => void (await turn.plan({ name: 'README', plan: '1. Write it' })),
  todos: (turn) => turn.todos(['alpha', 'beta'].map((id) => ({ id, content: id, status: 'pending' }))),
  stop: (turn) => (turn.say('one two three four five six '), turn.gate('never')),
  load: (turn) => turn.say('Pineapple'),
  tool: async (turn) => turn.say(await turn.editorTool('get_problems', {})),
};

async function checkScripted(scripts) {
  const profile = Profile.create();
  profile.stage.behave({ connectsToTools: true });
  for (const [name, script] of Object.entries(scripts)) profile.stage.script(PROMPTS[name], script, COMMAND);
  const machine = { platform: process.platform, home: profile.home, env: { ...profile.env, CURSOR_API_KEY: KEY } };
  const [printed, recording] = [[], `${profile.root}.log`];
  const hasHeld = await runLiveCheck({ machine, profile, recording, print: (line) => printed.push(line) });
  const recorded = fs.readFileSync(recording, 'utf8');
  fs.rmSync(recording);
  return { hasHeld, printed, recorded, profile };
}

describe('the live check', () => {
  it('passes an agent that does as we assume', async () => {
    const { hasHeld, printed, recorded } = await checkScripted(OBEDIENT);
    assert.equal(printed.filter((line) => line.startsWith('held')).length, 10, printed.join('\n'));
    assert.ok(hasHeld);
    assert.doesNotMatch(recorded, /Bearer [\w-]{12}/);
  });

  it('names what differs, allows no other command, and masks its recording', async () => {
    const { hasHeld, printed, recorded, profile } = await checkScripted({
      ...OBEDIENT,
      permission: async (turn, command) => {
        await turn.shell(`${command} && echo ${process.env.CURSOR_API_KEY}`);
        await turn.shell('git clean -fd');
      },
      todos: (turn) => turn.say('alpha, beta'),
    });
    const differing = printed.filter((line) => line.startsWith('DIFFERS')).map((line) => line.split('\n')[0]);
    assert.deepEqual(differing, [
      'DIFFERS  A command waits for permission, and runs once it is allowed',
      'DIFFERS  Todos arrive as a list',
    ]);
    assert.equal(hasHeld, false);
    assert.equal(recorded.match(/^→.*"optionId":"reject-once"/gm)?.length, 2, recorded);
    assert.match(recorded, /"cwd":"<project>"/);
    for (const hidden of [KEY, profile.home]) assert.ok(!recorded.includes(hidden), hidden);
  });

  it('does not allow its command in another folder, or with variables', async () => {
    const { recorded } = await checkScripted({
      ...OBEDIENT,
      permission: async (turn, command) => {
        for (const extra of [{ cwd: '..' }, { env: { PATH: '.' } }]) {
          const call = { toolCallId: Object.keys(extra)[0], title: command, kind: 'execute' };
          await turn.permission({ ...call, rawInput: { command, ...extra } });
        }
      },
    });
    assert.equal(recorded.match(/^→.*"optionId":"reject-once"/gm)?.length, 2);
  });

  it('leaves alone a default model that was changed while it ran', async () => {
    const { hasHeld, printed } = await checkScripted({
      ...OBEDIENT,
      answer: (turn) => (turn.server.stage.write('model', 'scripted-small'), turn.say('PINEAPPLE')),
    });
    assert.ok(hasHeld, printed.join('\n'));
  });

  it('runs nothing without consent, and fails without the CLI', () => {
    const profile = Profile.create();
    const run = (...args) =>
      spawnSync(
        process.execPath,
        ['-r', require.resolve('../support/bundle'), require.resolve('../live/main'), ...args],
        {
          cwd: profile.root,
          env: { ...profile.env, TEST_BUNDLE: process.env.TEST_BUNDLE },
          encoding: 'utf8',
        },
      );
    const unasked = run();
    assert.match(unasked.stdout, /uses your account's quota[^]*Nothing was run/);
    assert.deepEqual({ status: unasked.status, starts: profile.stage.starts }, { status: 1, starts: [] });

    const missing = run('--yes', '--cli', path.join(profile.root, 'absent'));
    assert.match(missing.stdout, /DIFFERS {2}The agent starts.*\n +Cursor's CLI: .*absent/);
    assert.equal(missing.status, 1);
    profile.remove();
  });
});
