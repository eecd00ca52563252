/** The longest that each of some texts may be, so that all fit a budget and as many as possible stay whole. */
export function fairShare(lengths: readonly number[], budget: number): number {
  let left = budget;
  for (const [nth, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - nth));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
