const assert = require('node:assert/strict');
const { ChatState } = require('../../src/model/transcript/chat-state');
const { looksLabel } = require('../../src/model/labels/labels');
const { initialStatus } = require('../../src/model/status/status');
const { answerBefore } = require('../../src/model/status/summary');
const { parseFence, terminalLine } = require('../../src/model/text/fences');
const { Folds } = require('../../src/webview/transcript/folds');

const tool = (toolKind, rest) => ({ kind: 'tool', toolKind, status: 'completed', diffs: [], locations: [], ...rest });
const read = (path, rest) => tool('read', { locations: [{ path }], ...rest });
const edit = (path, added) => tool('edit', { diffs: [{ path, change: 'modified', added, removed: 1 }] });
const search = tool('search');
const thought = { kind: 'thought', text: 'Hm' };

function stateOf(entries) {
  const state = new ChatState(initialStatus('Agent', '/'));
  entries.forEach((entry, row) => state.apply({ type: 'add', entry: { id: String(row), ...entry } }));
  return state;
}

/** What each row that is not empty shows: the number of its own entry, or a fold. */
function linesOf(state, folds) {
  return state.rows.flatMap((id, row) => {
    const fold = folds.at(row);
    if (typeof fold === 'number') return [];
    if (!fold) return row;
    return fold.kind === 'looks' ? looksLabel(fold) : `${fold.path} +${fold.added} -${fold.removed}`;
  });
}

function lines(entries, keptOut = []) {
  const state = stateOf(entries);
  const folds = new Folds(state, new Set(keptOut));
  folds.refresh(state.rows.keys());
  return linesOf(state, folds);
}

describe('the steps of a turn', () => {
  it('fold to a line for what was looked at, and one for each edited file', () => {
    const steps = [thought, read('a'), search, edit('a', 2), thought, read('a'), read('b'), edit('b', 1), edit('a', 3)];
    assert.deepEqual(lines([...steps, thought]), ['Read 2 files, 1 search', 'a +5 -2', 7, 9]);
    assert.deepEqual(lines([search, search]), ['2 searches']);
    assert.deepEqual(lines([thought, read('a')]), [0, 1]);
  });

  it('do not fold across an answer or a command', () => {
    const pair = [read('a'), read('b')];
    const between = [{ kind: 'answer', text: 'So' }, read('c', { command: 'cat c' }), read('c', { mcp: 'fs: read' })];
    for (const other of between)
      assert.deepEqual(lines([...pair, other, ...pair]), ['Read 2 files', 2, 'Read 2 files']);
  });

  it('stay out while they run, if they did not succeed, and if the user has had them in hand', () => {
    const odd = ['running', 'failed', 'rejected', 'denied', 'unknown'].map((status) => read('x', { status }));
    assert.deepEqual(lines([read('a'), ...odd, read('b'), read('c')], ['7']), ['Read 2 files', 1, 2, 3, 4, 5, 7]);
  });

  it('fold the same step by step, a page at a time and all at once', () => {
    const kinds = [read('a'), search, edit('a', 1), thought, read('b'), edit('b', 1), read('c', { status: 'failed' })];
    const entries = Array.from({ length: 300 }, (_, row) =>
      [3, 39, 130, 160].includes(row) ? { kind: 'answer', text: '' } : kinds[((row * row) % 11) % kinds.length],
    );
    const live = stateOf([]);
    const liveFolds = new Folds(live, new Set());
    entries.forEach((entry, row) => {
      const id = String(row);
      live.apply({
        type: 'add',
        entry: entry.kind === 'tool' ? tool('other', { id, status: 'running' }) : { id, ...entry },
      });
      liveFolds.refresh([row]);
      live.apply({ type: 'update', entry: { id, ...entry } });
      liveFolds.refresh([row]);
    });
    const paged = new ChatState(live.status, entries.length);
    const pagedFolds = new Folds(paged, new Set());
    for (const start of [260, 240, 0, 200, 120, 160, 40, 80]) {
      paged.fill(live.range(start, start + 40));
      pagedFolds.refresh(Array.from({ length: 40 }, (_, index) => start + index));
    }
    assert.deepEqual(linesOf(live, liveFolds), lines(entries));
    assert.deepEqual(linesOf(paged, pagedFolds), lines(entries));
  });
});

describe('an answer', () => {
  it('is copied whole, without the turn before it', () => {
    const answer = (text) => ({ kind: 'answer', text });
    const [user, end] = [{ kind: 'user' }, { kind: 'end' }];
    const state = stateOf([user, answer('Old'), end, user, answer('One\n'), thought, search, answer('\n\nTwo'), end]);
    assert.equal(answerBefore(state, '8'), 'One\n\nTwo');
  });

  it('names the file that a block of code is from', () => {
    const source = (label, href) => ({ label, href });
    assert.deepEqual(parseFence('12:16:src/a.ts'), { language: 'ts', source: source('src/a.ts:12-16', 'src/a.ts:12') });
    assert.deepEqual(parseFence('3:3:C:\\my app\\Makefile'), {
      language: 'makefile',
      source: source('C:\\my app\\Makefile:3', 'C:\\my app\\Makefile:3'),
    });
    assert.deepEqual(parseFence('python:a/b.py'), { language: 'python', source: source('a/b.py', 'a/b.py') });
    assert.deepEqual(['js title="x"', ''].map(parseFence), [{ language: 'js' }, { language: '' }]);
  });

  it('offers the terminal only one line of shell with nothing hidden in it', () => {
    assert.equal(terminalLine('$ npm test -- -g "缓存"\n', 'bash'), 'npm test -- -g "缓存"');
    for (const code of ['a\nb\n', 'a\n\n', 'a\rb', 'a\tb', 'a\x1b[201~', 'a\x0f', 'a\x85', 'a\u2028', 'a\u202E', ' \n'])
      assert.equal(terminalLine(code, 'sh'), undefined, JSON.stringify(code));
    assert.equal(terminalLine('run()\n', 'js'), undefined);
  });
});
