import { MASK } from '../../base/mask';
import { withChange, type StatusChange } from '../status/status';
import { plainOutput, screenOf } from '../text/terminal-output';
import type { Attachment, Entry, ToolEntry } from '../transcript/entries';

const MAX_CHARACTERS = 20_000;
const MAX_LINES = 300;

/** A tool call as the page has it; `cut` says that the host holds more. */
export type AbridgedTool = ToolEntry & { cut?: boolean };

/** Keeps large bodies out of the page. A command is never cut, since the user may be asked to approve it. */
export function abridge(entry: Entry): Entry {
  if (entry.kind === 'tool') return abridgeTool(entry);
  if (entry.kind === 'image' && entry.sent?.base64) return { ...entry, sent: { ...entry.sent, base64: '' } };
  return entry.kind === 'user' ? withoutAttachedText(entry) : entry;
}

export function abridgeTool(tool: ToolEntry): AbridgedTool {
  let cut = false;
  const start = (text: string): string => {
    const kept = text.slice(0, MAX_CHARACTERS).split('\n', MAX_LINES).join('\n');
    cut ||= kept.length < text.length;
    return kept;
  };
  const end = (text: string): string => {
    // A colour can lie in the middle of a secret, where no mask finds it.
    const kept = tool.screen !== undefined && !text.includes(MASK) ? tool.screen : screenOf(text);
    cut ||= plainOutput(kept) !== text.replaceAll('\r\n', '\n');
    return kept;
  };
  const input = tool.input && start(tool.input);
  const output = tool.output && (showsEnd(tool) ? end(tool.output) : start(tool.output));
  const diffs = tool.diffs.map((diff) => ({ ...diff, patch: start(diff.patch) }));
  return { ...tool, input, output, screen: undefined, diffs, cut };
}

/** What matters in a command's output is at its end, and in a file that was read at its start. */
export function showsEnd({ command, toolKind, status }: ToolEntry): boolean {
  return command !== undefined || toolKind === 'execute' || status === 'running';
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
