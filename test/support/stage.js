const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { violation } = require('./acp-schema');
const { Backstage } = require('./agent/backstage');
const { isWindows } = require('./platform');
const { until } = require('./until');

/** Directs the scripted agent, and reads what it was sent. */
class Stage extends Backstage {
  constructor(folder) {
    super(folder);
    fs.mkdirSync(folder, { recursive: true });
  }

  /** Writes an executable that runs the scripted agent, and returns its path. */
  install(folder, name = 'cursor-agent') {
    if (isWindows) return this.installBatchFile(folder, name);
    const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
    const command = [process.execPath, path.join(__dirname, 'agent', 'main.js')].map(quoted).join(' ');
    const file = path.join(folder, name);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(file, `#!/bin/sh\nexport SCRIPTED_AGENT_STAGE=${quoted(this.folder)}\nexec ${command} "$@"\n`, {
      mode: 0o755,
    });
    return file;
  }

  installBatchFile(folder, name) {
    const [standIns, main] = ['wine/stand-ins.js', 'agent/main.js'].map((file) => path.join(__dirname, file));
    const file = path.join(folder, `${name}.cmd`);
    fs.mkdirSync(folder, { recursive: true });
    const lines = [
      `@set "SCRIPTED_AGENT_STAGE=${this.folder}"`,
      `@"${process.execPath}" -r "${standIns}" "${main}" %*`,
    ];
    fs.writeFileSync(file, lines.map((line) => `${line}\r\n`).join(''));
    return file;
  }

  reset() {
    for (const name of fs.readdirSync(this.folder)) fs.rmSync(path.join(this.folder, name), { force: true });
  }

  behave(behaviour) {
    this.write('behaviour', behaviour);
  }

  /** `script(turn, argument)` runs in the agent's process, so it cannot see the test's variables. */
  script(promptStart, script, argument) {
    this.write('scripts', { ...this.read('scripts'), [promptStart]: { source: script.toString(), argument } });
  }

  open(gate) {
    this.write(`gate-${gate}`, true);
  }

  get journal() {
    const file = path.join(this.folder, 'journal.jsonl');
    const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  get starts() {
    return this.journal.filter((event) => event.started).map(({ pid, started }) => ({ pid, ...started }));
  }

  /** The first text of each prompt so far. */
  get prompts() {
    return this.received('session/prompt').map(({ prompt }) => prompt[0].text);
  }

  received(method) {
    return this.journal.filter((event) => event.method === method).map(({ params }) => params);
  }

  answers(method) {
    return this.results(method).map((answer) => answer.outcome ?? answer);
  }

  /** The whole of each answer to a kind of request. */
  results(method) {
    return this.journal.filter((event) => event.answerTo === method).map(({ result, error }) => error ?? result);
  }

  /** Waits for the client's answer to the agent's `nth` request of a kind. */
  answer(method, nth = 0) {
    return until(() => this.answers(method)[nth]);
  }

  assertProtocolKept() {
    const problemOf = ({ method, id, params, answerTo, result, error, ...event }) =>
      (method && violation(method, id === undefined ? 'Notification' : 'Request', params)) ||
      (answerTo && !error && violation(answerTo, 'Response', result)) ||
      event.violation;
    assert.deepEqual(this.journal.map(problemOf).filter(Boolean), []);
  }
}

module.exports = { Stage };
