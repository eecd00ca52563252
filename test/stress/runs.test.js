const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { chatTest } = require('../support/headless');
const { NO_POSIX_SHELL, NO_TREE_KILL, notUnderWine } = require('../support/platform');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

const test = notUnderWine(NO_POSIX_SHELL, chatTest);
const CHECK = 'echo "took ${RANDOM}ms"; grep right answer.txt';
const [FIRST, NEXT, CONTINUE] = ['Make this command pass', 'The check failed', 'Continue where'];
const answer = (turn, text) => (turn.edit('answer.txt', `${text}\n`), turn.say('It passes now.'));
const talk = (turn, text) => turn.say(text);
const checks = (app) => app.entries('tool').filter(({ isCheck }) => isCheck);
const lastPrompt = (app) => JSON.stringify(app.stage.received('session/prompt').at(-1).prompt);

async function ending(app) {
  await until(() => app.status.run.current === null);
  await app.idle();
  return app.entries('notice').findLast(({ text }) => /in round/.test(text));
}

function runWith(app, first, next = first, command = CHECK) {
  app.stage.script(FIRST, ...first);
  app.stage.script(NEXT, ...next);
  app.chat.runs.start(command);
  return ending(app);
}

describe('a run until a command passes', () => {
  test("goes by the exit code alone, sends a failure's output back, and finishes once", async (app) => {
    const finished = [];
    app.chat.turns.onFinished(({ kind }) => finished.push(kind));
    const { text, level } = await runWith(app, [answer, 'wrong'], [answer, 'right']);
    assert.deepEqual([text, level], [`"${CHECK}" passed in round 2.`, 'info']);
    assert.deepEqual([checks(app).map(({ exitCode }) => exitCode), finished], [[1, 0], ['done']]);
    assert.match(lastPrompt(app), /exit code 1.*took \d+ms/);
  });

  test('sends the draft, and gives the command no stored credential', async (app) => {
    app.credentials = { apiKey: 'key_0123456789abcdef' };
    app.chat.draft.write('Mend the parser');
    app.stage.script('Mend the parser', talk, 'Done.');
    app.chat.runs.start('test -z "$CURSOR_API_KEY"');
    assert.match((await ending(app)).text, /passed in round 1/);
    assert.deepEqual([app.stage.prompts, app.status.draft.text], [['Mend the parser'], '']);
  });

  test('names the tests and the configuration that were changed on the way to a pass', async (app) => {
    const cheat = (turn) => ['greet.test.js', 'package.json', 'greet.js'].forEach((name) => turn.edit(name, '{}\n'));
    const { level, detail } = await runWith(app, [cheat], [answer, 'right'], `touch made.test.js; ${CHECK}`);
    assert.deepEqual([level, detail.split('\n').sort()], ['warning', ['greet.test.js', 'package.json']]);
    assert.equal(app.pending['made.test.js'], 'command');
  });

  for (const [reason, prompts, script, argument] of [
    ['the limit of 5 rounds', 5, (turn) => turn.edit('answer.txt', `${Math.random()}\n`)],
    ['a round changed no file', 2, talk, 'I am waiting for the build.'],
    ['asked a question', 1, talk, 'Shall I go on?'],
    ['could not finish', 1, (turn) => turn.fail(-32603, 'Internal error')],
  ]) {
    test(`ends, and says "${reason}"`, async (app) => {
      assert.match((await runWith(app, [script, argument])).text, new RegExp(reason));
      assert.equal(app.stage.prompts.length, prompts);
    });
  }

  test('goes ahead of what the user queues, and checks a turn that only has todos', async (app) => {
    const todos = async (turn) => (
      await turn.gate('go'),
      turn.todos([{ id: '1', content: 'Mend', status: 'pending' }])
    );
    const ended = runWith(app, [todos], [answer, 'right']);
    const queued = app.start(talk, 'Afterwards.');
    app.stage.open('go');
    assert.match((await ended).text, /passed in round 2/);
    assert.deepEqual([app.stage.prompts.length, app.stage.prompts.at(-1), checks(app).length], [3, queued, 2]);
  });

  test('leaves a paused message paused', async (app) => {
    app.start((turn) => turn.cancelled);
    const paused = app.start(talk, 'Paused.');
    app.chat.stop();
    await app.idle();
    await runWith(app, [answer, 'wrong'], [answer, 'right']);
    assert.deepEqual(
      app.status.queue.paused.map(({ text }) => text),
      [paused],
    );
  });

  test('ends at a rejection, without another check', async (app) => {
    const ended = runWith(app, [(turn) => turn.shell('rm -r x').then(() => {})]);
    await app.choose('reject-once');
    assert.deepEqual([/you rejected/.test((await ended).text), checks(app)], [true, []]);
  });

  for (const reason of ['it was stopped', 'minutes was reached']) {
    test(`shows the output as it comes, and ends the command when ${reason}`, async (app) => {
      if (reason !== 'it was stopped') app.runLimits.ms = 5000;
      await app.chat.connect();
      const ended = runWith(app, [talk, 'Done.'], undefined, 'echo $$; sleep 600');
      const pid = Number(await until(() => checks(app)[0]?.output));
      if (reason === 'it was stopped') app.chat.stop();
      assert.match((await ended).text, new RegExp(reason));
      assert.deepEqual([isRunning(pid), checks(app)[0].status, app.stage.prompts.length], [false, 'stopped', 1]);
    });
  }
});

