import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { errorMessage } from '../base/text';
import { isUncaptured, readContent, removeEmptyFolders, replaceContent } from '../checkout/disk';
import type { FolderSnapshots } from '../checkout/snapshots';
import { gapOf, isSameContent, MAX_FILE_BYTES, type Content, type Gap, type Version } from '../checkout/version';
import { Conflict, revert } from './hunks';
import type { Change } from './ledger';

const REGULAR_FILE = 0o100644;

/** The editor's side of a file. */
export interface UnsavedFiles {
  /** What saving would write; undefined if there is nothing to save. */
  read(path: string): Promise<Buffer | undefined>;
  /** False if that failed, or would damage the file. */
  save(path: string): Promise<boolean>;
}

/** Why a file was left as it is. A conflict's `line` counts from 0. */
export interface Refusal {
  path: string;
  reason: string;
  conflict?: { line?: number };
}

export type Transform = (live: Content) => Content | Promise<Content>;
type Versions = Pick<Change, 'before' | 'after'>;

export function explainGap(gap: Gap): string {
  return {
    ignored: t('It is ignored by git, so no copy of it was taken.'),
    large: t('It is or was larger than {0} MB, and no copy is taken of such a file.', MAX_FILE_BYTES / 2 ** 20),
    outside: t("It is outside the chat's folder, so no copy of it was taken."),
    moved: t('It was moved here, and undoing that could delete its only copy.'),
    unreadable: t('It could not be read, so no copy of it was taken.'),
    noSnapshot: t('No snapshot was taken before the turn that changed it.'),
  }[gap];
}

export function refusal(path: string, error: unknown): Refusal {
  if (!(error instanceof Conflict)) return { path, reason: errorMessage(error) };
  const { line } = error;
  const reason =
    line === undefined ? t('It has been edited since.') : t('It has been edited since, at line {0}.', line + 1);
  return { path, reason, conflict: { line } };
}

/** Rewrites a folder's files, each wholly or not at all, and keeps a copy of what it replaces. */
export class Restorer {
  constructor(
    private readonly snapshots: FolderSnapshots,
    private readonly unsaved: UnsavedFiles,
  ) {}

  /** The file as the user sees it. */
  async live(path: string): Promise<Content> {
    const [onDisk, bytes] = await Promise.all([this.onDisk(path), this.unsaved.read(this.absolute(path))]);
    return bytes ? { bytes, mode: onDisk?.mode ?? REGULAR_FILE } : onDisk;
  }

  /** Takes changes out of a file, the last first. */
  reverting(changes: Versions[]): Transform {
    const { blobs } = this.snapshots;
    return async (live) => {
      const gap = changes.map(gapOf).find(Boolean);
      if (gap) throw new Error(explainGap(gap));
      let content = live;
      for (const { before, after } of changes.toReversed()) {
        content = revert(await blobs.load(before), await blobs.load(after), content);
      }
      return content;
    };
  }

  /** Whether the file would change. Throws what `apply` would. */
  async preview(path: string, transform: Transform): Promise<boolean> {
    const live = await this.live(path);
    return !isSameContent(live, await transform(live));
  }

  /** `goal` is the version aimed at; if it was absent, so may some folders have been. Undefined if nothing changed. */
  async apply(path: string, transform: Transform, goal?: Version): Promise<Versions | undefined> {
    const { blobs, folder } = this.snapshots;
    // Unsaved text that lacks the change is older than the disk, and is left to the editor.
    if ((await this.unsaved.read(this.absolute(path))) && (await this.preview(path, transform))) {
      if (!(await this.unsaved.save(this.absolute(path))))
        throw new Error(t('Save it or revert it in the editor first.'));
    }
    const live = await this.onDisk(path);
    const content = await transform(live);
    if (isSameContent(live, content)) return undefined;
    const versions = { before: await blobs.storeDurably(live), after: await blobs.store(content) };
    await replaceContent(folder, path, live, content);
    if (!content && goal?.is === 'absent' && goal.folder) await removeEmptyFolders(folder, path, goal.folder);
    return versions;
  }

  async onDisk(path: string): Promise<Content> {
    const found = await readContent(this.absolute(path));
    if (isUncaptured(found)) throw new Error(explainGap(found.gap));
    return found;
  }

  private absolute(path: string): string {
    return resolve(this.snapshots.folder, path);
  }
}
