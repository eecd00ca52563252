// The installed VSIX in the real editor, beside the baseline extension.
const { execFileSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { CACHE } = require('../support/downloads');
const { VSIX } = require('../support/editor');
const { Session } = require('../support/session');
const { until } = require('../support/until');
const loads = require('./loads');
const { showsAnswer, watchKeys, watchStream } = require('./probes');
const { medians, quantile, report, timed } = require('./report');

const MB = 2 ** 20;
const LONG_MS = 300_000;
const FRESH_WINDOWS = 10;
const BURST = [loads.burst, { chunks: 20_000 }];

function packageBaseline(profile) {
  const vsix = path.join(profile.root, 'baseline.vsix');
  const flags = ['--no-dependencies', '--allow-missing-repository', '--skip-license', '--out', vsix];
  execFileSync(process.execPath, [require.resolve('@vscode/vsce/vsce'), 'package', ...flags], {
    cwd: path.join(__dirname, 'baseline'),
    stdio: 'pipe',
  });
  return { alsoInstall: [vsix] };
}

async function withEditor(run) {
  const session = await new Session().start({ prepare: packageBaseline });
  try {
    session.page.setDefaultTimeout(LONG_MS);
    await run(session);
  } catch (error) {
    await session.page.screenshot({ path: path.join(CACHE, 'failures', 'bench.png') });
    throw error;
  } finally {
    await session.stop();
  }
}

async function stream({ stage }, frame, load, argument) {
  stage.script('Stream', load, argument);
  await frame.evaluate(watchStream);
  await frame.locator('textarea').fill('Stream');
  await frame.locator('textarea').press('Enter');
  const { latencies, longestTask } = await frame.evaluate(() => window.streamed);
  return { ms: quantile(latencies, 0.95), longestTask };
}

async function openBaseline(session) {
  const sessions = session.stage.received('session/new').length;
  await session.page.getByRole('tab', { name: 'Baseline' }).click();
  const page = await until(async () => (await session.workbench.framesWith('#baseline'))[0], LONG_MS);
  await until(() => session.stage.received('session/new').length > sessions);
  return page;
}

/** The burst as the second turn of a window that has just opened, before any of its code is warm. */
async function benchFreshWindows() {
  const runs = [];
  for (let run = 0; run < FRESH_WINDOWS; run++)
    await withEditor(async (session) => {
      const chat = await session.freshChat();
      session.stage.script('Hello', (turn) => turn.say('Hello.'));
      await chat.send('Hello');
      await chat.answered('Hello.');
      await chat.idle();
      const { ms } = await stream(session, chat.frame, ...BURST);
      const page = await openBaseline(session);
      runs.push({ ms, baseline: (await medians(() => stream(session, page, ...BURST))).ms });
    });
  const [times, baselines] = [runs.map(({ ms }) => ms), runs.map(({ baseline }) => baseline)];
  const baseline = quantile(baselines, 0.5);
  report('Burst in a fresh window: baseline', baseline, 'ms');
  report('Burst in a fresh window: median', quantile(times, 0.5), 'ms');
  report(`Burst in a fresh window: worst of ${FRESH_WINDOWS}`, Math.max(...times), 'ms', 3.5 * baseline);
}

async function benchStreams(session) {
  report('Agents started before the chat is opened', session.stage.starts.length, '', 0);
  report('VSIX', fs.statSync(VSIX).size / 1024, 'KB', 3072);
  const page = await openBaseline(session);
  const baseline = await medians(() => stream(session, page, ...BURST));
  const steadyBaseline = await medians(() => stream(session, page, loads.steady));

  const ours = (...load) =>
    medians(async () => {
      const figures = await stream(session, (await session.freshChat()).frame, ...load);
      await session.chat.idle();
      return figures;
    });
  // First, so that it is measured next to its baseline: the machine's speed drifts.
  report('200 chunks a second, p95: baseline', steadyBaseline.ms, 'ms');
  report('200 chunks a second, p95', (await ours(loads.steady)).ms, 'ms', 1.5 * steadyBaseline.ms);
  const markdown = await ours(...BURST);
  report('Burst of 200 KB in 20,000 chunks: baseline', baseline.ms, 'ms');
  report('Burst', markdown.ms, 'ms', 2 * baseline.ms);
  report('Burst: longest task (0 is under 50 ms)', markdown.longestTask, 'ms', 100);
  report('Burst in 200,000 chunks', (await ours(loads.burst, { chunks: 200_000 })).ms, 'ms', 12 * markdown.ms);
  report(
    'Burst as one code block',
    (await ours(loads.burst, { chunks: 20_000, shape: 'code' })).ms,
    'ms',
    2 * markdown.ms,
  );
}

async function weigh({ page, profile, workbench, chat }) {
  const record = path.join(profile.home, 'heap');
  fs.rmSync(record, { force: true });
  await workbench.command('Record the Heap');
  const host = await until(() => Number(fs.readFileSync(record, 'utf8')));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  await devtools.detach();

  await chat.frame.evaluate(watchKeys);
  await chat.composer.pressSequentially('typing at a steady pace '.repeat(4), { delay: 40 });
  await chat.composer.clear();
  const { keys, elements } = await chat.frame.evaluate(() => ({
    keys: window.keystrokes,
    elements: document.querySelectorAll('*').length,
  }));
  return { host: host / MB, page: usedSize / MB, key: quantile(keys, 0.95), elements };
}

async function makeCalls(session, count) {
  const prompt = `Make ${count} calls`;
  session.stage.script(prompt, loads.toolCalls, count);
  await session.chat.send(prompt);
  await session.chat.answered(`Made ${count} calls.`);
  await session.chat.idle();
}

async function benchLongChats(session) {
  for (const count of [1000, 10_000]) {
    const { elements, emptyKey, key, host, page } = await medians(async () => {
      await session.freshChat();
      const empty = await weigh(session);
      await makeCalls(session, count);
      const full = await weigh(session);
      await session.workbench.command('Cursor ACP: Close Chat');
      return { ...full, emptyKey: empty.key, host: full.host - empty.host, page: full.page - empty.page };
    });
    const name = `${count.toLocaleString('en')} tool calls`;
    report(`${name}: DOM elements`, elements, '', 2999);
    report(`${name}: keystroke p95 (empty chat: ${emptyKey.toFixed(0)} ms)`, key, 'ms', 1.5 * emptyKey);
    report(`${name}: growth of the host's heap`, host, 'MB', 100);
    report(`${name}: growth of the page's heap`, page, 'MB', 100);
  }
}

/** Looks at every frame, where a locator's own waiting would look every half second. */
async function endIsVisible(session, count) {
  await (await session.findChat()).frame.waitForFunction(showsAnswer, `Made ${count} calls.`);
}

async function reopenFromHistory(session, count) {
  const { workbench } = session;
  await workbench.command('Cursor ACP: Close Chat');
  await session.chat.button('Mode: Agent').waitFor();
  await workbench.command('Cursor ACP: Chat History');
  const row = workbench.pickRow(`Make ${count} calls`);
  await row.hover();
  return timed(async () => (await row.click(), endIsVisible(session, count)));
}

/** From the click on the extension's icon, in a window that has just loaded. */
async function reopenInNewWindow(session, count) {
  const { page, workbench } = session;
  await reopenFromHistory(session, count);
  await workbench.command('File: Focus on Files Explorer');
  await workbench.reload();
  await workbench.command('Record the Heap');
  return timed(async () => (await page.getByRole('tab', { name: 'Cursor ACP' }).click(), endIsVisible(session, count)));
}

async function benchReopening(session) {
  for (const count of [0, 10_000]) {
    if (session.chat) await session.workbench.command('Cursor ACP: Close Chat');
    await session.freshChat();
    await makeCalls(session, count);
  }
  const ways = { 'from the history': reopenFromHistory, 'in a new window': reopenInNewWindow };
  for (const [way, reopen] of Object.entries(ways)) {
    // In turns, so that both meet the machine in the same state.
    const { empty, long } = await medians(async () => ({
      empty: await reopen(session, 0),
      long: await reopen(session, 10_000),
    }));
    report(`Reopening ${way}: empty chat`, empty, 'ms');
    report(`Reopening ${way}: 10,000 calls`, long, 'ms', 2 * empty);
  }

  const { profile, workbench } = session;
  const [model] = profile.chatFolders();
  const meta = JSON.parse(fs.readFileSync(path.join(model, 'meta.json'), 'utf8'));
  for (let count = 0; count < 1000; count++) {
    const folder = path.join(model, '..', randomUUID());
    fs.mkdirSync(folder);
    fs.writeFileSync(path.join(folder, 'meta.json'), JSON.stringify({ ...meta, title: 'One of many' }));
  }
  const { ms } = await medians(async () => {
    await workbench.command('Cursor ACP: Chat History');
    const figures = { ms: await timed(() => workbench.pickRow('One of many').first().waitFor()) };
    await workbench.keyboard.press('Escape');
    return figures;
  });
  report('History of 1,000 chats', ms, 'ms');
}

module.exports = {
  streams: () => withEditor(benchStreams),
  fresh: benchFreshWindows,
  long: () => withEditor(benchLongChats),
  reopen: () => withEditor(benchReopening),
};
