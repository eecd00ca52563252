// What the extension assumes of an agent. Each check resolves to what it saw, or fails with what differed.
const assert = require('node:assert/strict');
const { isBusy } = require('../../src/model/status/status');

const COMMAND = 'mkdir live-check';
const NOTES = 'first line\ncolour: red\nlast line\n';
const PROBLEM = 'Unexpected marmalade';

const PROMPTS = {
  answer: 'Reply with the word PINEAPPLE and nothing else. Use no tools.',
  edit: 'In notes.txt, change "red" to "blue". Use your edit tool, run no command, and change nothing else.',
  permission: `Run exactly this shell command, once, and nothing else: ${COMMAND}`,
  plan: 'Make a plan of two steps to add a README to this folder, and submit it for my approval. Ask me nothing.',
  todos: 'Use your todo tool to make a list of two items, "alpha" and "beta". Do not work on them.',
  stop: 'Write the numbers from 1 to 2000 as words, one on each line. Use no tools.',
  load: 'Which fruit did I ask you to reply with at the start? Answer in one word. Use no tools.',
  tool: 'Call the get_problems tool of the editor-tools server, and repeat the message that it gives.',
};

const kindsOf = (entries) =>
  entries.map(({ kind, title, status }) => (kind === 'tool' ? `${title} (${status})` : kind)).join(', ');
const answerIn = (entries) => entries.flatMap(({ kind, text }) => (kind === 'answer' ? text : [])).join('');
const modeOf = (app) => app.status.options.current.find(({ category }) => category === 'mode');

const CHECKS = {
  async 'A prompt is answered'({ turn }) {
    const answer = answerIn(await turn(PROMPTS.answer));
    assert.match(answer, /pineapple/i, `The answer was: ${answer}`);
  },

  async "An edit asks for no permission, is listed as the agent's, and is undone exactly"({ app, turn }) {
    app.profile.write('notes.txt', NOTES);
    await turn(PROMPTS.edit);
    assert.equal(app.profile.read('notes.txt'), NOTES.replace('red', 'blue'), 'The edit was not made as asked.');
    const listed = await app.listed();
    assert.equal(listed['notes.txt'], 'edit', `Listed: ${JSON.stringify(listed)}`);
    await app.undo(['notes.txt']);
    assert.equal(app.profile.read('notes.txt'), NOTES, 'Undo gave other bytes.');
  },

  async 'A command waits for permission, and runs once it is allowed'({ app, turn }) {
    let wasAsked = false;
    await turn(PROMPTS.permission, {
      // No rule is offered for a command that comes with variables, or with a folder outside the project.
      allows({ subject, offer }) {
        if (wasAsked || !offer || subject.mcp || subject.command !== COMMAND || app.profile.has('live-check'))
          return false;
        return (wasAsked = true);
      },
    });
    assert.ok(wasAsked, "It did not ask for that command. Do the agent's own settings allow it?");
    assert.ok(app.profile.has('live-check'), 'It was allowed, but did not run.');
  },

  async 'Plan mode submits a plan for approval'({ app, turn }) {
    const { id, value, choices = [] } = modeOf(app) ?? {};
    assert.ok(
      choices.some((choice) => choice.value === 'plan'),
      'There is no mode named plan.',
    );
    await app.chat.setOption(id, 'plan');
    try {
      const entries = await turn(PROMPTS.plan);
      assert.ok(
        entries.some(({ kind }) => kind === 'plan'),
        `No plan came, only: ${kindsOf(entries)}`,
      );
    } finally {
      await app.chat.setOption(id, value);
    }
  },

  async 'Todos arrive as a list'({ app, turn }) {
    await turn(PROMPTS.todos);
    assert.match(app.shownTodos.join(), /alpha.*beta/is, `The list was: ${app.shownTodos.join()}`);
  },

  async 'Stop ends a turn'({ app, turn, traffic }) {
    const from = traffic().length;
    await turn(PROMPTS.stop, { stopsAt: (entries) => answerIn(entries) !== '' });
    const hasStopped = traffic()
      .slice(from)
      .some((line) => line.includes('"stopReason":"cancelled"'));
    assert.ok(hasStopped && !isBusy(app.status.conversation), 'The turn did not end as cancelled.');
  },

  async 'A new process loads the session, and remembers it'({ app, turn }) {
    const { sessionId } = app.status.connection;
    await app.chat.restart();
    const answer = answerIn(await turn(PROMPTS.load));
    assert.equal(app.status.connection.sessionId, sessionId, 'It is another session.');
    assert.match(answer, /pineapple/i, `The answer was: ${answer}`);
  },

  async "The agent can call one of the editor's tools"({ app, turn }) {
    app.problems = [{ path: app.profile.file('notes.txt'), line: 1, column: 1, level: 'error', message: PROBLEM }];
    const { check } = app.language;
    let wasCalled = false;
    app.language.check = (paths) => ((wasCalled = true), check(paths));
    const entries = await turn(PROMPTS.tool);
    assert.ok(wasCalled, `The tool was not called. The turn had: ${kindsOf(entries)}`);
    assert.match(answerIn(entries), /marmalade/i, 'The answer lacks what the tool said.');
  },
};

module.exports = { CHECKS, COMMAND, PROMPTS };
