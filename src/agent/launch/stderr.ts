import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type { Log } from '../../base/log';
import type { Redactor } from '../../base/redactor';

const TAIL_CHARACTERS = 4000;
const TAIL_LINES = 12;
const LOGGED_PER_SECOND = 100_000;

/** Logs an agent's error output. Returns a function that gives its last lines. */
export function followStderr(stderr: Readable, redactor: Redactor, log: Log): () => string {
  let tail = '';
  const redacted = redactor.forSharing.stream();
  let second = 0;
  let logged = 0;
  const take = (text: string): void => {
    tail = (tail + text).slice(-TAIL_CHARACTERS);
    const now = Math.floor(Date.now() / 1000);
    if (now !== second) [second, logged] = [now, 0];
    if (logged > LOGGED_PER_SECOND || !text.trim()) return;
    logged += text.length;
    log.info(`stderr: ${text.trimEnd()}${logged > LOGGED_PER_SECOND ? '\n(flood; some is left out)' : ''}`);
  };
  stderr.setEncoding('utf8');
  stderr.on('data', (chunk: string) => take(redacted.write(stripVTControlCharacters(chunk))));
  stderr.on('end', () => take(redacted.end()));
  return () => tail.trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
}
