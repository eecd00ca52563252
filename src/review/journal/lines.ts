// The lines of a chat's journal. They are part of the stored format.
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { positionSchema } from '../../checkout/repository';
import { hashSchema, versionSchema } from '../../checkout/version';

/** `mixed` is format 1's word for a change that is only partly the agent's. */
const authorSchema = z.enum(['edit', 'command', 'unknown', 'mixed']);

const recordSchema = z.object({
  /** Counts up. A later record with the same id replaces the earlier. */
  id: z.int(),
  turnId: z.string(),
  /** Relative to the chat's folder, unless it lies outside. */
  path: z.string(),
  /** The file was moved, and `before` is how it was there. */
  from: z.string().optional(),
  /** The topmost folder that the file brought into being. */
  newFolder: z.string().optional(),
  /** Other files that hold what this one held, or the other way round. They are undone together. */
  tiedTo: z.array(z.string()).optional(),
  before: versionSchema,
  after: versionSchema,
  author: authorSchema,
  toolIds: z.array(z.string()),
  /** The commit that was checked out. */
  head: z.string().optional(),
  /** The commit that an unfinished merge, rebase or pick was bringing in. */
  merging: z.string().optional(),
  /** The branch and the stash at the time. While they stay the same, git has put no work away. */
  shelf: z.string().optional(),
  /** Of an edit of text: where each hunk starts in the old lines and how many it removes, and the same for the new. */
  hunks: z.array(z.tuple([z.int(), z.int(), z.int(), z.int()])).optional(),
  added: z.number(),
  removed: z.number(),
  /** Into how many pieces it falls, if that is known. */
  pieces: z.int().optional(),
  /** It stands for what is left to review of other records, so a rewind goes by those. */
  isRemainder: z.boolean().optional(),
});
export type ChangeRecord = z.infer<typeof recordSchema>;

/** A record's id, and the key of a piece: a hunk's first old and new line, `MOVE`, `MODE` or `ALL`. */
const pieceIdSchema = z.tuple([z.int(), z.string()]);
export type PieceId = z.infer<typeof pieceIdSchema>;
export const ALL = '*';
export const MOVE = 'move';
export const MODE = 'mode';

/** What an undo or a redo does to one file. With `to`, it also moves it. */
const writeSchema = z.object({
  path: z.string(),
  to: z.string().optional(),
  before: versionSchema,
  after: versionSchema,
  pieces: z.array(pieceIdSchema),
  /** Those with the same number are made together or not at all. */
  group: z.int(),
  emptiedFolder: z.string().optional(),
  /** Its versions are among the copies of ignored files. */
  isIgnored: z.boolean().optional(),
  /** The loss that it makes good: the turn's id, a space, and its place among that turn's. */
  restores: z.string().optional(),
});
export type Write = z.infer<typeof writeSchema>;

const checkpointSchema = z.object({
  snapshot: hashSchema,
  positions: z.record(z.string(), positionSchema),
  at: z.number(),
});

/** A version of a file that a turn has destroyed, and what it left in its place. */
const lossSchema = z.object({
  path: z.string(),
  before: versionSchema,
  after: versionSchema,
  /** As in a record. */
  head: z.string().optional(),
  merging: z.string().optional(),
  /** The journal's last record at the time. */
  afterId: z.int(),
  /** It was in a stash when the turn began. */
  wasStashed: z.boolean().optional(),
  isIgnored: z.boolean().optional(),
});
export type Loss = z.infer<typeof lossSchema>;
/** Perhaps a loss, which the turn's end will tell. Without `after`, the file has only come to be ignored. */
const takenSchema = lossSchema.partial({ after: true }).extend({ movedTo: z.string().optional() });
export type Taken = z.infer<typeof takenSchema>;
const stashedSchema = lossSchema.extend({ stash: z.string() });
export type Stashed = z.infer<typeof stashedSchema>;

const lineSchema = z.discriminatedUnion('is', [
  /** One that `isApply` has no message: it brought in a worktree's work. */
  z.object({
    is: z.literal('turn'),
    id: z.string(),
    promptId: z.string(),
    head: z.string().optional(),
    at: z.number().optional(),
    isApply: z.literal(true).optional(),
    from: z.string().optional(),
  }),
  /** All that the turn had changed by then is on record. */
  z.object({ is: z.literal('checkpoint'), turnId: z.string(), checkpoint: checkpointSchema }),
  z.object({ is: z.literal('turnEnd'), turnId: z.string() }),
  z.object({ is: z.literal('record'), record: recordSchema }),
  /** Somebody else has moved a file, and its records follow it. */
  z.object({ is: z.literal('moved'), from: z.string(), to: z.string() }),
  z.object({ is: z.literal('kept'), pieces: z.array(pieceIdSchema) }),
  /** Stored before any file is written. With `redoes`, it takes back that undo. */
  z.object({ is: z.literal('intent'), id: z.string(), redoes: z.string().optional(), writes: z.array(writeSchema) }),
  /** `skipped` are the indexes of the writes that were not made. */
  z.object({ is: z.literal('done'), id: z.string(), skipped: z.array(z.int()) }),
  /** What the agent is to be told of an undo. */
  z.object({ is: z.literal('notes'), undoId: z.string(), notes: z.array(z.string()) }),
  z.object({ is: z.literal('told') }),
  /** The hash of the list of ignored files with which a turn's end is compared. */
  z.object({ is: z.literal('ignored'), turnId: z.string(), list: hashSchema }),
  z.object({ is: z.literal('taken'), turnId: z.string(), files: z.array(takenSchema) }),
  /** The verdict on a turn's `ignored` and `taken` lines. */
  z.object({ is: z.literal('lost'), turnId: z.string(), files: z.array(lossSchema) }),
  /** All that stashes hold of the work that the chat's commands took away. It replaces the last such line. */
  z.object({ is: z.literal('stashed'), files: z.array(stashedSchema) }),
]);
export type JournalLine = z.infer<typeof lineSchema>;

/** JSON, a tab, and its CRC-32, so that one wrong character is noticed. */
export function formatLine(line: JournalLine): string {
  const json = JSON.stringify(line);
  return `${json}\t${crc32(json).toString(16)}\n`;
}

export function parseLine(text: string): JournalLine | undefined {
  const [json = '', check] = text.trimEnd().split('\t');
  return crc32(json).toString(16) === check ? parseJson(lineSchema, json) : undefined;
}
