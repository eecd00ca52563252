import { isAbsolute } from 'node:path';
import { textLines } from '../../review/lines';
import { beforeTurn, changesOfTurn, type TurnChange } from '../../review/pending/turn-changes';
import type { ReviewContext } from './review-context';

/** More files than this are not checked for problems either. */
const MAX_TEXTS = 100;

/** A file before and after a turn. One that is no text, or has no copy, has no lines. */
export interface TurnText {
  from?: string;
  isCreated: boolean;
  oldLines: string[];
  newLines: string[];
}

/** The files as each turn found and left them, whatever has become of them since. */
export class TurnTexts {
  constructor(private readonly context: ReviewContext) {}

  /** The other side of a diff with a file as a turn left it. */
  async original(turnId: string, path: string): Promise<Buffer | undefined> {
    const change = changesOfTurn(this.context.journal, turnId, [path])[0];
    return change && (await beforeTurn(this.context.views, change)).before?.bytes;
  }

  /** The files in the folder that the last turn for a message changed and left. Undefined if it changed nothing. */
  filesLeftBy(promptId: string): string[] | undefined {
    const changes = this.changesFor(promptId);
    return changes.length > 0 ? changes.flatMap(({ path, after }) => (after.is === 'absent' ? [] : path)) : undefined;
  }

  /** The files that the last turn for a message changed, other than through one of its calls. */
  changedBy(promptId: string, exceptToolId = ''): string[] {
    const isOwn = ({ records }: TurnChange): boolean => records.some(({ toolIds }) => !toolIds.includes(exceptToolId));
    return this.changesFor(promptId).flatMap((change) => (isOwn(change) ? change.path : []));
  }

  async textsOf(promptId: string): Promise<Map<string, TurnText>> {
    const texts = new Map<string, TurnText>();
    for (const change of this.changesFor(promptId).slice(0, MAX_TEXTS)) {
      const { before, after } = await beforeTurn(this.context.views, change);
      const from = change.records.find((record) => record.from !== undefined)?.from;
      const { path, isCreated } = change;
      texts.set(path, { from, isCreated, oldLines: textLines(before), newLines: textLines(after) });
    }
    return texts;
  }

  private changesFor(promptId: string): TurnChange[] {
    const { journal } = this.context;
    const turn = [...journal.turns.values()].findLast((one) => one.promptId === promptId);
    return turn ? changesOfTurn(journal, turn.id).filter(({ path }) => !isAbsolute(path)) : [];
  }
}
