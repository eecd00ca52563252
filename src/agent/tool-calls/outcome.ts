import type { ToolEntry, ToolStatus } from '../../model/transcript/entries';
import type { ToolDialect } from './tool-dialect';

/** 128 and the number of a signal. */
const [INTERRUPTED, BROKEN_PIPE, TERMINATED] = [130, 141, 143];

/** What is known of a call besides its card. */
export interface Evidence {
  hasResult: boolean;
  /** From its result, or from what we saw of it. It outweighs the status. */
  verdict?: 'rejected' | 'failed' | 'stopped' | 'cancelled';
  reportedFailure?: boolean;
  /** The agent took its request back or went on without an answer, so its own rules did not decide. */
  droppedRequest?: boolean;
}

/** What really became of a call that the agent has reported as ended. */
export function outcomeOf(tool: ToolEntry, evidence: Evidence, dialect: ToolDialect, isReplay: boolean): ToolStatus {
  const { verdict, reportedFailure, hasResult, droppedRequest } = evidence;
  const { exitCode, command = '' } = tool;
  // The reader of a pipe, such as `head`, had enough.
  const hadEnough = exitCode === BROKEN_PIPE && /(?<!\|)\|(?!\|)/.test(command);
  const failed = !hadEnough && (verdict === 'failed' || reportedFailure || (exitCode ?? 0) !== 0);
  // Only proof that the work was done outweighs a rejection or Stop.
  const provenDone = !failed && !verdict && (exitCode === 0 || (tool.diffs.length > 0 && !!dialect.needsResult));
  if (provenDone && (exitCode === 0 || tool.decision?.allowed !== false)) return 'completed';
  if (tool.decision?.allowed === false || verdict === 'rejected') return 'rejected';
  if (tool.status === 'cancelled') return 'cancelled';
  if (verdict === 'stopped' || exitCode === INTERRUPTED || exitCode === TERMINATED) return 'stopped';
  if (failed) return 'failed';
  if (!hasResult && dialect.needsResult?.(tool)) return isReplay || droppedRequest ? 'unknown' : 'denied';
  return 'completed';
}
