import { constants, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import { oneLine } from '../../base/text';
import {
  cannotBeRead,
  hasLinkedFolder,
  isSameFile,
  isUncaptured,
  leadsElsewhere,
  readContent,
} from '../../checkout/disk';
import { blobIdOf, isHeldAs } from '../../checkout/git-blobs';
import { isLink, isSameContent, type Content, type Uncaptured } from '../../checkout/version';
import { explainGit } from '../../checkout/worktrees/maker';
import type { Worktree } from '../../checkout/worktrees/records';
import type { TreeChange, TreeFile, Trees } from '../../checkout/worktrees/trees';
import { isInside, look, nameIn, resolveLinks } from '../../files/paths';
import { fold } from '../../files/spelling';
import { merge } from '../merge';
import type { UnsavedFiles } from '../pending/file-views';

const READ_AT_ONCE = 4;
const EXECUTABLE = '100755';
const LINK = '120000';

/** What a change of the worktree's comes to in the project. `path` is relative to the project, unless it lies outside. */
export type Arrival = { change: TreeChange; path: string } & (
  | { is: 'clean'; live: Content; merged: Content }
  | { is: 'conflict'; live: Content; theirs: Content; marked?: Content }
  | { is: 'stuck'; reason: string }
);

export type Conflict = Arrival & { is: 'conflict' };

/** Writes nothing. The project's files are taken as the user sees them. */
export async function planApply(
  trees: Trees,
  worktree: Worktree,
  changes: TreeChange[],
  unsaved: UnsavedFiles,
): Promise<Arrival[]> {
  const project = resolveLinks(worktree.projectRoot);
  const nameOf = ({ path }: TreeChange): string => nameIn(worktree.folder, join(worktree.path, path));
  const beforeUser = new Map(
    (await trees.changes(worktree.base, worktree.carried)).map(({ path, before }) => [path, before?.id]),
  );
  const removed = new Set(changes.flatMap((change) => (change.after ? [] : join(project, nameOf(change)))));
  const spellings = new Map<string, string[]>();
  for (const path of changes.map(nameOf)) spellings.set(fold(path), [...(spellings.get(fold(path)) ?? []), path]);

  const plan = async (change: TreeChange): Promise<Arrival> => {
    const [there, path] = [join(worktree.path, change.path), nameOf(change)];
    const stuck = (reason: string, name = path): Arrival => ({ change, path: name, is: 'stuck', reason });
    if (!isInside(worktree.folder, there)) return stuck(t('It lies outside the open folder.'), change.path);
    const here = join(project, path);
    if (hasLinkedFolder(here)) return stuck(leadsElsewhere());
    if (spellings.get(fold(path))?.some((other) => other !== path && isSameFile(project, other, path)))
      return stuck(t('Its name changes only in letter case. Rename it by hand.'));
    const [saved, found] = [readContent(here), change.after ? readContent(there) : null];
    if (isUncaptured(saved)) return stuck(whyNot(saved));
    if (isUncaptured(found)) return stuck(whyNot(found));
    if (found && filesUnder(here).some((file) => !removed.has(file)))
      return stuck(t('The project has a folder of this name.'));

    const live = saved && { ...saved, bytes: (await unsaved.read(here)) ?? saved.bytes };
    const theirs =
      found && live && !isLink(found) && !isLink(live) ? { ...found, mode: modeAfter(live.mode, change) } : found;
    const base = await baseOf(trees, change, live, theirs).catch((error: unknown) => explainGit(error));
    if (typeof base === 'string') return stuck(oneLine(base, 200));
    const isConverted = (content: Content, file?: TreeFile): boolean =>
      !!content && !!file && blobIdOf(content.bytes, file.id) !== file.id;
    const merged = await merge(
      trees.git,
      base,
      live,
      theirs,
      isConverted(base, change.before) || isConverted(theirs, change.after),
    );
    if (!merged.isClean) return { change, path, is: 'conflict', live, theirs, marked: merged.marked };
    // An agent that stashes or cleans takes the user's uncommitted work out of its worktree.
    const undoesUser = beforeUser.has(change.path) && beforeUser.get(change.path) === change.after?.id;
    return undoesUser && !isSameContent(live, merged.content)
      ? { change, path, is: 'conflict', live, theirs }
      : { change, path, is: 'clean', live, merged: merged.content };
  };
  return pMap(changes, plan, { concurrency: READ_AT_ONCE });
}

export function changesNothing(arrival: Arrival): boolean {
  return arrival.is === 'clean' && isSameContent(arrival.live, arrival.merged);
}

/** Git knows of a mode only whether it is executable, so the rest is that of the user's file. */
async function baseOf(trees: Trees, { path, before }: TreeChange, live: Content, theirs: Content): Promise<Content> {
  if (!before) return null;
  const wasLink = before.mode === LINK;
  // That spares a process for each file that the user has not touched, unless git may have converted line endings.
  if (live && isHeldAs(live.bytes, before) && (!theirs || live.bytes.includes('\r') === theirs.bytes.includes('\r')))
    return live;
  const bytes = await trees.blob(before.id, wasLink ? undefined : path);
  return { bytes, mode: live && (wasLink || !isLink(live)) ? live.mode : constants.S_IFREG };
}

function filesUnder(path: string): string[] {
  if (!look(path)?.isDirectory()) return [];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(path, entry.name)) : join(path, entry.name),
  );
}

function modeAfter(mode: number, { before, after }: TreeChange): number {
  if ((before?.mode === EXECUTABLE) === (after?.mode === EXECUTABLE)) return mode;
  return after?.mode === EXECUTABLE ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

function whyNot({ gap }: Uncaptured): string {
  return gap === 'large' ? t('It is over 10 MB, so it could not be undone. Copy it by hand.') : cannotBeRead();
}
