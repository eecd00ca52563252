import type { LineId } from './selection';

/** Neighbouring lines that came and went together, with their texts. */
export interface Run {
  ids: LineId[];
  texts: string[];
}

/**
 * Which of some lines that have been put in a place are runs that once stood there, by their index. A `}` or a common
 * body proves nothing, so the runs must make up all of the lines, or else each have a line that `isUnique`.
 */
export function returningAmong(lines: string[], runs: Run[], isUnique: (line: string) => boolean): Map<number, LineId> {
  if (runs.length === 0) return new Map();
  const standsAt = ({ texts }: Run, start: number): boolean =>
    texts.every((text, index) => lines[start + index] === text);
  // By the number of lines that they make up, the last of some runs.
  const ways = new Map<number, Run | undefined>([[0, undefined]]);
  for (const run of runs)
    for (const start of [...ways.keys()])
      if (!ways.has(start + run.ids.length) && standsAt(run, start)) ways.set(start + run.ids.length, run);

  const found: [start: number, run: Run][] = [];
  for (let end = lines.length, run; (run = ways.get(end));) found.unshift([(end -= run.ids.length), run]);
  const places = new Map(
    found.length > 0 ? [] : lines.flatMap((line, index) => (isUnique(line) ? [[line, index] as const] : [])),
  );
  let end = 0;
  for (const run of runs) {
    const nth = run.texts.findIndex((text) => places.has(text));
    const start = (places.get(run.texts[nth] ?? '') ?? -Infinity) - nth;
    if (start < end || !standsAt(run, start)) continue;
    found.push([start, run]);
    end = start + run.ids.length;
  }
  return new Map(found.flatMap(([start, { ids }]) => ids.map((id, index) => [start + index, id] as const)));
}
