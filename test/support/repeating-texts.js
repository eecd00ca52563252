// Texts whose lines are drawn from a handful of values, as those of real code are, and git's verdicts on them.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');
const { SEED } = require('./properties');

const line = fc.constantFrom('x\n', '  log\n', 'end\n', 'begin\n', '\n');
const lines = fc.array(line, { minLength: 1, maxLength: 12, size: 'max' });
const splice = fc.record({ at: fc.nat(), remove: fc.nat(2), add: fc.array(line, { maxLength: 3 }) });
const splices = fc.array(splice, { minLength: 1, maxLength: 3 });

function spliced(text, edits) {
  const result = text.split(/(?<=\n)/);
  for (const { at, remove, add } of edits) result.splice(at % (result.length + 1), remove, ...add);
  return result.join('');
}

const text = lines.map((some) => some.join(''));

/** A text and some later states of it, each an edit of the one before. No two are the same. */
function history(length) {
  return fc
    .tuple(text, fc.array(splices, { minLength: length - 1, maxLength: length - 1 }))
    .map(([first, steps]) => steps.reduce((texts, edits) => [...texts, spliced(texts.at(-1), edits)], [first]))
    .filter((texts) => new Set(['', ...texts]).size > length);
}

/** A text and two edits of it. */
const fork = fc
  .tuple(text, splices, splices)
  .map(([base, ours, theirs]) => [base, spliced(base, ours), spliced(base, theirs)])
  .filter((texts) => new Set(['', ...texts]).size === 4);

/** By file name, a sample of an arbitrary. MODEL_SEED and MODEL_RUNS choose other ones and more. */
function cases(arbitrary, count) {
  const options = {
    seed: Number(process.env.MODEL_SEED ?? SEED.seed),
    numRuns: Number(process.env.MODEL_RUNS ?? count),
  };
  return Object.fromEntries(fc.sample(fc.noBias(arbitrary), options).map((one, index) => [`case-${index}`, one]));
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));
}

/** Runs git in a folder that holds the texts as the files 0, 1 and so on. */
function gitOn(texts, ...args) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-judge-'));
  try {
    texts.forEach((content, index) => fs.writeFileSync(path.join(cwd, `${index}`), content));
    return spawnSync('git', args, { cwd, encoding: 'utf8', env: { PATH: process.env.PATH }, maxBuffer: Infinity });
  } finally {
    fs.rmSync(cwd, { recursive: true });
  }
}

/** Undefined for a conflict. */
function mergedByGit(base, ours, theirs) {
  const { status, stdout } = gitOn([ours, base, theirs], 'merge-file', '-p', '0', '1', '2');
  return status === 0 ? stdout : undefined;
}

/** Each has the line of the later text at which it starts, counted from 0, and its numbers of lines. */
function hunksByGit(before, after) {
  // Without context, git leaves out the texts' common end, which can move a hunk.
  const { stdout } = gitOn([before, after], 'diff', '--no-index', '--text', '--unified=1', '0', '1');
  const hunks = [];
  let [at, open] = [0, undefined];
  for (const row of stdout.slice(stdout.indexOf('\n@@')).split('\n')) {
    const [, start, count] = /^@@ \S+ \+(\d+)(?:,(\d+))?/.exec(row) ?? [];
    if (start) at = count === '0' ? 0 : start - 1;
    if (/^[ @]/.test(row)) open = undefined;
    else if (/^[+-]/.test(row) && !open) hunks.push((open = { start: at, added: 0, removed: 0 }));
    if (/^[+-]/.test(row)) open[row[0] === '+' ? 'added' : 'removed']++;
    if (/^[ +]/.test(row)) at++;
  }
  return hunks;
}

module.exports = { cases, fork, history, hunksByGit, mapValues, mergedByGit, text };
