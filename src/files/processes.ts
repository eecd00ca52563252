/** A process that we may not signal is another user's, and so has merely inherited the id. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
