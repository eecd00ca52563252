// A plan's todos are a list of their own, which paraphrases the steps in its text. The user edits only the text.
import { diffArrays } from 'diff';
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
  const survivors = survivorsOf(before, after);
  const added = new Set(after.filter((line) => ![...survivors.values()].includes(line)));
  const steps = new Set<Line>();
  const stepsOfTodos = todos.map((todo) => {
    // Of equal lines, each todo takes its own.
    const step = likest(wordsOf(todo.content), [...before.filter((line) => !steps.has(line)), ...steps]);
    const isFirst = step !== undefined && !steps.has(step);
    if (step) steps.add(step);
    return { todo, step, isFirst };
  });
  const rewordings = rewordingsOf(
    [...steps].filter((step) => !survivors.has(step)),
    [...added],
  );

  let place = -1;
  const placed = stepsOfTodos.flatMap(({ todo, step, isFirst }) => {
    if (!step) return [{ todo, place }];
    const kept = survivors.get(step);
    const now = kept ?? rewordings.get(step);
    if (!now) return [];
    added.delete(now);
    place = after.indexOf(now);
    return [{ todo: kept || !isFirst ? todo : { ...todo, content: now.text }, place }];
  });
  const stepMarkers = new Set([...steps].map(({ marker }) => marker));
  for (const line of added) {
    if (!line.marker || !stepMarkers.has(line.marker)) continue;
    const index = after.indexOf(line);
    const neighbour = placed.findLast((other) => other.place < index) ?? placed[0];
    const todo: Todo = { id: `step-${index}`, content: line.text, status: 'pending', phase: neighbour?.todo.phase };
    placed.push({ todo, place: index });
  }
  return placed.sort((a, b) => a.place - b.place).map(({ todo }) => todo);
}

/** A new line replaces one step at most: that which has the most words in common with it, and the fewest besides. */
function rewordingsOf(gone: Line[], added: Line[]): Map<Line, Line> {
  const pairs = gone.flatMap((step) =>
    added
      .filter((line) => likest(step.words, [line]))
      .map((line) => {
        const shared = [...step.words].filter((word) => line.words.has(word)).length;
        return { step, line, likeness: shared / (step.words.size + line.words.size - shared) };
      }),
  );
  const rewordings = new Map<Line, Line>();
  for (const { step, line } of pairs.sort((a, b) => rankOf(a.line) - rankOf(b.line) || b.likeness - a.likeness))
    if (!rewordings.has(step) && ![...rewordings.values()].includes(line)) rewordings.set(step, line);
  return rewordings;
}

function rankOf({ marker }: Line): number {
  return marker === '#' || !marker ? 1 : 0;
}

/** Each old line that is still there, in its place or moved, with the line that it is now. */
function survivorsOf(before: Line[], after: Line[]): Map<Line, Line> {
  const survivors = new Map<Line, Line>();
  const [gone, come]: [Line[], Line[]] = [[], []];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after, { comparator: (a, b) => a.text === b.text })) {
    const [olds, news] = [
      before.slice(from, (from += added ? 0 : count)),
      after.slice(to, (to += removed ? 0 : count)),
    ];
    if (added || removed) (added ? come : gone).push(...olds, ...news);
    else olds.forEach((line, index) => survivors.set(line, news[index] ?? line));
  }
  for (const line of gone) {
    const index = come.findIndex(({ text }) => text === line.text);
    for (const moved of index < 0 ? [] : come.splice(index, 1)) survivors.set(line, moved);
  }
  return survivors;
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

/** Of the lines that have enough of the words, a list item before a title, and then the closest. */
function likest(words: Set<string>, lines: Line[]): Line | undefined {
  const shared = (line: Line): number => [...words].filter((word) => line.words.has(word)).length;
  return lines
    .filter((line) => words.size > 0 && shared(line) >= LIKENESS * words.size)
    .sort((a, b) => rankOf(a) - rankOf(b) || shared(b) - shared(a) || a.words.size - b.words.size)[0];
}
