import { isAscii, isUtf8 } from 'node:buffer';
import { isLink, type Content } from '../checkout/version';

const BINARY_PROBE_BYTES = 8000;
/** Comparing more would hold up the extension host. */
const MAX_BYTES = 2 ** 20;

/**
 * A file as lines, each with its own ending. Every byte, or every UTF-16 unit, is one character here, so lines can be
 * compared and spliced in any encoding and put together again without loss.
 */
export interface Lines {
  units: 'bytes' | 'utf16le' | 'utf16be';
  lines: string[];
}

/** Recording and showing a change ask for the lines of the same few versions many times. */
const known = new WeakMap<Buffer, Lines | undefined>();

/** Undefined for anything that is not text, or is too large to be reviewed line by line. */
export function toLines(content: Content): Lines | undefined {
  if (!content || isLink(content) || content.bytes.length > MAX_BYTES) return undefined;
  const lines = known.get(content.bytes) ?? linesIn(content.bytes);
  known.set(content.bytes, lines);
  return lines;
}

function linesIn(bytes: Buffer): Lines | undefined {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  const units = mark === 'fffe' ? 'utf16le' : mark === 'feff' ? 'utf16be' : 'bytes';
  if (units === 'bytes' && bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return undefined;
  const text = (units === 'utf16be' ? Buffer.from(bytes).swap16() : bytes).toString(encodingOf(units));
  return { units, lines: splitLines(text) };
}

export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function toBytes({ units, lines }: Lines): Buffer {
  const bytes = Buffer.from(lines.join(''), encodingOf(units));
  return units === 'utf16be' ? bytes.swap16() : bytes;
}

/** The text of a line, unless it is in an encoding that only the editor knows. */
function readable(line: string, units: Lines['units']): string | undefined {
  if (units !== 'bytes' || !/[^\0-\x7f]/.test(line)) return line;
  const bytes = Buffer.from(line, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

/** For comparing texts across encodings. */
export function decoded({ units, lines }: Lines): string[] {
  return lines.map((line) => (readable(line, units) ?? line).replace(/^\uFEFF/, ''));
}

/** Without their endings. None for what is no text. */
export function textLines(content: Content): string[] {
  const text = toLines(content);
  return text ? decoded(text).map((line) => line.replace(ENDING, '')) : [];
}

export const ENDING = /\r\n?$|\n$/;

export function normalizeEol(line: string): string {
  return line.includes('\r') ? line.replace(ENDING, '\n') : line;
}

/** The one kind of ending that all the lines have, if they agree. */
export function endingOf(lines: string[]): string | undefined {
  const endings = new Set(lines.map((line) => (line.endsWith('\r\n') ? '\r\n' : line.slice(-1))));
  const [ending, other] = [...endings].filter(isEnded);
  return other ? undefined : ending;
}

/** As far as its bytes tell. Plain ASCII could be any of several, and is undefined; null is one that only the editor knows. */
export function encodingNameOf(content: Content): string | null | undefined {
  const text = toLines(content);
  if (!content || !text || isAscii(content.bytes)) return undefined;
  if (text.units !== 'bytes') return text.units === 'utf16le' ? 'UTF-16 LE' : 'UTF-16 BE';
  return isUtf8(content.bytes) ? (startsWithMark(text.lines[0] ?? '') ? 'UTF-8 BOM' : 'UTF-8') : null;
}

export function isEnded(line: string): boolean {
  return /[\r\n]$/.test(line);
}

export function startsWithMark(line: string): boolean {
  return /^(\uFEFF|\xEF\xBB\xBF)/.test(line);
}

function encodingOf(units: Lines['units']): BufferEncoding {
  return units === 'bytes' ? 'latin1' : 'utf16le';
}

/** For comparing: git may store LF where the folder has CRLF. */
export function withLf(content: Content): string | undefined {
  return content?.bytes.toString('latin1').replaceAll('\r\n', '\n');
}
