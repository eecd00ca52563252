import type { Blobs } from '../../checkout/blobs';
import type { Sighting } from './activity';

/**
 * Adds a sighting to those of its file. Programs empty a file and then fill it, and a look can come in between. An
 * edit's diff explains neither half alone, so one that found just the start of the next is joined to it.
 */
export async function withSighting(held: Sighting[], later: Sighting, blobs: Blobs): Promise<Sighting[]> {
  const earlier = held.at(-1);
  if (!earlier || !(await isStartOf(earlier, later, blobs))) return [...held, later];
  return held.with(-1, { ...later, before: earlier.before, head: earlier.head, shelf: earlier.shelf });
}

async function isStartOf(earlier: Sighting, later: Sighting, blobs: Blobs): Promise<boolean> {
  if (!mayBeAnAgents(earlier) || (earlier.cameFrom ?? later.cameFrom) !== undefined) return false;
  const [start, all] = await Promise.all([earlier, later].map(({ after }) => blobs.load(after).catch(() => null)));
  if (!start || !all?.bytes.subarray(0, start.bytes.length).equals(start.bytes)) return false;
  // A command that begins between the halves gives them different authors. An empty file holds nobody's lines.
  return isSameAuthor(earlier, later) || (start.bytes.length === 0 && mayBeAnAgents(later));
}

function mayBeAnAgents({ by }: Sighting): boolean {
  return by === 'user' || typeof by === 'object';
}

function isSameAuthor({ by: a }: Sighting, { by: b }: Sighting): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  const { activities } = a;
  const isSameRun = activities.length === b.activities.length && b.activities.every((one) => activities.includes(one));
  return isSameRun && a.isUnknown === b.isUnknown;
}
