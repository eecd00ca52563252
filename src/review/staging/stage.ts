import { isAbsolute, join } from 'node:path';
import { t } from '@vscode/l10n';
import { hasWords } from '../../base/text';
import type { Checkout } from '../../checkout/checkouts';
import { holds } from '../../checkout/disk';
import { blobIdOf, type TreeEntry } from '../../checkout/git-blobs';
import { isLink } from '../../checkout/version';
import type { Git } from '../../files/git';
import type { Author } from '../../model/changes';
import type { Journal } from '../journal/journal';
import { ALL, MODE, MOVE } from '../journal/lines';
import { ENDING } from '../lines';
import type { FileView } from '../pending/file-view';
import { byAuthors, FileViews } from '../pending/file-views';
import { unreadableInGit } from '../refusals';
import { bytesOf, endingOfText, textOf, type Text } from '../weave/text';
import { GitIndex } from './git-index';
import { StagedLines } from './staged-lines';

export interface Staged {
  done: string[];
  refused: { path: string; reason: string }[];
}

/** A file with the chat's work. The index has it as `entry`, and is to have it at `to`. */
interface File {
  view: FileView;
  entry?: TreeEntry;
  to: string;
  /** What the chat's lines go into: that entry, or HEAD's if the file's deletion is staged and has been undone. */
  base?: TreeEntry;
  /** What `git add` makes of it. */
  added?: TreeEntry;
  lines?: StagedLines;
  text?: Text;
  reason?: string;
}

/** Puts the work of some authors into git's index, and takes out what has been undone. */
export class Stager {
  constructor(
    private readonly git: Git,
    private readonly checkout: Checkout,
    private readonly journal: Journal,
    private readonly authors: Author[],
  ) {}

  /** In one change of the index, or of a file that stands in for it. */
  async stage(indexFile?: string): Promise<Staged> {
    const index = await GitIndex.read(this.git, this.checkout, indexFile);
    const all = await this.filesIn(index, this.journal.paths);
    const ignored = await index.ignoredAmong(all.flatMap(({ entry, to }) => (entry || index.obstacleAt(to) ? [] : to)));
    const files = all.filter(({ to }) => !ignored.has(to));
    const onDisk = files.filter(({ view, reason }) => view.live && !reason);
    const added = await index.asAdded(onDisk.map(({ to }) => to));
    for (const file of onDisk) {
      file.added = added.get(file.to);
      if (!holds(join(this.checkout.folder, file.to), file.view.live))
        file.reason = t('It has just changed. Try again.');
    }
    await this.select(files.filter(({ reason, entry, added: whole }) => !reason && (!whole || whole.id !== entry?.id)));
    refuseMovedWork(files);

    const ids = await this.store(
      index,
      files.filter(({ reason }) => !reason),
    );
    const changes = [...ids].flatMap(([file, id]) => {
      const { view, entry, to } = file;
      const next = id === undefined ? undefined : { name: to, id, mode: modeOf(file, this.journal) };
      const isSame = next?.id === entry?.id && next?.mode === entry?.mode && next?.name === entry?.name;
      return isSame ? [] : { path: view.path, entry, next };
    });
    await index.update(
      changes.flatMap(({ entry }) => entry ?? []),
      changes.flatMap(({ next }) => next ?? []),
    );
    return {
      done: changes.map(({ path }) => path),
      refused: files.flatMap(({ view: { path }, reason }) => (reason ? { path, reason } : [])),
    };
  }

  /** Those of some files whose undone work the index still has. */
  async stillStaged(paths: string[]): Promise<string[]> {
    const some = await GitIndex.changedAmong(this.git, this.checkout, paths);
    const files = some.length > 0 ? await this.filesIn(await GitIndex.read(this.git, this.checkout), some) : [];
    await this.select(files);
    const isStale = (file: File): boolean => {
      const { view, entry, base, to, lines } = file;
      const hasMode = view.pieces.some(({ key }) => key === MODE) || modeOf(file, this.journal) === (base?.mode ?? 0);
      return !!lines?.hasUndone || to !== view.path || base !== entry || !hasMode;
    };
    return files.filter(isStale).map(({ view }) => view.path);
  }

  private async filesIn(index: GitIndex, paths: string[]): Promise<File[]> {
    const { checkout, journal } = this;
    const { entries } = index;
    const files: File[] = [];
    const inside = paths.filter((path) => !isAbsolute(path)).sort();
    for await (const view of new FileViews(checkout, journal).of(inside, byAuthors(journal, this.authors))) {
      const { path, live, pieces, history } = view;
      const entry = entries.get(path) ?? entries.get(pieces.findLast(({ key }) => key === MOVE)?.record.from ?? path);
      const movedBack = history.records.find(({ id }) => journal.verdictOn([id, MOVE]) === 'undone')?.from;
      const to = movedBack !== undefined && entry && !live && !entries.has(movedBack) ? movedBack : path;
      const reason = index.obstacleAt(path) ?? index.obstacleAt(entry?.name ?? path) ?? obstacleIn(view);
      const isBack =
        !entry &&
        live &&
        history.records.some(({ id, after }) => after.is === 'absent' && journal.verdictOn([id, ALL]) === 'undone');
      const base = entry ?? (isBack ? view.git?.entry : undefined);
      if (pieces.length > 0 || (!reason && base)) files.push({ view, entry, base, to, reason });
    }
    return files;
  }

