// What an agent is told of a program that is paused in the debugger.
import { MASK, type Mask } from '../../base/mask';

export const MAX_FRAMES = 20;
const MAX_VARIABLES = 60;
const VALUE_CHARACTERS = 300;
const EXCEPTION_CHARACTERS = 2000;

const SECRET = String.raw`pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|auth|jwt|dsn|pin|otp)(?![a-z])|secret|token|credential|cookie|authorization|bearer|(?:api|access|private|signing|encryption|license|session)[ _-]?key|session[_-]?id|connection[_-]?string|[_-]key(?![a-z])`;
const SECRET_NAME = new RegExp(SECRET, 'i');
/** A name and what leads to its value: in the preview of an object, a list of headers, a line of code or an address. */
const NAME = /(?<![\w$-])([\w$-]+(?: key)?)(?:\\?["']?\]?\s*(?:=>|[:=])|\\?["'],)\s*/gi;
/** A string, or one character. A string that is cut off has no closing quote. */
const PIECE = /\\"[^]*?(?:\\"|$)|[bru]?(["'`])(?:\\[^]|(?!\1)[^\\])*\1?|[^]/g;
const LOGIN_IN_ADDRESS = /(:\/\/[^\s:@/]*:)[^\s@/]+(?=@|…|$)/g;

export interface Pause {
  exception?: string;
  /** The innermost first. Lines count from 1. */
  frames: { name: string; path?: string; line: number }[];
  /** Those of the innermost frame. */
  scopes: { name: string; variables: { name: string; value: string; type?: string }[] }[];
}

/** Known secrets, and the values of names that sound like one, are left out. */
export function pauseText({ exception, frames, scopes }: Pause, nameOf: (path: string) => string, mask: Mask): string {
  // Masked before it is cut.
  const safe = (text: string, length: number): string => {
    const masked = withoutSecretValues(withoutKnown(text, mask)).replace(LOGIN_IN_ADDRESS, `$1${MASK}`);
    return masked.length > length ? `${masked.slice(0, length)}…` : masked;
  };
  const places = frames
    .slice(0, MAX_FRAMES)
    .map(({ name, path, line }) => `${safe(name, VALUE_CHARACTERS)} (${path ? nameOf(path) : 'no source'}:${line})`);
  let room = MAX_VARIABLES;
  const variables = scopes.flatMap(({ name, variables: all }) => {
    const shown = all.slice(0, room);
    room -= shown.length;
    const rows = shown.map((one) => {
      const value = isSecret(one) ? MASK : safe(one.value, VALUE_CHARACTERS);
      return `${safe(one.name, VALUE_CHARACTERS)}${one.type ? ` (${safe(one.type, VALUE_CHARACTERS)})` : ''} = ${value}`;
    });
    const more = all.length > shown.length ? [`[${all.length - shown.length} more are left out]`] : [];
    return all.length > 0 ? [`Variables, ${name}:`, ...rows, ...more].join('\n') : [];
  });
  return [
    `Paused in ${places[0] ?? 'an unknown place'}`,
    ...(exception ? [`Exception: ${safe(exception, EXCEPTION_CHARACTERS)}`] : []),
    ['Stack:', ...places, ...(frames.length > MAX_FRAMES ? ['[the rest is left out]'] : [])].join('\n'),
    ...variables,
  ].join('\n\n');
}

/** Also one that the debugger has cut, at its end or in its middle. */
function withoutKnown(text: string, mask: Mask): string {
  return mask
    .text(text)
    .replace(/([^]*?)(?:(…|\.{3})([\w+/=-]*)|$)/g, (whole, head: string, cut?: string, tail: string = '') => {
      const stream = mask.stream();
      const shown = stream.write(head);
      if (cut === undefined) return whole;
      return stream.end() === MASK || mask.endsSecret(tail) ? shown + MASK : `${shown}${cut}${tail}`;
    });
}

function withoutSecretValues(text: string): string {
  let [shown, at] = ['', 0];
  for (const { 0: lead, 1: name = '', index } of text.matchAll(NAME)) {
    if (index < at || !isSecret({ name, value: '' })) continue;
    const start = index + lead.length;
    const value = valueAtStartOf(text.slice(start));
    if (!value || !isSecret({ name, value })) continue;
    shown += text.slice(at, start) + MASK;
    at = start + value.length;
  }
  return shown + text.slice(at);
}

/** A string, or all up to the next item, with whatever is in brackets. */
function valueAtStartOf(text: string): string {
  let depth = 0;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const quote = piece.search(/["'`]/);
    if (index === 0 && quote >= 0) return piece;
    // At the end of a word, a quote closes the string that the name is in.
    if (depth === 0 && quote >= 0 && text[index - 1] !== ' ' && !/\w/.test(piece.charAt(quote + 1)))
      return text.slice(0, index + quote);
    if (depth === 0 && /^[,;&)}\]\n]$/.test(piece)) return text.slice(0, index);
    depth += Number('([{'.includes(piece)) - Number(')]}'.includes(piece));
  }
  return text;
}

/** That it has no value is no secret, and is often the question. */
function isSecret({ name, value }: { name: string; value: string }): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, '_');
  return [name, words].some((one) => SECRET_NAME.test(one)) && !/^(undefined|null|nil|None|''|"")$/.test(value);
}
