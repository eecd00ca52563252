import type { Difference } from '../../checkout/differences';
import type { Checkpoint } from '../../checkout/observer';
import type { FileDiff } from '../../model/entries';
import type { ChangeRecord } from '../journal/lines';

/** A change with its author, for a chat's journal. */
export type Finding = Pick<
  ChangeRecord,
  'turnId' | 'path' | 'before' | 'after' | 'author' | 'toolIds' | 'head' | 'shelf' | 'from' | 'newFolder' | 'tiedTo'
> & {
  /** The agent's own, for a file that has no copy. */
  diffs?: FileDiff[];
};

export type GitEvent = 'commit' | 'checkout' | 'stash';

/** A chat, as the attribution of its folder sees it. */
export interface Party {
  isInTurn(): boolean;
  take(findings: Finding[]): Promise<void>;
  /** Another has moved a file. */
  followMove(from: string, to: string): void;
  /** Git's position changed while only this activity's chat ran a command. */
  noteGit(activity: Activity, event: GitEvent): void;
  /** Every change up to the checkpoint has been handed out, if there is one. */
  afterLook(checkpoint: Checkpoint | undefined): void;
}

/** A tool call that may change files. Its chat keeps it up to date. */
export interface Activity {
  party: Party;
  turnId: string;
  toolId: string;
  /** An edit names its files. A command may change any. */
  kind: 'edit' | 'command';
  /** By name, what it says it did to each. */
  files: Map<string, FileDiff[]>;
  /** The earliest that it can have begun. Infinity while it waits for permission. */
  since: number;
  endedAt?: number;
  /** It ended with no word of what it did, and may still do it. */
  isCutOff?: boolean;
}

/** A difference, with who made it unless an edit accounts for it. `nobody` is git, or an undo. */
export interface Sighting extends Difference {
  head?: string;
  shelf?: string;
  by: 'user' | 'userInEditor' | 'nobody' | { activities: Activity[]; isUnknown: boolean };
}

/** A command that has ended is still the likeliest author of what the next look finds. */
const AFTERMATH_MS = 2000;

/** The command of each chat that can have made a change at a time. */
export function commandsAt(commands: Activity[], time: number, isRoughTime: boolean): Activity[] {
  const begun = commands.filter(({ since }) => since <= time);
  const running = begun.filter(({ endedAt = Infinity }) => time <= endedAt);
  const likely =
    running.length > 0
      ? running
      : begun.filter(({ endedAt = 0 }) => isRoughTime || time <= endedAt + AFTERMATH_MS).reverse();
  return likely.filter(({ party }, index) => likely.findIndex((other) => other.party === party) === index);
}
