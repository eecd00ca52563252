import type { FileChange } from '../../checkout/file-changes';
import type { Checkpoint, Scan } from '../../checkout/observer';
import type { FileDiff } from '../../model/transcript/entries';
import type { ChangeRecord } from '../journal/lines';

/** A change with its author, for a chat's journal. */
export type NewRecord = Pick<
  ChangeRecord,
  | 'turnId'
  | 'path'
  | 'before'
  | 'after'
  | 'author'
  | 'toolIds'
  | 'head'
  | 'merging'
  | 'shelf'
  | 'from'
  | 'newFolder'
  | 'tiedTo'
> & {
  /** The agent's own, for a file that has no copy. */
  diffs?: FileDiff[];
};

/** Git has written over a version that its HEAD did not hold. */
export type Overwrite = Pick<NewRecord, 'turnId' | 'path' | 'before' | 'after' | 'head' | 'merging'> & {
  movedTo?: string;
};

export type GitEvent = 'commit' | 'checkout' | 'stash' | 'removal';

/** A chat, as the attribution of its folder sees it. */
export interface Subscriber {
  isInTurn(): boolean;
  take(newRecords: NewRecord[], overwrites: Overwrite[]): Promise<void>;
  /** Another has moved a file. */
  followMove(from: string, to: string, isOnRecord: boolean): void;
  /** Git's position changed while only this activity's chat ran a command. */
  noteGit(activity: ToolActivity, event: GitEvent): void;
  /** Another chat's command has changed the stash. */
  followStash(): void;
  /** The user is about to write these files or folders in the editor. Returns what is to be done afterwards. */
  aroundSave(paths: string[]): () => Promise<void>;
  /** Every change up to the checkpoint has been handed out, if there is one. */
  afterScan(checkpoint: Checkpoint | undefined, hidden: Scan['hidden']): void;
}

/** One state of a tool call that may change files. Its times are by the clock of the folder's disk. */
export interface ToolActivity {
  /** A later state has the same. */
  readonly id: string;
  readonly subscriber: Subscriber;
  readonly turnId: string;
  readonly toolId: string;
  /** An edit names its files. A command may change any. */
  readonly kind: 'edit' | 'command';
  /** By name, what it says it did to each. */
  readonly files: ReadonlyMap<string, FileDiff[]>;
  /** The earliest that it can have begun. Infinity while it waits for permission. */
  readonly since: number;
  readonly endedAt?: number;
  /** Until then it may still write, although it has ended. */
  readonly lingersUntil?: number;
  /** It ended with no word of what it did, and may still do it. */
  readonly isCutOff?: boolean;
}

/** The commands that can have made a change, one for each chat. */
export interface Suspects {
  activities: ToolActivity[];
  isUnknown: boolean;
}

/** A change, with who made it unless an edit accounts for it. */
export interface AttributedChange extends FileChange {
  /** The scans between which it happened. */
  between: Pick<Scan, 'from' | 'to'>;
  by: 'user' | 'userInEditor' | 'git' | Suspects;
}
