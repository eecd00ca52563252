import { appendPrivate } from '../../files/private-files';
import type { ChatEvent, ChatState } from '../../model/transcript/chat-state';
import type { Entry, ToolEntry } from '../../model/transcript/entries';
import type { Line } from './format';

const WHOLE = Symbol('whole');
const RUNNING_OUTPUT_CHARACTERS = 4000;

/** Appends to a transcript what has changed since the last write: one line for each entry. */
export class TranscriptWriter {
  /** By entry, the text that it has gained, unless it must be written whole. */
  private changed = new Map<string, string | typeof WHOLE>();
  /** After a crash or a failed write, the file may end in half a line. */
  private mayBeTorn = true;

  constructor(
    private readonly path: string,
    private readonly state: ChatState,
  ) {}

  note(event: Exclude<ChatEvent, { type: 'status' }>): void {
    if (event.type !== 'append') {
      this.changed.set(event.entry.id, WHOLE);
      return;
    }
    const gained = this.changed.get(event.id) ?? '';
    if (gained !== WHOLE) this.changed.set(event.id, gained + event.text);
  }

  async write(): Promise<void> {
    const taken = this.changed;
    if (taken.size === 0) return;
    this.changed = new Map();
    const lines = [...taken].flatMap(([id, gained]): Line[] => {
      const entry = this.state.get(id);
      if (!entry) return [];
      return [gained === WHOLE ? wholeLine(entry) : { append: id, text: gained }];
    });
    try {
      const text = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
      await appendPrivate(this.path, this.mayBeTorn ? `\n${text}` : text);
      this.mayBeTorn = false;
    } catch (error) {
      // Some of the lines may have been written, and only a whole entry is safe to write twice.
      this.changed = new Map([...taken.keys(), ...this.changed.keys()].map((id) => [id, WHOLE]));
      this.mayBeTorn = true;
      throw error;
    }
  }
}

function wholeLine(put: Entry): Line {
  if (put.kind !== 'tool') return { put };
  if (put.status === 'running') return { put: withOutputEnd(put) };
  return { put, done: put.parentId === undefined ? put.id : undefined };
}

/** A growing output is written again with each update, so until the call ends only its end is. */
function withOutputEnd(call: ToolEntry): ToolEntry {
  const { output = '' } = call;
  return output.length > RUNNING_OUTPUT_CHARACTERS
    ? { ...call, output: `…${output.slice(-RUNNING_OUTPUT_CHARACTERS)}` }
    : call;
}