  private async select(files: File[]): Promise<void> {
    const { checkout, journal, authors } = this;
    const contents = await checkout.repositories
      .at('')
      .blobs.inFolder(
        files.flatMap(({ base, view }) =>
          base ? { entry: base, likely: () => Promise.resolve([view.original]) } : [],
        ),
      );
    for (const file of files) {
      const { view, base } = file;
      const content = base ? contents.get(base) : null;
      const inIndex = textOf(content ?? null);
      const hunks = view.history.records.flatMap((record) =>
        view.weave
          .hunksOf(record)
          .filter(({ key }) => authors.includes(record.author) || journal.verdictOn([record.id, key]) === 'undone'),
      );
      file.lines = new StagedLines(view, hunks, inIndex);
      // New lines get the index's line ending, where the folder has another.
      const [stored, before] = [inIndex, textOf(view.original)].map(endingOfText);
      const ending = isConverted(file) || (before ?? stored) !== stored ? stored : undefined;
      // An empty entry may only say that the file is to be added.
      const isUntracked = !base || (inIndex.lines.length === 0 && !view.head?.kind);
      const isWhole =
        file.lines.isAllOwn &&
        (isConverted(file) || endingOfText(textOf(view.git?.content ?? content ?? null)) === before || !before);
      file.text = isWhole
        ? textOf(view.live)
        : file.lines.text((line) => (ending ? line.replace(ENDING, ending) : line));
      if (content === undefined) file.reason = unreadableInGit();
      else if (isUntracked && view.original?.bytes.length && view.live && view.pieces.length > 0)
        file.reason = t('Git does not track it, and not all of it is from this chat.');
      else if (!file.text) file.reason = mixedReason();
    }
  }

  /** The id of each file's new blob, unless it is to leave the index. */
  private async store(index: GitIndex, files: File[]): Promise<Map<File, string | undefined>> {
    const ids = new Map<File, string | undefined>();
    const partial: { file: File; bytes: Buffer }[] = [];
    for (const file of files) {
      const bytes = file.text ? bytesOf(file.text) : file.view.live?.bytes;
      ids.set(file, bytes && file.added?.id);
      if (bytes && !file.view.live?.bytes.equals(bytes)) partial.push({ file, bytes });
    }
    const doubtful = partial.flatMap(({ file }) => (isConverted(file) || !file.added ? file.to : []));
    const filtered = await this.checkout.repositories.at('').blobs.convertedAmong(doubtful);
    const stored = await index.store(
      partial.map(({ file: { to }, bytes }) => ({ bytes, path: filtered.has(to) ? to : undefined })),
    );
    partial.forEach(({ file }, nth) => ids.set(file, stored[nth]));
    return ids;
  }
}

function mixedReason(): string {
  return t("This chat's lines cannot be told apart from somebody else's there.");
}

function obstacleIn({ pieces }: FileView): string | undefined {
  if (pieces.some(({ gap, problem }) => gap ?? problem)) return t('There is no copy to tell what this chat changed.');
  return pieces.some(({ obstacle }) => obstacle) ? mixedReason() : undefined;
}

/** Somebody else's work that the chat has only moved, in a file or with one, is not the chat's. */
function refuseMovedWork(files: File[]): void {
  const worded = (lines: string[] = []): string[] => lines.map((line) => line.trim()).filter(hasWords);
  const sides = files.map((file) => ({
    file,
    added: worded(file.lines?.added),
    displaced: worded(file.lines?.displaced),
  }));
  const allAdded = new Set(sides.flatMap(({ added }) => added));
  const moved = new Set(sides.flatMap(({ displaced }) => displaced).filter((line) => allAdded.has(line)));
  for (const { file, added, displaced } of sides)
    if ([...added, ...displaced].some((line) => moved.has(line))) file.reason ??= mixedReason();
  const byPath = new Map(files.map((file) => [file.view.path, file]));
  for (const file of files) {
    const ends = [
      file,
      ...file.view.pieces.flatMap(({ record }) => record.tiedTo ?? []).flatMap((path) => byPath.get(path) ?? []),
    ];
    if (ends.length > 1 && ends.some(({ reason, lines }) => reason ?? lines?.isTangled))
      for (const end of ends) end.reason ??= mixedReason();
  }
}

/** Git stores other bytes than the file has. */
function isConverted({ view: { live }, added }: File): boolean {
  return !!live && !!added && blobIdOf(live.bytes, added.id) !== added.id;
}

/** The index's own, unless the chat has changed the mode or replaced the file, or that has been undone. */
function modeOf({ view, base, added }: File, journal: Journal): number {
  const isChanged = view.pieces.some(({ key, hunk }) => key === MODE || hunk?.from !== hunk?.to);
  for (const { id, before, after } of isChanged ? [] : view.history.records) {
    const [was, is] = [before, after].map((version) => (version.is === 'present' ? gitModeOf(version) : undefined));
    if (was && was !== is && is === base?.mode && [MODE, ALL].some((key) => journal.verdictOn([id, key]) === 'undone'))
      return was;
  }
  return (isChanged ? (added ?? base) : (base ?? added))?.mode ?? 0;
}

function gitModeOf(file: { mode: number }): number {
  return isLink(file) ? 0o120000 : file.mode & 0o100 ? 0o100755 : 0o100644;
}
