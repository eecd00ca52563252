import {
  isSameContent,
  isSameVersion,
  noCopyReasonOf,
  type Content,
  type NoCopyReason,
  type Version,
} from '../../checkout/version';
import type { Journal } from '../journal/journal';
import type { ChangeRecord } from '../journal/lines';
import { countLines } from '../weave/text';
import type { FileViews } from './file-views';

/** What one turn did to one file, whatever has become of it since. */
export interface TurnChange {
  path: string;
  records: ChangeRecord[];
  isCreated: boolean;
  after: Version;
  gap?: NoCopyReason;
}

export function changesOfTurn(journal: Journal, turnId: string, paths = journal.paths.sort()): TurnChange[] {
  return paths.flatMap((path) => {
    const records = journal.recordsAt(path).filter((record) => record.turnId === turnId && !record.isRemainder);
    const [first, last] = [records[0], records.at(-1)];
    if (!first || !last) return [];
    const isNothing = isSameVersion(first.before, last.after) && records.every(({ from }) => from === undefined);
    const gap = records.map(noCopyReasonOf).find(Boolean);
    return isNothing && !gap ? [] : { path, records, isCreated: first.before.is === 'absent', after: last.after, gap };
  });
}

/** The file as the turn left it, without the turn's work and with what others did to it meanwhile. */
export async function beforeTurn(
  views: FileViews,
  { path, records }: TurnChange,
): Promise<{ before: Content; after: Content }> {
  const view = await views.after(path, records);
  return { before: view.without(() => true).content, after: view.live };
}

export async function countsOf(views: FileViews, change: TurnChange): Promise<{ added: number; removed: number }> {
  const { records, gap } = change;
  if (records.length > 1 && !gap) {
    const { before, after } = await beforeTurn(views, change);
    if (!isSameContent(before, after)) return countLines(before, after);
  }
  const sum = (count: 'added' | 'removed'): number => records.reduce((total, record) => total + record[count], 0);
  return { added: sum('added'), removed: sum('removed') };
}