describe('a turn that was cut off', () => {
  const halfway = async (turn) => (
    turn.edit('half.txt', 'half\n'),
    turn.say('Half is done.'),
    await turn.gate('never')
  );

  test('waits, is marked, and is continued with its request and what was done', async (app) => {
    const request = app.start(halfway);
    await until(() => app.texts('answer').length);
    await app.reload();
    assert.deepEqual(
      [app.status.attention.unseen, app.chat.wasJustCutOff, app.stage.starts.length],
      ['cutOff', true, 1],
    );
    await app.reload();
    assert.deepEqual([app.status.attention.unseen, app.chat.wasJustCutOff], ['cutOff', false]);
    app.stage.script(CONTINUE, talk, 'All is done.');
    app.chat.turns.continueTurn();
    await app.idle();
    for (const part of [request, 'half.txt', 'Half is done.']) assert.ok(lastPrompt(app).includes(part), part);
    assert.deepEqual([app.texts('answer').at(-1), app.status.conversation.phase], ['All is done.', 'idle']);
  });

  test('goes back to the message box if its request held a secret', async (app) => {
    app.credentials = { apiKey: 'key_0123456789abcdef' };
    await app.chat.connect();
    app.stage.script('Use', halfway);
    app.chat.sendDraft('Use key_0123456789abcdef');
    await until(() => app.texts('answer').length);
    await app.reload();
    app.chat.turns.continueTurn();
    assert.deepEqual([app.status.draft.text, app.status.conversation.phase], ['Use [redacted]', 'idle']);
  });

  test('has its edits of tests named at a later pass', async (app) => {
    app.stage.script(
      FIRST,
      async (turn) => (turn.edit('greet.test.js', '\n'), turn.say('Half.'), await turn.gate('never')),
    );
    app.chat.runs.start('true');
    await until(() => app.pending['greet.test.js']);
    await app.reload();
    app.stage.script(CONTINUE, talk, 'Done.');
    app.chat.turns.continueTurn();
    assert.equal((await ending(app)).detail, 'greet.test.js');
  });

  test('goes on in a new session if the old one is gone', async (app) => {
    await app.run(talk, 'An earlier answer.');
    app.start(halfway);
    await until(() => app.texts('answer').length === 2);
    await app.reload(() => app.stage.reset());
    app.stage.script(CONTINUE, talk, 'All is done.');
    app.chat.turns.continueTurn();
    await until(() => app.texts('answer').at(-1) === 'All is done.');
    assert.equal(app.stage.received('session/new').length, 1);
    assert.match(lastPrompt(app), /An earlier answer/);
  });

  for (const goesOn of [true, false]) {
    test(`${goesOn ? 'takes up' : 'ends, with another message,'} a run where it stood`, async (app) => {
      app.stage.script(FIRST, answer, 'wrong');
      app.stage.script(NEXT, halfway);
      app.chat.runs.start(CHECK);
      await until(() => app.texts('answer').includes('Half is done.'));
      await app.reload();
      assert.equal(app.status.run.current.round, 2);
      app.stage.script(CONTINUE, answer, 'right');
      if (goesOn) app.chat.turns.continueTurn();
      else app.start(answer, 'right');
      assert.equal((await ending(app))?.text, goesOn ? `"${CHECK}" passed in round 2.` : undefined);
    });
  }
});

describe('a process that ignores the end of its input, and TERM', () => {
  notUnderWine(NO_TREE_KILL)('does not outlive a window that is killed', async () => {
    const script = `const { ProcessGroup } = require('./src/agent/launch/process');
      const args = ['-c', 'trap "" TERM; sleep 600 & echo $$ $!; wait'];
      new ProcessGroup({ command: 'sh', args, env: process.env }, '.').stdout.pipe(process.stdout);`;
    const window = spawn(process.execPath, ['--require', './test/support/bundle', '-e', script], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const pids = String(await once(window.stdout, 'data'))
      .trim()
      .split(' ')
      .map(Number);
    assert.deepEqual(pids.map(isRunning), [true, true]);
    window.kill('SIGKILL');
    await until(() => !pids.some(isRunning));
  });
});
