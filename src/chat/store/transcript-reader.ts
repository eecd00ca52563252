import { t } from '@vscode/l10n';
import type { ChatState } from '../../model/chat-state';
import type { Entry } from '../../model/entries';
import { parseJson } from '../../model/json';
import { lineSchema } from './format';

/** No torn line can end so, since a quote inside a JSON string is escaped. */
const DONE = /,"done":"([\w-]+)"}$/;
const DONE_BYTES = 64;
const LINE_FEED = 0x0a;

/**
 * Folds a transcript into a state, past the lines that cannot be read. Finished calls are the bulk of a long chat, so
 * each is parsed only when it is first looked at.
 */
export function foldTranscript(state: ChatState, transcript: Buffer): void {
  for (let next = 0; next < transcript.length;) {
    const start = next;
    const lineBreak = transcript.indexOf(LINE_FEED, start);
    const end = lineBreak < 0 ? transcript.length : lineBreak;
    next = end + 1;
    const id = DONE.exec(transcript.toString('latin1', Math.max(start, end - DONE_BYTES), end))?.[1];
    if (id) state.defer(id, () => finishedCall(id, transcript.toString('utf8', start, end)));
    else if (end > start) foldLine(state, transcript.toString('utf8', start, end));
  }
}

function foldLine(state: ChatState, text: string): void {
  const line = parseJson(lineSchema, text);
  if (!line) return;
  if ('put' in line) state.apply({ type: state.get(line.put.id) ? 'update' : 'add', entry: line.put });
  else state.apply({ type: 'append', id: line.append, text: line.text });
}

/** By now the call has its row, which cannot stay empty. */
function finishedCall(id: string, text: string): Entry {
  const line = parseJson(lineSchema, text);
  if (line && 'put' in line && line.put.id === id) return line.put;
  const damaged = t('A tool call is missing here, since its line in the stored chat is damaged.');
  return { id, kind: 'notice', level: 'warning', text: damaged };
}
