import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { bytesIfPresent, readIfPresent, writePrivate } from '../../files/private-files';
import { entrySchema, type Entry } from '../../model/transcript/entries';
import { FILES, lineSchema } from './format';

/** Raise it when entries gain a field or a kind: an outline holds only what its writer understood. */
const EDITION = 3;
/** Fewer bytes than this fold too quickly to be worth an outline. */
const WORTH_SAVING = 256 * 1024;
const SEAL_BYTES = 4096;
/** No torn line can end so, since a quote inside a JSON string is escaped. */
const DONE = /,"done":"([\w-]+)"}$/;
const DONE_BYTES = 64;
const LINE_FEED = 0x0a;

/** Where the line of a finished call lies in the transcript. */
export interface Place {
  id: string;
  start: number;
  end: number;
}

/** By hand, since a schema for each of ten thousand doubles the time to open a chat. */
function isPlace(item: unknown): item is Place {
  const { id, start, end } = (item ?? {}) as Partial<Place>;
  return typeof id === 'string' && typeof start === 'number' && typeof end === 'number';
}

const outlineSchema = z.object({
  edition: z.literal(EDITION),
  /** How many of the transcript's bytes it stands for. */
  length: z.int().nonnegative(),
  /** A hash of the last of them, which shows if the transcript has been cut or replaced. */
  seal: z.string(),
  items: z
    .custom<unknown[]>(Array.isArray)
    .transform((items) => items.map((item) => (isPlace(item) ? item : entrySchema.parse(item)))),
});
type Items = Map<string, Entry | Place>;

/** A part of a transcript. */
export interface Stretch {
  start: number;
  bytes: Buffer;
}

/** A chat's entries in order, with the place of each finished call in its stead, and the bytes read to learn them. */
export async function readOutline(folder: string): Promise<{ items: Items; tail: Stretch }> {
  const { items, length, tail } = await savedOutline(folder);
  fold(items, tail, length);
  return { items, tail };
}

/** Spares the next reader all of the transcript so far. */
export async function saveOutline(folder: string, worthSaving = WORTH_SAVING): Promise<void> {
  const { items, length: savedLength, tail } = await savedOutline(folder);
  const wholeLines = tail.bytes.subarray(0, tail.bytes.lastIndexOf(LINE_FEED) + 1);
  const length = tail.start + wholeLines.length;
  if (length - savedLength < worthSaving) return;
  fold(items, { start: tail.start, bytes: wholeLines }, savedLength);
  const outline = { edition: EDITION, length, seal: sealOf(wholeLines), items: [...items.values()] };
  await writePrivate(join(folder, FILES.outline), JSON.stringify(outline));
}

/** An outline that does not fit the transcript counts as none. The tail holds all that follows `length`. */
async function savedOutline(folder: string): Promise<{ items: Items; length: number; tail: Stretch }> {
  const tailFrom = async (start: number): Promise<Stretch> => ({
    start,
    bytes: await bytesIfPresent(join(folder, FILES.transcript), start),
  });
  const saved = parseJson(outlineSchema, await readIfPresent(join(folder, FILES.outline)));
  if (saved) {
    const { items, length, seal } = saved;
    const tail = await tailFrom(Math.max(0, length - SEAL_BYTES));
    const fits = sealOf(tail.bytes.subarray(0, length - tail.start)) === seal;
    if (fits) return { items: new Map(items.map((item) => [item.id, item])), length, tail };
  }
  return { items: new Map(), length: 0, tail: await tailFrom(0) };
}

function sealOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes.subarray(-SEAL_BYTES)).digest('hex');
}

/** Goes past the lines that cannot be read. */
function fold(items: Items, { start: offset, bytes }: Stretch, from: number): void {
  for (let next = from - offset; next < bytes.length;) {
    const start = next;
    const lineBreak = bytes.indexOf(LINE_FEED, start);
    const end = lineBreak < 0 ? bytes.length : lineBreak;
    next = end + 1;
    const id = DONE.exec(bytes.toString('latin1', Math.max(start, end - DONE_BYTES), end))?.[1];
    if (id) items.set(id, { id, start: offset + start, end: offset + end });
    else if (end > start) foldLine(items, bytes.toString('utf8', start, end));
  }
}

function foldLine(items: Items, text: string): void {
  const line = parseJson(lineSchema, text);
  if (!line) return;
  if ('put' in line) {
    items.set(line.put.id, line.put);
    return;
  }
  const entry = items.get(line.append);
  if (entry && 'text' in entry) items.set(entry.id, { ...entry, text: entry.text + line.text });
}
