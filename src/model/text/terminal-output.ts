/* eslint-disable no-control-regex -- terminal codes are control characters */
const CODE = /\x1b(?:\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])/g;
const COLOUR = /^\x1b\[[\d;]*m$/;
const TO_LINE_START = /\x1b\[[01]?G/g;
const LINES_UP = /\x1b\[(\d*)[AF]/g;
const LEADING_CODES = new RegExp(`^(?:[\\s\\x07]|${CODE.source})+`);

const MAX_CHARACTERS = 20_000;
const MAX_LINES = 300;

export function afterLeadingCodes(text: string): string {
  return text.replace(LEADING_CODES, '');
}

/** All that was written, without terminal codes. */
export function plainOutput(raw: string): string {
  return raw.replace(TO_LINE_START, '\r').replace(CODE, '');
}

/** Undefined if the output has no codes, so that its own end will do. */
export function screenIfCoded(raw: string): string | undefined {
  return raw.includes('\x1b') ? screenOf(raw) : undefined;
}

/** The end of an output, with the last state of each line that was written over, and no codes but for colour. */
export function screenOf(raw: string): string {
  const lines: string[] = [];
  // Much of the end can be progress that leaves nothing behind.
  for (const written of raw.slice(-10 * MAX_CHARACTERS).split('\n')) {
    for (const [, count] of written.matchAll(LINES_UP)) lines.splice(-(Number(count) || 1));
    const line = written.replace(TO_LINE_START, '\r').replace(CODE, (code) => (COLOUR.test(code) ? code : ''));
    lines.push(lastState(line));
  }
  const end = lines.slice(-MAX_LINES).join('\n');
  if (end.length <= MAX_CHARACTERS) return end;
  return end.slice(-MAX_CHARACTERS).replace(/^[[\d;]*m/, '');
}

/** The colours of an earlier state still hold. */
function lastState(line: string): string {
  if (!line.includes('\r')) return line;
  const states = line.split('\r');
  const last = states.findLastIndex((state) => plainOutput(state).trim());
  return states.map((state, index) => (index === last ? state : (state.match(CODE) ?? []).join(''))).join('');
}
