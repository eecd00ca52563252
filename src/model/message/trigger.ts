/** The `@name` or `/command` that the caret is at the end of. */
export interface Trigger {
  sign: '@' | '/';
  start: number;
  text: string;
}

export const SYMBOL_PREFIX = '#';
export const CHAT_PREFIX = 'chat:';

const MAX_LENGTH = 300;

/** An address such as a@b.c is no mention, but Chinese has no space before one. */
export function triggerAt(draft: string, caret: number): Trigger | undefined {
  const from = Math.max(0, caret - MAX_LENGTH);
  const before = draft.slice(from, caret);
  if (from === 0 && /^\/[^\s/]*$/.test(before)) return { sign: '/', start: 0, text: before.slice(1) };
  const mention = /(?<![\w.@])@([^\s@]*)$/.exec(before);
  return mention ? { sign: '@', start: from + mention.index, text: mention[1] ?? '' } : undefined;
}

/** Each `@name` of a finished message, without the punctuation of its sentence. */
export function mentionsIn(text: string): { name: string; mention: string; place: number }[] {
  return [...text.matchAll(/(?<![\w.@])@(?:"([^"\n]{1,300})"|([^\s@"，。；：！？、]{1,300}))/g)].map(
    ({ 0: whole, 1: quoted, 2: bare = '', index: place }) => {
      const name = quoted ?? bare.replace(/[.,;:!?)]+$/, '');
      return { name, mention: quoted === undefined ? `@${name}` : whole, place };
    },
  );
}

/** Not that of a longer one which starts alike, if it stands by itself too. */
export function placeOfMention(text: string, mention: string): number {
  return mentionsIn(text).find((found) => found.mention === mention)?.place ?? text.indexOf(mention);
}
