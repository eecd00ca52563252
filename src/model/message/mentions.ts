// A message is its text and its chips. A chip with a `mention` lasts as long as a range of the text spells that out.
import type { Composed } from '../status/status';

export interface Range {
  start: number;
  end: number;
}

export const MAX_MENTION_LENGTH = 300;

/** An address such as a@b.c is no mention, but Chinese has no space before one. A skill is named like a command. */
const SIGN = /(?<![\w.@])@|^\//g;
const QUOTED = /^@"[^"\n]+"/;
/** What would make a longer name of the one before it, as in `.env.example`, `a.json` and `a.js:12`. */
const MORE_OF_NAME = /^(?:[\p{sc=Latin}\d_/\\+-]|\.+[\p{sc=Latin}\d_]|:\d|#L\d)/u;

function endsAt(text: string, end: number): boolean {
  return text.charAt(end - 1) === '"' || !MORE_OF_NAME.test(text.slice(end, end + 5));
}

export function isMentioned(text: string, mention: string): boolean {
  return [...text.matchAll(SIGN)].some(({ index }) => spells(text, index, mention));
}

function spells(text: string, start: number, mention: string): boolean {
  return text.startsWith(mention, start) && endsAt(text, start + mention.length);
}

/** In the order of the text. Where several mentions fit, the longest has the range. */
export function mentionRanges({ text, attachments }: Composed): (Range & { mention: string })[] {
  const mentions = attachments.flatMap(({ mention }) => mention ?? []).sort((a, b) => b.length - a.length);
  if (mentions.length === 0) return [];
  return [...text.matchAll(SIGN)].flatMap(({ index: start }) => {
    const mention = mentions.find((one) => spells(text, start, one));
    return mention === undefined ? [] : { start, end: start + mention.length, mention };
  });
}

/** Drops the chips whose mentions are gone. The other mentioned ones swap places until they come as the text has them. */
export function inStep(message: Composed): Composed {
  const order = mentionRanges(message).map(({ mention }) => mention);
  const placeOf = ({ mention }: { mention?: string }): number => order.indexOf(mention ?? '');
  const kept = message.attachments.filter((chip) => chip.mention === undefined || placeOf(chip) >= 0);
  const mentioned = kept.filter((chip) => placeOf(chip) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  const attachments = kept.map((chip) => (placeOf(chip) >= 0 && mentioned.shift()) || chip);
  const isSame = message.attachments.every((chip, nth) => chip === attachments[nth]);
  return { text: message.text, attachments: isSame ? message.attachments : attachments };
}

/** Its mentions become plain words, since an agent may follow an `@` by itself. A command stays one. */
export function withoutChip(message: Composed, id: string): Composed {
  const attachments = message.attachments.filter((chip) => chip.id !== id);
  const text = mentionRanges(message)
    .filter(({ mention }) => mention.startsWith('@') && !attachments.some((chip) => chip.mention === mention))
    .reduceRight((rest, { start }) => rest.slice(0, start) + rest.slice(start + 1), message.text);
  return inStep({ text, attachments });
}

/** For each `@` that an edit has touched, the mentions that it can begin, the longest first. */
export function touchedMentions(before: string, text: string): { start: number; readings: string[] }[] {
  const edit = editedRange(before, text);
  return [...text.matchAll(SIGN)].flatMap(({ index: start }) => {
    if (start > edit.end || start + MAX_MENTION_LENGTH < edit.start) return [];
    const rest = text.slice(start, start + MAX_MENTION_LENGTH);
    const quoted = QUOTED.exec(rest)?.[0];
    const word = quoted ?? /^.[^\s"，。；：！？、]*/.exec(rest)?.[0] ?? '';
    if (start + word.length < edit.start || (start === edit.end && edit.start < edit.end)) return [];
    const lengths = Array.from({ length: word.length - 1 }, (_, cut) => word.length - cut);
    const readings = lengths.filter((length) => endsAt(text, start + length)).map((length) => word.slice(0, length));
    return { start, readings: quoted ? [quoted] : readings };
  });
}

/** The part of the new text that the old one lacks. It is empty after a deletion. */
function editedRange(before: string, text: string): Range {
  const shorter = Math.min(before.length, text.length);
  let [start, tail] = [0, 0];
  while (start < shorter && before[start] === text[start]) start++;
  while (start + tail < shorter && before.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { start, end: text.length - tail };
}
