/** Read through a call, because the type checker does not know that a signal changes across an await. */
export function isAborted(signal: AbortSignal): boolean {
  return signal.aborted;
}
