const assert = require('node:assert/strict');
const fs = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const fc = require('fast-check');
const { treeOf } = require('../support/files');
const { SEED } = require('../support/properties');
const { SharedFolder } = require('../support/shared-folder');

const FIRST_SEED = Number(process.env.MODEL_SEED ?? SEED.seed);
const RUNS = Number(process.env.MODEL_RUNS ?? 12);
/** Each reaches a case that few seeds do. */
const RARE_SEEDS = [311, 1356, 1893];
const STEPS = 12;
/** How often each is drawn. */
const WEIGHTS = {
  turn: 7,
  twoTurns: 1,
  killedTurn: 1,
  hand: 2,
  handMove: 1,
  commit: 1,
  branch: 1,
  stash: 2,
  keep: 1,
  undo: 3,
  undoAndRedo: 2,
  killedUndo: 1,
  redo: 1,
  rewind: 1,
  prune: 1,
  reload: 1,
};

/** As in real code, where each function ends in lines that many others have too. */
const TAILS = [['}', ''], ['end'], ['  log', '}', '']];

const isUnique = (line) => /\d/.test(line);
const linesOf = (text) => text.toString().split('\n').filter(isUnique);
const without = (lines, others) => lines.filter((line) => !others.includes(line));

/** A unique line starts with its author: `old`, `user`, `chat0` or `chat1`. If lines repeat, each has a tail. */
class Model {
  app = new SharedFolder();
  story = [];
  count = 0;
  kept = new Set();
  /** Lines that were not on disk when their chat's work was kept, and may or may not have been kept with it. */
  perhapsKept = new Set();
  written = [];
  /** The user has overwritten a line in the turn that wrote it, which can leave a change with no known author. */
  isContested = false;
  /** By line, the one that it took the place of. */
  replaced = new Map();

