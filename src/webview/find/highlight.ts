import { patternFor } from '../../model/text/search';

/** Words of the interface, which the host does not count as matches. */
const NOT_CONTENT = '.headline :not(.searched), .facts, .file, .buttons, .unseen';

/**
 * Marks a text wherever the transcript shows it, and one occurrence in one entry as the current match, which it
 * returns. The browser paints the ranges, so the elements stay as Preact left them.
 */
export function highlight(text: string, current?: { entryId: string; nth: number }): Range | undefined {
  const entries = text ? [...document.querySelectorAll('.entry')] : [];
  const ranges = new Map(entries.map((entry) => [entry.id, rangesIn(entry, patternFor(text))]));
  const range = current && ranges.get(current.entryId)?.[current.nth];
  const all = new Highlight();
  for (const each of [...ranges.values()].flat()) if (each !== range) all.add(each);
  CSS.highlights.set('match', all);
  CSS.highlights.set('current-match', range ? new Highlight(range) : new Highlight());
  return range;
}

/** Scrolls every box around a range until it can be seen. */
export function scrollToRange(range: Range): void {
  for (let box = range.startContainer.parentElement; box && !box.matches('main'); box = box.parentElement) {
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
    if (inner.left < outer.left || inner.right > outer.right)
      box.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

/** A match may span several text nodes, as highlighted code does. */
function rangesIn(entry: Element, pattern: RegExp): Range[] {
  const walker = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; start: number }[] = [];
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest(`.entry, ${NOT_CONTENT}`) !== entry) continue;
    pieces.push({ node, start: text.length });
    text += node.textContent ?? '';
  }
  let index = 0;
  const pointAt = (offset: number): [Node, number] => {
    while ((pieces[index + 1]?.start ?? Infinity) <= offset) index++;
    return [pieces[index]?.node ?? entry, offset - (pieces[index]?.start ?? 0)];
  };
  return [...text.matchAll(pattern)].map((match) => {
    const range = new Range();
    range.setStart(...pointAt(match.index));
    range.setEnd(...pointAt(match.index + match[0].length));
    return range;
  });
}
