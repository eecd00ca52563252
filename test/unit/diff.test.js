const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { differences } = require('../../src/base/diff/differences');
const { SEED } = require('../support/properties');
const { cases, history, hunksByGit, text } = require('../support/repeating-texts');
const { notUnderWine } = require('../support/platform');

const linesOf = (some) => some.match(/[^\n]*\n|[^\n]+/g) ?? [];
const hunksOf = (before, after) =>
  differences(linesOf(before), linesOf(after)).map(({ from, to }) => ({
    start: to.start,
    added: to.end - to.start,
    removed: from.end - from.start,
  }));

describe('the line diff', () => {
  const againstGit = notUnderWine('it is the same on every platform, and starts git for each case', it);

  againstGit("gives git's hunks where lines repeat", () => {
    for (const texts of Object.values(cases(fc.oneof(history(2), fc.tuple(text, text)), 200)))
      assert.deepEqual(hunksOf(...texts), hunksByGit(...texts), JSON.stringify(texts));
  });

  againstGit("gives git's hunks between files of real code", () => {
    const texts = fs
      .readdirSync(__dirname)
      .map((name) => fs.readFileSync(path.join(__dirname, name), 'utf8').slice(0, 4000));
    texts.slice(1).forEach((one, index) => assert.deepEqual(hunksOf(texts[index], one), hunksByGit(texts[index], one)));
  });

  it('leads from one text to the other, also when it gives up on the shortest way', () => {
    const [before, after] = [0, 1].map((seed) =>
      fc.sample(fc.noBias(fc.nat(8)), { seed: SEED.seed + seed, numRuns: 5000 }).map(String),
    );
    const lines = [...before];
    const found = differences(before, after);
    for (const { from, to } of found) lines.splice(to.start, from.end - from.start, ...after.slice(to.start, to.end));
    assert.deepEqual(lines, after);
    assert.ok(found.length > 1000);
  });
});
