import type { Entry, FileDiff, ToolEntry } from '../transcript/entries';

/** A run with this many steps ends at the next row that is a multiple of it, so a change looks at few rows. */
const LONG_RUN = 40;

/** Finished steps that share the row of the first. */
export type Fold = { ids: string[] } & (
  { kind: 'looks'; files: number; searches: number } | { kind: 'edits'; path: string; added: number; removed: number }
);

type Rows = (row: number) => Entry | undefined;

/** The reads, searches, edits and thoughts around a row, with nothing else between them. `end` is the row after. */
export function runAround(row: number, entryAt: Rows): { start: number; end: number } {
  const isCut = (before: number): boolean =>
    before % LONG_RUN === 0 && Array.from({ length: LONG_RUN }).every((_, back) => isStep(entryAt(before - back - 1)));
  let [start, end] = [row, row + 1];
  if (!isStep(entryAt(row))) return { start, end };
  while (isStep(entryAt(start - 1)) && !isCut(start)) start--;
  while (isStep(entryAt(end)) && !isCut(end)) end++;
  return { start, end };
}

/** One fold for the reads and searches of a run, with the thoughts between its steps, and one for each edited file. */
export function foldsOf(run: readonly Entry[], staysOut: (id: string) => boolean): Fold[] {
  const free = run.filter(({ id }) => !staysOut(id));
  const done = free.filter((entry): entry is ToolEntry => entry.kind === 'tool' && entry.status === 'completed');
  const looks = done.filter(isLook);
  const edits = new Map<string, { ids: string[]; diffs: FileDiff[] }>();
  for (const { id, diffs, decision } of done) {
    const [diff] = diffs;
    if (!diff || diffs.length > 1 || diff.change === 'deleted' || decision?.allowed === false) continue;
    const earlier = edits.get(diff.path) ?? { ids: [], diffs: [] };
    edits.set(diff.path, { ids: [...earlier.ids, id], diffs: [...earlier.diffs, diff] });
  }
  const folds = [...edits].flatMap(([path, { ids, diffs }]): Fold[] =>
    ids.length > 1 ? [{ kind: 'edits', ids, path, ...countsOf(diffs) }] : [],
  );
  if (looks.length < 2) return folds;
  const reads = looks.filter(({ toolKind }) => toolKind === 'read');
  const members = free.filter((entry) =>
    entry.kind === 'tool' ? looks.includes(entry) : entry.kind === 'thought' && entry !== run.at(-1),
  );
  const files = new Set(reads.flatMap(({ id, locations }) => (locations[0] ? locations.map(({ path }) => path) : id)));
  return [
    { kind: 'looks', ids: members.map(({ id }) => id), files: files.size, searches: looks.length - reads.length },
    ...folds,
  ];
}

export function countsOf(diffs: readonly FileDiff[]): { added: number; removed: number } {
  const sum = (name: 'added' | 'removed'): number => diffs.reduce((total, diff) => total + diff[name], 0);
  return { added: sum('added'), removed: sum('removed') };
}

function isStep(entry: Entry | undefined): boolean {
  if (entry?.kind !== 'tool') return entry?.kind === 'thought';
  return isPlainCall(entry) && ['read', 'search', 'edit', 'delete'].includes(entry.toolKind);
}

function isLook({ toolKind, diffs, decision }: ToolEntry): boolean {
  return (toolKind === 'read' || toolKind === 'search') && diffs.length === 0 && decision?.allowed !== false;
}

/** An agent can call a command a read, and the user still wants to see what ran. */
function isPlainCall({ command, mcp, subagent }: ToolEntry): boolean {
  return command === undefined && mcp === undefined && subagent === undefined;
}
