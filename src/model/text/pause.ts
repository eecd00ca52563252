// What an agent is told of a program that is paused in the debugger.
import { MASK, type Mask } from '../../base/mask';

export const MAX_FRAMES = 20;
export const MAX_VARIABLES = 60;
const VALUE_CHARACTERS = 300;
const EXCEPTION_CHARACTERS = 2000;

const SECRET = String.raw`pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|auth|jwt|dsn|pin|otp)(?![a-z])|secret|token|credential|cookie|authorization|bearer|(?:api|access|private|signing|encryption|license|session)[ _-]?key|session[_-]?id|connection[_-]?string|[_-]key(?![a-z])`;
const SECRET_NAME = new RegExp(SECRET, 'i');
/** In the preview of an object, in a line of code or in an address. A value that is cut off has no closing quote. */
const SECRET_PAIR = new RegExp(
  String.raw`((?:${SECRET})[\w-]{0,40}\\?["']?\]?\s?(?:=>|[:=])\s?[a-z]?)("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\[[^\]]*\]?|\{[^}]*\}?|(?:(?:bearer|basic) )?[^\s,;&)}\]]+)`,
  'gi',
);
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
  // Masked before it is cut, and as a text that the debugger may have cut already.
  const safe = (text: string, length: number): string => {
    const known = text.split(/(?<=…)/).map((part) => mask.shortened(part));
    const masked = known.join('').replace(SECRET_PAIR, `$1${MASK}`).replace(LOGIN_IN_ADDRESS, `$1${MASK}`);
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

/** That it has no value is no secret, and is often the question. */
function isSecret({ name, value }: { name: string; value: string }): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, '_');
  return [name, words].some((one) => SECRET_NAME.test(one)) && !/^(undefined|null|nil|None|''|"")$/.test(value);
}
