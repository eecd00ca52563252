import * as z from 'zod';
import { constants } from '../base/fs';

/** Why there is no copy of a file. `noSnapshot` is that of every file in a turn without one. */
const gapSchema = z.enum(['ignored', 'large', 'outside', 'moved', 'unreadable', 'noSnapshot']);
export type NoCopyReason = z.infer<typeof gapSchema>;

export const hashSchema = z.string().regex(/^[\da-f]{64}$/);

/** What was at a path. Only `absent` lets an undo delete a file. */
export const versionSchema = z.discriminatedUnion('is', [
  /** `mode` includes the file's type. The content of a symbolic link is its target. */
  z.object({ is: z.literal('present'), hash: hashSchema, mode: z.int() }),
  /** `folder` is the topmost of the path's folders that was absent too. */
  z.object({ is: z.literal('absent'), folder: z.string().optional() }),
  /** `stamp` changes when the file does. */
  z.object({ is: z.literal('uncaptured'), gap: gapSchema, stamp: z.string().optional() }),
]);
export type Version = z.infer<typeof versionSchema>;
export type Uncaptured = Version & { is: 'uncaptured' };

/** A version's bytes and mode; null where there is no file. */
export type Content = { bytes: Buffer; mode: number } | null;

export function uncaptured(gap: NoCopyReason, stamp?: string): Uncaptured {
  return { is: 'uncaptured', gap, stamp };
}

export function isSameVersion(a: Version, b: Version): boolean {
  if (a.is === 'present' && b.is === 'present') return a.hash === b.hash && a.mode === b.mode;
  if (a.is === 'uncaptured' && b.is === 'uncaptured') return a.stamp !== undefined && a.stamp === b.stamp;
  return a.is === b.is;
}

export function isSameContent(a: Content, b: Content): boolean {
  return a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b;
}

export function isLink({ mode }: { mode: number }): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFLNK;
}

export function noCopyReasonOf({ before, after }: { before: Version; after: Version }): NoCopyReason | undefined {
  return [before, after].find((version) => version.is === 'uncaptured')?.gap;
}
