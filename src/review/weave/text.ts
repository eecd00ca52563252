import { differences, sizeOf, type Difference } from '../../base/diff/differences';
import { isLink, type Content } from '../../checkout/version';
import { decoded, endingOf, toBytes, toLines, type Lines } from '../lines';

/** What is not compared line by line, such as a picture or a link, is one line. */
export type Kind = Lines['units'] | 'whole' | 'link';

/** A file as a weave holds it. Without a kind, there is no file. */
export interface Text {
  kind?: Kind;
  lines: string[];
}

export function hasLines(kind: Kind | undefined): kind is Lines['units'] {
  return kind !== undefined && kind !== 'whole' && kind !== 'link';
}

export function textOf(content: Content): Text {
  if (!content) return { lines: [] };
  const text = toLines(content);
  if (text) return { kind: text.units, lines: text.lines };
  return { kind: isLink(content) ? 'link' : 'whole', lines: [content.bytes.toString('latin1')] };
}

export function endingOfText({ kind, lines }: Text): string | undefined {
  return hasLines(kind) ? endingOf(lines) : undefined;
}

export function bytesOf({ kind, lines }: Text): Buffer | undefined {
  return kind && toBytes({ units: hasLines(kind) ? kind : 'bytes', lines });
}

/** Undefined unless both are text of one kind. Any other change is kept or undone whole. */
export function hunksBetween(before: Text, after: Text): Difference[] | undefined {
  return hasLines(before.kind) && before.kind === after.kind ? differences(before.lines, after.lines) : undefined;
}

/** As git counts them, but across a change of encoding too. */
export function countLines(before: Content, after: Content): { added: number; removed: number } {
  const [a, b] = [before, after].map((content) => (content ? toLines(content) : { units: undefined, lines: [] }));
  if (!a || !b) return { added: 0, removed: 0 };
  const isRecoded = a.units && b.units && a.units !== b.units;
  return sizeOf(isRecoded ? differences(decoded(a), decoded(b)) : differences(a.lines, b.lines));
}
