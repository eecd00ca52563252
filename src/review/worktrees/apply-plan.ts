import { join } from 'node:path';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import type { UnsavedFiles } from '../../api/ports';
import { constants, readdirSync } from '../../base/fs';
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
import type { Apply } from '../../checkout/worktrees/records';
import type { TreeChange, TreeFile, Trees } from '../../checkout/worktrees/trees';
import { explainGit } from '../../files/git-failures';
import { isInside, lstatOrUndefined, nameIn, resolveLinks } from '../../files/paths';
import { fold } from '../../files/spelling';
import { merge, type Merged } from '../merge';
import { layersOn, type Account } from './account';
import { discards } from './discarded';
import { movedOnto } from './merge-trees';

const READ_AT_ONCE = 4;
const EXECUTABLE = '100755';
const LINK = '120000';

/** `hasSetUp`: the chat's work could not be told from the set-up's, which comes along. */
type Outcome =
  { is: 'clean'; merged: Content; hasSetUp: boolean } | { is: 'conflict'; theirs: Content; marked?: Content };

/** What a change of the worktree's comes to in the project. `path` is relative to the project, unless it lies outside. */
export type PlannedFile = { change: TreeChange; path: string } & (
  (Outcome & { live: Content }) | { is: 'stuck'; reason: string }
);

/** What has changed in the worktree since an Apply, or else since its start. The project's files are taken as the user sees them. */
export async function planApply(
  account: Account,
  since: Apply | undefined,
  unsaved: UnsavedFiles,
): Promise<PlannedFile[]> {
  const { trees, worktree, shared, now } = account;
  const project = resolveLinks(worktree.projectRoot);
  const nameOf = ({ path }: TreeChange): string => nameIn(worktree.folder, join(worktree.path, path));
  // The commits that the agent has merged from the project are no news to it.
  const layers = shared === account.commit ? account : await layersOn(trees, worktree, shared);
  const from = since ? (await movedOnto(trees, since.tree, since.commit ?? worktree.base, shared)).tree : layers.start;
  const byPath = async (a: string, b: string): Promise<Map<string, TreeChange>> =>
    new Map((await trees.changes(a, b)).map((change) => [change.path, change]));
  const [changes, byUser, bySetUp] = await Promise.all([
    trees.changes(from, now),
    byPath(worktree.base, worktree.carried),
    byPath(layers.carried, layers.start),
  ]);
  const removed = new Set(changes.flatMap((change) => (change.after ? [] : join(project, nameOf(change)))));
  const spellings = new Map<string, string[]>();
  for (const path of changes.map(nameOf)) spellings.set(fold(path), [...(spellings.get(fold(path)) ?? []), path]);

  const plan = async (change: TreeChange): Promise<PlannedFile> => {
    const [there, path] = [join(worktree.path, change.path), nameOf(change)];
    const stuck = (reason: string, name = path): PlannedFile => ({ change, path: name, is: 'stuck', reason });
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
    try {
      const sides = { live, theirs, bySetUp: bySetUp.get(change.path), byUser: byUser.get(change.path) };
      return { change, path, live, ...(await mergeFile(trees, change, sides)) };
    } catch (error) {
      return stuck(oneLine(explainGit(error), 200));
    }
  };
  return pMap(changes, plan, { concurrency: READ_AT_ONCE });
}

interface Sides {
  live: Content;
  theirs: Content;
  /** What was done to the file before the chat began. */
  bySetUp?: TreeChange;
  byUser?: TreeChange;
}

async function mergeFile(trees: Trees, change: TreeChange, { live, theirs, bySetUp, byUser }: Sides): Promise<Outcome> {
  const load = (file?: TreeFile): Promise<Content> => versionOf(trees, change.path, file, live, theirs);
  const isConverted = (content: Content, file?: TreeFile): boolean =>
    !!content && !!file && blobIdOf(content.bytes, file.id) !== file.id;
  const mergeFrom = async (file?: TreeFile): Promise<Merged> => {
    const base = await load(file);
    return merge(trees.git, base, live, theirs, isConverted(base, file) || isConverted(theirs, change.after));
  };
  const alone = await mergeFrom(change.before);
  const withSetUp =
    !alone.isClean && bySetUp && bySetUp.after?.id === change.before?.id ? await mergeFrom(bySetUp.before) : undefined;
  const merged = withSetUp ?? alone;
  if (!merged.isClean) return { is: 'conflict', theirs, marked: merged.marked };
  const work = byUser && { committed: await load(byUser.before), carried: await load(byUser.after) };
  if (!work || !discards(work, live, merged.content))
    return { is: 'clean', merged: merged.content, hasSetUp: withSetUp !== undefined };
  const both = await merge(trees.git, null, live, merged.content);
  return { is: 'conflict', theirs, marked: both.isClean ? undefined : both.marked };
}

export function changesNothing(planned: PlannedFile): boolean {
  return planned.is === 'clean' && isSameContent(planned.live, planned.merged);
}

/** Git knows of a mode only whether it is executable, so the rest is that of the user's file. */
async function versionOf(
  trees: Trees,
  path: string,
  file: TreeFile | undefined,
  live: Content,
  theirs: Content,
): Promise<Content> {
  if (!file) return null;
  const wasLink = file.mode === LINK;
  // That spares a process for each file that the user has not touched, unless git may have converted line endings.
  if (live && isHeldAs(live.bytes, file) && (!theirs || live.bytes.includes('\r') === theirs.bytes.includes('\r')))
    return live;
  const bytes = await trees.blob(file.id, wasLink ? undefined : path);
  return { bytes, mode: live && (wasLink || !isLink(live)) ? live.mode : constants.S_IFREG };
}

function filesUnder(path: string): string[] {
  if (!lstatOrUndefined(path)?.isDirectory()) return [];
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
