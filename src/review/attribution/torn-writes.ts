import type { Blobs } from '../../checkout/blobs';
import type { AttributedChange } from './activity';

/**
 * Programs empty a file and then fill it, and a scan can come in between. An edit's diff explains neither half alone,
 * so a change that has just the start of the next is joined to it. Those of one file follow each other.
 */
export async function withoutTornWrites(
  attributedChanges: AttributedChange[],
  blobs: Blobs,
): Promise<AttributedChange[]> {
  const whole: AttributedChange[] = [];
  for (const later of attributedChanges) {
    const earlier = whole.at(-1);
    if (earlier?.path === later.path && (await isStartOf(earlier, later, blobs)))
      whole.splice(-1, 1, { ...later, before: earlier.before, between: earlier.between });
    else whole.push(later);
  }
  return whole;
}

async function isStartOf(earlier: AttributedChange, later: AttributedChange, blobs: Blobs): Promise<boolean> {
  if (!mayBeAnAgents(earlier) || (earlier.cameFrom ?? later.cameFrom) !== undefined) return false;
  const [start, all] = await Promise.all([earlier, later].map(({ after }) => blobs.load(after).catch(() => null)));
  if (!start || !all?.bytes.subarray(0, start.bytes.length).equals(start.bytes)) return false;
  // A command that begins between the halves gives them different authors. An empty file holds nobody's lines.
  return isSameAuthor(earlier, later) || (start.bytes.length === 0 && mayBeAnAgents(later));
}

function mayBeAnAgents({ by }: AttributedChange): boolean {
  return by === 'user' || typeof by === 'object';
}

function isSameAuthor({ by: a }: AttributedChange, { by: b }: AttributedChange): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  const [first, second] = [a, b].map(({ activities }) => activities.map(({ id }) => id).join());
  return first === second && a.isUnknown === b.isUnknown;
}