  constructor(seed, linesRepeat) {
    this.linesRepeat = linesRepeat;
    this.random = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 600 });
  }

  async play() {
    const lines = () => this.withTails(Array.from({ length: 8 }, () => `old ${this.count++}`));
    await this.app.open({ a: lines(), b: lines(), c: lines() });
    const acts = Object.entries(WEIGHTS).flatMap(([act, weight]) => Array(weight).fill(act));
    for (let step = 0; step < STEPS; step++) {
      const [act, who] = [this.pick(acts), this.pick([0, 1])];
      this.story.push(`${act} ${who}`);
      const git = treeOf(this.app.profile.file('.git'));
      await this[act](who);
      for (const index of [0, 1]) await this.checkList(index);
      for (const text of Object.values(this.app.files))
        assert.deepEqual(text.split('\n').slice(0, -1), this.withTails(linesOf(text)), 'a line has lost its tail');
      if (!['commit', 'branch', 'stash'].includes(act)) assert.deepEqual(treeOf(this.app.profile.file('.git')), git);
    }
  }

  withTails(lines) {
    return lines.flatMap((line) => [line, ...(this.linesRepeat ? TAILS[line.split(' ')[1] % TAILS.length] : [])]);
  }

  pick(items) {
    return items[this.random.pop() % items.length];
  }

  get onDisk() {
    return Object.values(this.app.files).flatMap(linesOf);
  }

  get inHead() {
    return (this.head ??= linesOf(this.app.git('grep', '-h', '', 'HEAD')));
  }

  async checkList(who) {
    const { changes } = this.app.nth(who);
    await changes.list.refresh();
    const isJudged = (line) => line.startsWith(`chat${who}`) && !this.perhapsKept.has(line);
    const listed = [];
    for (const name of changes.pending.keys()) {
      const lines = without(linesOf(this.app.files[name] ?? ''), linesOf((await changes.original(name)) ?? ''));
      listed.push(...lines);
      const isUnknown = ({ pieces }) => this.isContested && pieces.some(({ record }) => record.author === 'unknown');
      const clean = (await changes.hunksOf(name)).filter((hunk) => !hunk.conflict && !isUnknown(hunk));
      const shown = clean.flatMap(({ live }) => this.app.files[name].split('\n').slice(live.start, live.end));
      assert.deepEqual(
        shown.filter((line) => lines.includes(line) && !line.startsWith(`chat${who}`)),
        [],
        `chat${who} lists another's line`,
      );
    }
    const unreviewed = without(this.onDisk, [...this.kept, ...this.inHead]);
    assert.deepEqual(listed.filter(isJudged).sort(), unreviewed.filter(isJudged).sort(), `the list of chat${who}`);
  }

  /** A file with a line added or replaced, or a new one. */
  change(author) {
    const name = this.pick([...this.app.names, ...this.app.names, `new${this.count}`]);
    const lines = linesOf(this.app.files[name] ?? '');
    const [line, at] = [`${author} ${this.count++}`, this.pick([...lines.keys(), lines.length])];
    const [old] = lines.splice(at, this.pick([0, 0, 1]), line);
    this.replaced.set(line, old);
    this.written.push(line);
    this.story.push(`  ${line} in ${name} at ${at}${old ? ` for ${old}` : ''}`);
    return [name, this.withTails(lines)];
  }

  move() {
    const from = this.pick(this.app.names);
    const to = this.pick([`moved${this.count++}`, from.toUpperCase()]);
    this.story.push(`  ${from} → ${to}`);
    if (!this.app.profile.has(to)) fs.renameSync(this.app.profile.file(from), this.app.profile.file(to));
  }

  async work(who, kinds = ['edit', 'edit', 'edit', 'command', 'move', 'hand']) {
    const [{ app }, chat, kind] = [this, this.app.nth(who), this.pick(kinds)];
    this.story.push(`  ${kind}:`);
    if (kind === 'edit') app.edit(chat, ...this.change(`chat${who}`));
    if (kind === 'command') await app.command(chat, () => app.write(...this.change(`chat${who}`)));
    if (kind === 'move') await app.command(chat, () => this.move());
    if (kind === 'hand') {
      this.hand();
      this.isContested ||= this.replaced.get(this.written.at(-1))?.startsWith('chat');
    }
    await nextTurn();
  }

  async turn(who) {
    await this.app.beginTurn(this.app.nth(who));
    for (let left = this.pick([1, 2, 3]); left > 0; left--) await this.work(who);
    await this.app.nth(who).changes.tracker.end();
  }

  async twoTurns(who) {
    for (const index of [0, 1]) await this.app.beginTurn(this.app.nth(index));
    for (const index of [who, 1 - who, who]) await this.work(index);
    for (const index of [0, 1]) await this.app.nth(index).changes.tracker.end();
  }

  async killedTurn(who) {
    await this.app.chats.flush();
    await this.app.beginTurn(this.app.nth(who));
    for (let left = this.pick([1, 2]); left > 0; left--) await this.work(who, ['edit', 'command', 'move']);
    await this.app.freeze()();
  }

  hand() {
    this.app.write(...this.change('user'));
  }

  handMove() {
    this.move();
  }

  commit() {
    this.app.git('add', '.');
    this.app.git('commit', '--allow-empty', '-m', `Commit ${this.count++}`);
    this.head = undefined;
  }

  branch() {
    if (this.isDirty) this[this.stashedOn ? 'commit' : this.pick(['commit', 'stash'])]();
    this.onOther = !this.onOther;
    this.app.git('checkout', this.onOther ? 'other' : 'main');
    this.head = undefined;
  }

  stash() {
    const head = this.app.git('rev-parse', 'HEAD').toString();
    if (this.isDirty) {
      this.app.git('stash', '-u');
      this.stashedOn = head;
    } else if (this.stashedOn === head) {
      this.app.git('stash', 'pop');
      this.stashedOn = undefined;
    }
    this.story.push(this.stashedOn ? '  stashed' : '  popped');
  }

  get isDirty() {
    return this.app.git('status', '--short').length > 0;
  }

  async keep(who) {
    const selected = this.select(who);
    const own = this.written.filter((line) => line.startsWith(`chat${who}`));
    for (const line of without(own, without(this.onDisk, this.inHead))) this.perhapsKept.add(line);
    const lines = selected.flatMap(({ path }) => linesOf(this.app.files[path] ?? ''));
    for (const line of own) if (lines.includes(line)) this.kept.add(line);
    await this.app.nth(who).changes.keep(selected);
  }

  select(who) {
    const all = [...this.app.nth(who).changes.pending.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    const selected = all.length > 0 && this.pick([true, false]) ? [this.pick(all)] : all;
    this.story.push(`  of ${selected.map(({ path }) => path)}`);
    return selected;
  }

  /** What may be the user's own work is left, as it is by default. */
  knownOf(files) {
    const sourcesOf = (parts) => parts.map(({ source }) => source).filter((source) => source !== 'other');
    return files.map(({ path, parts }) => ({ path, sources: this.isContested ? sourcesOf(parts) : undefined }));
  }

  /** Runs something that writes files, which may take only the given lines. */
  async taking(mayTake, task) {
    const before = this.onDisk;
    const outcome = await task();
    this.story.push(`  ${JSON.stringify(outcome)}`);
    assert.deepEqual(
      without(before, this.onDisk).filter((line) => !mayTake(line)),
      [],
      'lines are lost',
    );
    assert.equal(new Set(this.onDisk).size, this.onDisk.length, 'a line is there twice');
    return outcome;
  }

  isOwn(who, line) {
    return line.startsWith(`chat${who}`) && !this.inHead.includes(line);
  }

  undo(who) {
    const mayTake = (line) => this.isOwn(who, line) && !this.kept.has(line);
    return this.taking(mayTake, () => this.app.nth(who).changes.undo(this.knownOf(this.select(who))));
  }

  async undoAndRedo(who) {
    const before = this.app.files;
    const { undoId } = await this.undo(who);
    if (undoId) await this.app.nth(who).changes.redo(undoId);
    assert.deepEqual(this.app.files, before);
  }

  async killedUndo(who) {
    const { changes } = this.app.nth(who);
    const [before, earlier] = [this.app.files, [...changes.journal.undos.keys()]];
    await this.app.chats.flush();
    const moments = [];
    let isOver = false;
    const undoing = this.undo(who).finally(() => (isOver = true));
    for (let last; !isOver; await nextTurn()) {
      const now = JSON.stringify(this.app.files);
      if (now !== last) moments.push(this.app.freeze());
      last = now;
    }
    await undoing;
    await this.pick(moments)();
    const reopened = this.app.nth(who).changes;
    const cutOff = [...reopened.journal.undos.values()].find(
      ({ id, writes }) => !earlier.includes(id) && writes.length,
    );
    if (cutOff) await reopened.redo(cutOff.id);
    assert.deepEqual(this.app.files, before);
  }

  async redo(who) {
    const { changes } = this.app.nth(who);
    if (![...changes.journal.undos.values()].some(({ writes }) => writes.length > 0)) return;
    const replaced = [...this.replaced].flatMap(([line, old]) => (line.startsWith(`chat${who}`) ? [old] : []));
    await this.taking(
      (line) => replaced.includes(line),
      () => changes.redo(),
    );
  }

  async rewind(who) {
    const { changes, timeline } = this.app.nth(who);
    const { id } = this.pick(timeline.state.range().entries.filter(({ kind }) => kind === 'user'));
    const { files } = await changes.rewinds.preview(id);
    await this.taking(
      (line) => this.isOwn(who, line),
      () => changes.rewinds.rewind(id, { files: this.knownOf(files) }, true),
    );
    for (const line of without([...this.kept], this.onDisk)) this.perhapsKept.add(line);
  }

  async prune() {
    await this.app.chats.flush();
    for (const graceMs of [0, 0]) await this.app.pruner.run(graceMs);
  }

  reload() {
    return this.app.reopen();
  }
}

describe('two chats, their commands, a user and git in one folder', () => {
  const seeds = Array.from({ length: RUNS }, (_, run) => FIRST_SEED + run);
  const runs = seeds.flatMap((seed) => [
    [seed, false],
    [seed, true],
  ]);
  for (const [seed, linesRepeat] of process.env.MODEL_SEED
    ? runs
    : [...runs, ...RARE_SEEDS.map((rare) => [rare, false])]) {
    it(`lose no line, and each chat lists its own (seed ${seed}, ${linesRepeat ? 'repeating' : 'unique'} lines)`, async () => {
      const model = new Model(seed, linesRepeat);
      try {
        await model.play();
      } catch (error) {
        throw new Error(`${model.story.join('\n')}\n${JSON.stringify(model.app.files)}\n${error.message}`, {
          cause: error,
        });
      } finally {
        await model.app.dispose();
      }
    });
  }
});
