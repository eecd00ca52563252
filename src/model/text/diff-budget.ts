import { fairShare } from '../../base/shares';

const MAX_FILES = 200;

/** Each file gets its share, so that a lock file cannot take all. What comes before the first file has one too. */
export function diffWithin(diff: string, budget: number): string {
  if (diff.length <= budget) return diff;
  const [list = '', ...files] = `\n${diff}`.split(/^(?=diff --git |# Untracked$)/m);
  const cutTo = (text: string, length: number): string =>
    text.length > length ? `${text.slice(0, length)}\n[the rest is left out]\n` : text;
  const shown = cutTo(list.slice(1), budget / 4);
  const described = files.slice(0, MAX_FILES);
  const share = fairShare(
    described.map(({ length }) => length),
    budget - shown.length,
  );
  const more = files.length > MAX_FILES ? `[${files.length - MAX_FILES} more files are left out]` : '';
  return [shown, ...described.map((file) => cutTo(file, share)), more].join('');
}
