const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { isWindows } = require('./platform');
const { until } = require('./until');

const FORMAT_1 = path.join(__dirname, '../fixtures/format-1-turns');
const [FORMAT_1_ID] = fs.readdirSync(path.join(FORMAT_1, 'chats'));

/**
 * A chat that format 1 stored in three turns, the last of them cut off. Each file is named after what became of it.
 * `now` is the project as it was left, and `beforeTurns` as each turn found it.
 */
const format1 = {
  id: FORMAT_1_ID,
  ...JSON.parse(fs.readFileSync(path.join(FORMAT_1, 'project.json'), 'utf8')),
  pending: {
    twice: 'edit',
    half: 'edit',
    redone: 'edit',
    mixed: 'mixed',
    deleted: 'edit',
    'new/file': 'edit',
    other: 'unknown',
    cut: 'edit',
    late: 'unknown',
  },

  install(app) {
    fs.cpSync(path.join(FORMAT_1, 'chats'), path.join(app.storage, 'chats'), { recursive: true });
    const folderInJson = JSON.stringify(app.folder).slice(1, -1);
    for (const name of ['meta.json', 'transcript.jsonl']) {
      const file = app.stored(name, this.id);
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('/sample-project', folderInJson));
    }
    const folderHash = createHash('sha256').update(app.folder).digest('hex').slice(0, 32);
    fs.cpSync(path.join(FORMAT_1, 'snapshot'), path.join(app.storage, 'snapshots', folderHash), { recursive: true });
    if (isWindows) giveModesOfWindows(app.storage);
    setFiles(app.folder, this.now);
  },

  async open(app) {
    await app.chats.activate(await app.chats.load(this.id)).changes.settled();
  },
};

/** The fixture was made on Linux. A list of files is named after its hash, which changes with the modes in it. */
function giveModesOfWindows(storage) {
  const hashOf = (text) => createHash('sha256').update(text, 'latin1').digest('hex');
  const inBlobs = (hash) => `${hash.slice(0, 2)}/${hash.slice(2)}`;
  const withModes = (text) => text.replaceAll(`${0o100644}`, `${0o100666}`);
  let files = JSON.stringify(filesIn(storage));
  for (const text of Object.values(JSON.parse(files))) {
    const [old, fresh] = [hashOf(text), hashOf(withModes(text))];
    files = files.replaceAll(old, fresh).replaceAll(inBlobs(old), inBlobs(fresh));
  }
  for (const [name, text] of Object.entries(JSON.parse(withModes(files)))) {
    fs.mkdirSync(path.dirname(path.join(storage, name)), { recursive: true });
    fs.writeFileSync(path.join(storage, name), text, 'latin1');
  }
}

/** Gives the stored project the test's folder, and opens its window. Returns what was stored. */
async function openStored(app, format) {
  const fixture = path.join(__dirname, `../fixtures/format-${format}`);
  const moved = (file) =>
    fs.readFileSync(file, 'utf8').replaceAll('"/sample-project', JSON.stringify(app.folder).slice(0, -1));
  const expected = JSON.parse(moved(path.join(fixture, 'expected.json')));
  const problems = await app.reload(() => {
    fs.cpSync(path.join(fixture, 'storage'), app.storage, { recursive: true });
    for (const name of fs.readdirSync(app.storage, { recursive: true }).filter((one) => /\.jsonl?$/.test(one)))
      fs.writeFileSync(path.join(app.storage, name), moved(path.join(app.storage, name)));
    const hash = createHash('sha256').update(app.folder).digest('hex').slice(0, 32);
    for (const folder of ['rules', 'set-ups', 'checks']
      .map((name) => path.join(app.storage, name))
      .filter(fs.existsSync))
      fs.renameSync(path.join(folder, fs.readdirSync(folder)[0]), path.join(folder, hash));
    setFiles(app.folder, expected.files);
  });
  assert.deepEqual(problems, []);
  return expected;
}

/** A later version may add fields. */
function assertHas(actual, expected) {
  if (expected === null || typeof expected !== 'object') return assert.equal(actual, expected);
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length);
  return Object.keys(expected).forEach((key) => assertHas(actual[key], expected[key]));
}

/** The text of each file under a folder, with one character for each byte. */
function filesIn(folder) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => path.join(parentPath, name));
  const nameOf = (file) => path.relative(folder, file).replaceAll(path.sep, '/');
  return Object.fromEntries(paths.map((file) => [nameOf(file), fs.readFileSync(file, 'latin1')]));
}

/** Leaves these files in a folder, and no others. */
function setFiles(folder, files) {
  for (const name of fs.readdirSync(folder)) fs.rmSync(path.join(folder, name), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, 'latin1');
    fs.chmodSync(file, 0o644);
  }
}

/** The paths of all packs, retired or not. */
function packsIn(storage) {
  const folder = path.join(storage, 'packs');
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

/** Frees what hours of pruning would: one run retires a pack, and a later one removes it. */
async function pruneFully(app) {
  for (let run = 0; run < 2; run++) {
    const writtenBy = Date.now() + 1;
    await until(() => Date.now() > writtenBy);
    await app.pruner.run(0);
  }
  assert.deepEqual(
    app.logged.filter((line) => line.includes('Could not prune')),
    [],
  );
}

module.exports = { format1, openStored, assertHas, filesIn, setFiles, packsIn, pruneFully };
