import { countsOf } from '../../base/diff/differences';
import { hasWords } from '../../base/text';
import type { Content } from '../../checkout/version';
import type { ChangeRecord } from '../journal/lines';
import { normalizeEol } from '../lines';
import type { LineId, Selection } from '../weave/selection';
import type { Committed } from '../weave/take-out';
import { textOf } from '../weave/text';
import type { InGit } from './commits';
import type { History } from './history';

/** Finds HEAD's lines in a file's weave: those that it has now, and those that it had at each record. */
export function committedLines(
  { weave, records }: History,
  git: InGit,
): { head: Selection; byRecord: Map<ChangeRecord, Committed> } {
  const firstOwn = weave.texts.length;
  const find = (content: Content, base: Selection, isLater: boolean): Selection =>
    weave.recognize(textOf(content), base) ?? weave.align(textOf(content), base, isLater);
  const earlier = new Map<Buffer | undefined, Selection>();
  const thens = records.map((record) => {
    const content = git.earlier.get(record);
    if (content === undefined) return undefined;
    const then = earlier.get(content?.bytes) ?? find(content, weave.before(record), false);
    earlier.set(content?.bytes, then);
    return then;
  });
  const oldest = thens.find(Boolean);
  const now = find(git.content, oldest ?? weave.before(records[0]), oldest !== undefined);

  const counts = countsOf(oldest ? weave.texts.slice(0, firstOwn).map(normalizeEol) : []);
  const inHead = countsOf(oldest ? textOf(git.content).lines.map(normalizeEol) : []);
  const hasText = (id: LineId): boolean | undefined => {
    const line = normalizeEol(weave.texts[id] ?? '');
    return counts.get(line) === 1 && hasWords(line) ? inHead.has(line) : undefined;
  };
  const shared = { now, firstOwn, hasText, restores: git.restores === true };
  return { head: now, byRecord: new Map(records.map((record, nth) => [record, { ...shared, then: thens[nth] }])) };
}
