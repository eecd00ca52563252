// A plan's todos are a list of their own, which paraphrases the steps in its text. The user edits only the text.
import type { PlanEntry, Todo } from './entries';

/** The share of its words that a todo must have in a line to stand for it, and a line in another to replace it. */
const LIKENESS = 0.5;
const MARKER = /^(\s*(?:[-*+]|\d+[.)]|#+))\s+(?:\[[ x]\]\s+)?(?:\d+[.)]\s+)?/i;

interface Line {
  /** Without its marker, since deleting a step renumbers the others. */
  text: string;
  /** The same for the items of one list, or the headings of one level. Empty for prose. */
  marker: string;
  words: Set<string>;
}

/** A plan's todos as the user's edit leaves them: that of a deleted step goes, and a new or reworded step gets one. */
export function todosOf({ todos, text, edited }: PlanEntry): Todo[] {
  if (edited === undefined || todos.length === 0) return todos;
  const [before, after] = [linesOf(text), linesOf(edited)];
  const oldTexts = new Set(before.map((line) => line.text));
  const added = new Set(after.filter((line) => !oldTexts.has(line.text)));
  const stepMarkers = new Set<string>();

  let place = -1;
  const placed = todos.flatMap((todo) => {
    const step = likest(wordsOf(todo.content), before);
    if (!step) return [{ todo, place }];
    stepMarkers.add(step.marker);
    const kept = after.find((line) => line.text === step.text);
    const now = kept ?? likest(step.words, [...added]);
    if (!now) return [];
    added.delete(now);
    place = after.indexOf(now);
    return [{ todo: kept ? todo : { ...todo, content: now.text }, place }];
  });
  for (const line of added) {
    if (!line.marker || !stepMarkers.has(line.marker)) continue;
    const index = after.indexOf(line);
    const neighbour = placed.findLast((other) => other.place < index) ?? placed[0];
    const todo: Todo = { id: `step-${index}`, content: line.text, status: 'pending', phase: neighbour?.todo.phase };
    placed.push({ todo, place: index });
  }
  return placed.sort((a, b) => a.place - b.place).map(({ todo }) => todo);
}

function linesOf(markdown: string): Line[] {
  return markdown.split(/\r?\n/).flatMap((line) => {
    const text = line
      .replace(MARKER, '')
      .replace(/\*\*|`/g, '')
      .trim();
    const marker = (MARKER.exec(line)?.[1] ?? '').replace(/\d+[.)]/, '1.').replace(/[*+]/, '-');
    return text ? [{ text, marker, words: wordsOf(text) }] : [];
  });
}

/** Each Chinese or Japanese character counts as a word. */
function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\P{L}\p{sc=Han}]+|\d+/gu));
}

/** The line that has most of the words; of equals, a step before prose, and then the shortest. */
function likest(words: Set<string>, lines: Line[]): Line | undefined {
  const shared = (line: Line): number => [...words].filter((word) => line.words.has(word)).length;
  const isProse = (line: Line): number => Number(!line.marker);
  return lines
    .filter((line) => words.size > 0 && shared(line) >= LIKENESS * words.size)
    .sort((a, b) => shared(b) - shared(a) || isProse(a) - isProse(b) || a.words.size - b.words.size)[0];
}
