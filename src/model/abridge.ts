import type { Attachment, Entry, ToolEntry } from './entries';
import { withChange, type StatusChange } from './status';

const MAX_CHARACTERS = 20_000;
const MAX_LINES = 300;

/** A tool call as the page has it; `cut` says that the host holds more. */
export type AbridgedTool = ToolEntry & { cut?: boolean };

/** Keeps large bodies out of the page. A command is never cut, since the user may be asked to approve it. */
export function abridge(entry: Entry): Entry {
  if (entry.kind === 'tool') return abridgeTool(entry);
  return entry.kind === 'user' ? withoutAttachedText(entry) : entry;
}

export function abridgeTool(tool: ToolEntry): AbridgedTool {
  let cut = false;
  const start = (text: string): string => {
    const kept = text.slice(0, MAX_CHARACTERS).split('\n', MAX_LINES).join('\n');
    cut ||= kept.length < text.length;
    return kept;
  };
  const end = (text: string): string => text.slice(-MAX_CHARACTERS).split('\n').slice(-MAX_LINES).join('\n');
  const input = tool.input && start(tool.input);
  const lasting = tool.output && tool.command !== undefined ? withoutOverwritten(tool.output) : tool.output;
  cut ||= lasting !== tool.output;
  const output = lasting && (tool.status === 'running' ? end(lasting) : start(lasting));
  const diffs = tool.diffs.map((diff) => ({ ...diff, patch: start(diff.patch) }));
  return { ...tool, input, output, diffs, cut };
}

/** A progress bar goes back to the start of its line, and writes it again. */
function withoutOverwritten(output: string): string {
  if (!/\r(?!\n)/.test(output)) return output;
  return output
    .split('\n')
    .map((line) => line.split('\r').findLast((state) => state.trim()) ?? '')
    .join('\n');
}

export function abridgeStatus<T extends StatusChange>(status: T): T {
  const { attachments, setAside } = status.draft ?? {};
  const { next, paused } = status.queue ?? {};
  return [
    attachments && { draft: withoutAttachedText({ attachments }) },
    setAside && { draft: { setAside: withoutAttachedText(setAside) } },
    next && { queue: { next: next.map(withoutAttachedText) } },
    paused && { queue: { paused: paused.map(withoutAttachedText) } },
  ].reduce((all, change) => (change ? withChange(all, change) : all), status);
}

function withoutAttachedText<T extends { attachments: Attachment[] }>(holder: T): T {
  const attachments = holder.attachments.map((item) => (item.kind === 'text' ? { ...item, text: '' } : item));
  return { ...holder, attachments };
}
