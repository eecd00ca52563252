import type { Effect, Program } from './program';

/** Of the options that git's reading commands share, these write a file, run a program or read beyond the repository. */
const BEYOND_READING = {
  unreadable: '--output --ext-diff --textconv --filters --show-signature --open-files-in-pager -O --help',
};
const LOG_TEXTS = '-n -S -G -L --grep --author --since --until --format --pretty --date';
const READS: Program = { does: 'reads', values: LOG_TEXTS, texts: LOG_TEXTS, worse: BEYOND_READING };
const LISTING = '--contains --no-contains --merged --no-merged --points-at --sort --format';

/** Without an option that lists, an operand is the name of a new one. */
const unlessListing: Program['check'] = (operands, options) =>
  operands.length > 0 && !options.has('--list') && !options.has('-l') ? 'other' : undefined;

/** A checkout of files discards their changes, and only the disk can tell a file from a branch. */
export const CHECKOUT: Program = {
  does: 'other',
  values: '-b',
  texts: '-b',
  flags: '-q -t --track --detach',
  past: [1, 'discards'],
  worse: { discards: '-f --force -B -p --patch --ours --theirs --' },
};

const VERBS: Record<string, Program | Effect> = {
  [`status diff log show shortlog describe rev-parse rev-list merge-base ls-files ls-tree cat-file show-ref
    for-each-ref name-rev check-ignore check-attr count-objects diff-tree diff-index diff-files range-diff cherry
    whatchanged show-branch version`]: READS,
  'blame annotate': { ...READS, values: '-L -S', texts: '-L' },
  'symbolic-ref': { does: 'reads', flags: '-q --short', past: [1, 'history'] },
  grep: { ...READS, operands: 'pattern', values: '-e -A -B -C -f', texts: '-e' },
  branch: {
    does: 'reads',
    values: LISTING,
    texts: LISTING,
    flags: '-a -r -v -l -i --all --remotes --verbose --list --show-current --no-color --color',
    worse: { other: '-u --set-upstream-to', history: '-d --delete -D -M -m -C -f --force --move' },
    check: unlessListing,
  },
  tag: {
    does: 'reads',
    values: `${LISTING} -m`,
    texts: `${LISTING} -m`,
    flags: '-l -n --list',
    worse: { other: '-a', history: '-d -f --delete --force' },
    check: unlessListing,
  },
  remote: {
    does: 'reads',
    flags: '-v --verbose',
    verbs: { 'get-url': 'reads', 'show update prune': 'network' },
    otherVerbs: 'guarded',
  },
  config: {
    does: 'reads',
    flags: '-l --list --get --get-all --get-regexp --local --show-origin',
    check: (operands) => (operands.length > 1 || operands.some((one) => !one.includes('.')) ? 'guarded' : undefined),
  },
  reflog: {
    ...READS,
    check: ([first = '']) => (['expire', 'delete', 'drop', 'write'].includes(first) ? 'history' : undefined),
  },
  stash: {
    does: 'other',
    values: '-m --message',
    texts: '-m --message',
    flags: '-u -k -q --include-untracked --keep-index',
    verbs: { 'list show': READS, 'push save pop apply': 'other', 'drop clear': 'discards' },
  },
  'worktree submodule': { does: 'unreadable', flags: '', verbs: { 'list status': 'reads' } },
  // With -f it would put ignored files, which are often secrets, on their way into a commit.
  add: {
    does: 'works',
    flags: '-A -u -N -v -n --all --update --intent-to-add --verbose --dry-run',
    worse: { other: '-f --force' },
  },
  mv: { does: 'works', operands: 'written', flags: '-v -k' },
  rm: { does: 'other', operands: 'written', flags: '-q --cached', worse: { tree: '-r', discards: '-f --force' } },
  commit: {
    does: 'other',
    values: '-m --message -F --file --author --fixup',
    texts: '-m --message --author',
    flags: '-a -q -s -v --all --quiet --signoff --allow-empty --no-edit',
    worse: { history: '--amend', guarded: '-n --no-verify' },
  },
  checkout: CHECKOUT,
  switch: {
    does: 'other',
    values: '-c --create',
    flags: '-q --detach',
    worse: { discards: '-f -C --force --discard-changes' },
  },
  'merge cherry-pick revert': {
    does: 'other',
    values: '-m',
    texts: '-m',
    flags: '-x -n --no-ff --ff-only --no-edit --no-commit --squash --continue',
    worse: { discards: '--abort --skip' },
  },
  restore: {
    does: 'other',
    flags: '--staged -S',
    worse: { discards: '-W --worktree' },
    check: (_, options) => (options.size > 0 ? undefined : 'discards'),
  },
  'reset clean': 'discards',
  'rebase filter-branch filter-repo update-ref replace gc prune': 'history',
  push: 'publishes',
  'fetch pull clone ls-remote': 'network',
  init: 'guarded',
};

export const GIT: Program = {
  does: 'reads',
  values: '-C',
  folder: '-C',
  flags: '-P --no-pager --no-optional-locks',
  verbs: VERBS,
};
