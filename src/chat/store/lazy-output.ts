import * as z from 'zod';
import { parseJson } from '../../model/json';

/** Inside a JSON string every quote follows a backslash, so this can only be a key. */
const KEY = Buffer.from(',"output":"');
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const stringSchema = z.string();

/**
 * Takes a tool's output out of its line, to be decoded when it is first read. Outputs are most of a long chat, and few
 * are ever looked at again.
 */
export function splitOffOutput(line: Buffer): { text: string; output?: () => string } {
  const key = line.indexOf(KEY);
  const start = key + KEY.length - 1;
  let end = key === -1 ? -1 : line.indexOf(QUOTE, start + 1);
  while (end !== -1 && isEscaped(line, end)) end = line.indexOf(QUOTE, end + 1);
  if (end === -1) return { text: line.toString() };
  let decoded: string | undefined;
  return {
    text: line.toString('utf8', 0, key) + line.toString('utf8', end + 1),
    output: () => (decoded ??= parseJson(stringSchema, line.toString('utf8', start, end + 1)) ?? ''),
  };
}

function isEscaped(line: Buffer, position: number): boolean {
  let backslashes = 0;
  while (line[position - backslashes - 1] === BACKSLASH) backslashes++;
  return backslashes % 2 === 1;
}
