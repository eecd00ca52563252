/** Lines count from 1. */
interface Excerpt {
  text: string;
  line: number;
  last: number;
  isChanged: boolean;
}

/**
 * Finds an excerpt in a later state of its file: the same text nearest to where it was, or else what now lies between
 * its first and last lines, if the first is like no other.
 */
export function findAgain(file: string, excerpt: string, line: number): Excerpt | undefined {
  const [whole = '', text = ''] = [file, excerpt].map((some) => some.replaceAll('\r\n', '\n'));
  const wanted = text.replace(/\n$/, '').split('\n');
  let nearest: number | undefined;
  for (let from = 0, here = 1, at = whole.indexOf(text); at >= 0; at = whole.indexOf(text, at + 1)) {
    here += whole.slice(from, at).split('\n').length - 1;
    from = at;
    if (nearest === undefined || Math.abs(here - line) < Math.abs(nearest - line)) nearest = here;
    if (here >= line || at >= whole.length) break;
  }
  if (nearest !== undefined)
    return { text: excerpt, line: nearest, last: nearest + wanted.length - 1, isChanged: false };

  const lines = whole.split('\n');
  const [first = '', closing = ''] = [wanted[0], wanted.at(-1)];
  const start = lines.indexOf(first);
  if (wanted.length < 3 || !first.trim() || !closing.trim() || start < 0 || start !== lines.lastIndexOf(first))
    return undefined;
  // The closing line may also stand inside, as a brace does.
  let end = start;
  for (let left = wanted.filter((one) => one === closing).length; left > 0 && end >= 0; left--)
    end = lines.indexOf(closing, end + 1);
  if (end < 0 || end - start > 3 * wanted.length + 20) return undefined;
  return { text: lines.slice(start, end + 1).join('\n'), line: start + 1, last: end + 1, isChanged: true };
}
