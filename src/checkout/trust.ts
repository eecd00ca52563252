import { LRUCache } from 'lru-cache';
import { isWithin } from '../files/paths';
import { isOnDisk, type WorktreeRecords } from './worktrees/records';

const REMEMBERED_FOLDERS = 500;

/** Where this window may run things: in a folder that is open, or in our worktree of one. */
export class Trust {
  /** Asking takes several looks at the disk, and is done for every list of changes. */
  private readonly known = new LRUCache<string, boolean>({ max: REMEMBERED_FOLDERS });

  constructor(
    private readonly openFolders: () => string[],
    private readonly records: WorktreeRecords,
  ) {
    records.onChange(() => this.known.clear());
  }

  /** As it was last found. */
  readonly hasFolder = (folder: string): boolean => this.known.get(this.keyOf(folder)) ?? this.hasFolderNow(folder);

  /** For acting there: another window or a command may have removed a worktree. */
  readonly hasFolderNow = (folder: string): boolean => {
    const isTrusted = this.isOpen(folder) || this.projectRootOf(folder) !== null;
    this.known.set(this.keyOf(folder), isTrusted);
    return isTrusted;
  };

  readonly isOpen = (folder: string): boolean => this.openFolders().some((open) => isWithin(open, folder));

  /** Null unless the folder is in a worktree of ours, of a project that is open. */
  readonly projectRootOf = (folder: string | null): string | null => {
    const worktree = this.records.at(folder);
    const isUsable = worktree && !worktree.unfinished && isOnDisk(worktree) && this.isOpen(worktree.projectRoot);
    return isUsable ? worktree.projectRoot : null;
  };

  private keyOf(folder: string): string {
    return [folder, ...this.openFolders()].join('\0');
  }
}
