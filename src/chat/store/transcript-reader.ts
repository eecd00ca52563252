import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { parseJson } from '../../base/json';
import { errorMessage } from '../../base/text';
import { readRangeSync } from '../../files/private-files';
import type { ChatState } from '../../model/transcript/chat-state';
import type { Entry } from '../../model/transcript/entries';
import { FILES, lineSchema } from './format';
import { readOutline, type Place, type Stretch } from './outline';

/** Who looks at one call will look at its neighbours, above or below. */
const READ_AROUND = 256 * 1024;

/** Fills a state with a chat's entries. Finished calls are the bulk of a long chat, so each is read on first use. */
export async function readTranscript(state: ChatState, folder: string): Promise<void> {
  const { items, tail } = await readOutline(folder);
  const calls = new FinishedCalls(join(folder, FILES.transcript), tail);
  for (const item of items.values()) {
    if ('kind' in item) state.apply({ type: 'add', entry: item });
    else state.defer(item.id, () => calls.at(item));
  }
}

class FinishedCalls {
  constructor(
    private readonly path: string,
    private held: Stretch,
  ) {}

  /** By now the call has its row, which cannot stay empty. */
  at(place: Place): Entry {
    const missing = (text: string): Entry => ({ id: place.id, kind: 'notice', level: 'warning', text });
    try {
      const line = parseJson(lineSchema, this.lineAt(place));
      if (line && 'put' in line && line.put.id === place.id) return line.put;
      return missing(t('A tool call is missing here, since its line in the stored chat is damaged.'));
    } catch (error) {
      return missing(t('This tool call could not be read. Open the chat again to retry. {0}', errorMessage(error)));
    }
  }

  private lineAt({ start, end }: Place): string {
    if (start < this.held.start || end > this.held.start + this.held.bytes.length) {
      const from = Math.max(0, start - READ_AROUND);
      this.held = { start: from, bytes: readRangeSync(this.path, from, end + READ_AROUND) };
    }
    return this.held.bytes.toString('utf8', start - this.held.start, end - this.held.start);
  }
}
