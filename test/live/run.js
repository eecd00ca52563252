// Drives a real agent through the core, in a throw-away repository.
const fs = require('node:fs');
const { isBusy } = require('../../src/model/status/status');
const { Headless } = require('../support/headless');
const { Profile } = require('../support/profile');
const { until } = require('../support/until');
const { CHECKS } = require('./checks');

const ANSWER_MS = 60_000;
const TURN_MS = 180_000;

/**
 * Resolves to whether every assumption held. `machine` and `settings` say what runs, as they do in the editor.
 * `beforeTurn` is told of each prompt before it is sent.
 */
async function runLiveCheck({ machine, settings = {}, recording, print, beforeTurn, profile = Profile.create() }) {
  const app = Object.assign(new Headless(profile, ANSWER_MS), { machine, settings, offersTools: true });
  // A new process would be given the chat's model again, which Cursor saves as its default.
  const { options } = app.chat.link;
  const apply = options.apply.bind(options);
  options.apply = (agent) => apply(agent, 'mode');
  const traffic = () => app.logged.filter((line) => /^[→←]/.test(line));
  const results = [];
  const check = async (title, run) => {
    const problem = await run().then(
      () => undefined,
      (error) => app.features.setup.maskForSharing(error.message.split('\n')[0]),
    );
    results.push(problem === undefined ? `held     ${title}` : `DIFFERS  ${title}\n         ${problem}`);
    print(results.at(-1));
    return problem === undefined;
  };
  try {
    app.git('init');
    app.git('add', '.');
    app.git('commit', '-m', 'Start');
    if (await check('The agent starts, and opens a session', () => start(app, print))) {
      const turn = (text, how) => (beforeTurn?.(text, app), runTurn(app, text, how));
      for (const [title, run] of Object.entries(CHECKS)) await check(title, () => run({ app, turn, traffic }));
      await check('No model was chosen, so the default is as it was', async () => {
        const choice = traffic().find((line) => /^→.*("session\/set_model"|"configId":"model")/.test(line));
        if (choice) throw new Error(`The extension sent: ${choice}`);
      });
    }
    return results.every((line) => line.startsWith('held'));
  } finally {
    const text = app.features.setup.maskForSharing([...results, '', ...app.logged, ''].join('\n'));
    const spellings = (path) => [JSON.stringify(path).slice(1, -1), path];
    const hidden = [profile.project, machine.home].flatMap((path, nth) => spellings(path).map((one) => [one, nth]));
    const masked = hidden.reduce((rest, [path, nth]) => rest.replaceAll(path, ['<project>', '~'][nth]), text);
    fs.writeFileSync(recording, masked, { mode: 0o600 });
    await app.dispose();
  }
}

/** Check Setup says best what is missing. */
async function start(app, print) {
  const findings = [];
  await app.features.setup.check(app.chat, (finding) => findings.push(finding), new AbortController().signal);
  const problem = findings.find(({ ok }) => !ok);
  if (problem) throw new Error(`${problem.subject}: ${problem.text}`);
  print(`${findings[0].subject}: ${findings[0].text}`);
}

/** Sends a prompt, refuses all that `allows` does not take, and resolves to the turn's entries. */
async function runTurn(app, text, { allows, stopsAt } = {}) {
  const { chat } = app;
  const { state } = chat.timeline;
  const firstRow = state.rows.length;
  const entries = () => state.range(firstRow).entries;
  await app.click('sendMessage', { text, attachments: [] });
  const hasEnded = await until(() => {
    for (const decision of chat.status.decisions.pending) settle(chat, decision, allows);
    if (chat.status.conversation.phase === 'running' && stopsAt?.(entries())) chat.stop();
    return !isBusy(chat.status.conversation);
  }, TURN_MS).catch(() => false);
  const { blocker } = chat.status.conversation;
  if (!hasEnded || blocker) {
    chat.stop();
    await chat.restart();
    throw new Error(blocker ? `It was held up: ${JSON.stringify(blocker)}` : `No end within ${TURN_MS / 1000} s.`);
  }
  const failure = entries().find(({ kind, level }) => kind === 'notice' && level === 'error');
  if (failure) throw new Error([failure.text, failure.detail].filter(Boolean).join(' '));
  return entries();
}

function settle(chat, decision, allows) {
  // After a plan has been refused, an agent may write one plan after another.
  if (decision.kind !== 'permission') return chat.stop();
  const isWanted = allows?.(decision) === true;
  const option = decision.options.find(({ allows, always }) => allows === isWanted && !always);
  return option ? chat.decisions.answerPermission(decision.id, option.id) : chat.stop();
}

module.exports = { runLiveCheck };
