import { resolve } from 'node:path';
import type { Language } from '../../api/language';
import { isWithin, nameOnDisk } from '../../files/paths';
import type { EndEntry } from '../../model/transcript/entries';
import type { Problem } from '../../model/transcript/problems';
import { newProblems } from '../../review/new-problems';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import type { TurnText, TurnTexts } from './turn-texts';

const MAX_KEPT = 200;
const MAX_OPEN_FILES = 20;

type Verdict = NonNullable<EndEntry['problems']>;

/** By name in the folder. A file that was being checked is there even if it had no problems. */
type Known = Map<string, Problem[]>;

/** Finds the problems that a turn has brought. It works after the turn, and holds nothing up. */
export class ProblemWatch {
  /** What the last check found in the files of its turn. The editor forgets those that are not open. */
  private readonly remembered = new Map<string, { text: string; problems: Problem[] }>();

  constructor(
    private readonly slice: Slice<'problems'>,
    private readonly timeline: Timeline,
    private readonly turns: TurnTexts,
    private readonly language: Language,
  ) {}

  /** Notes how things stand, and returns what to call with the entry that ends the turn. */
  beforeTurn(folder: string): (end: EndEntry) => void {
    const before = byName(folder, this.language.problems(), this.language.watchedFiles());
    return (end) => {
      const names = this.turns.filesLeftBy(end.promptId);
      if (!names) return;
      // True until the check ends, and for good if the window closes first.
      this.timeline.put({ ...end, problems: { fresh: [], count: 0, doubtful: 0, checked: 0, unchecked: names } });
      this.slice.set({ checking: [...this.slice.value.checking, end.id] });
      void this.check(folder, end.promptId, names, before)
        .then(
          (problems) => this.timeline.put({ ...end, problems }),
          () => undefined,
        )
        .finally(() => this.slice.set({ checking: this.slice.value.checking.filter((id) => id !== end.id) }));
    };
  }

  private async check(folder: string, promptId: string, names: string[], before: Known): Promise<Verdict> {
    const texts = await this.turns.textsOf(promptId);
    const open = [...byName(folder, [], this.language.watchedFiles()).keys()];
    // A change can break a file that it does not touch.
    const others = open.filter((name) => before.has(name) && !names.includes(name)).slice(0, MAX_OPEN_FILES);
    const found = await this.language.check([...names, ...others].map((name) => resolve(folder, name)));
    const silent = new Set(found.unchecked.map((path) => nameOnDisk(folder, path)));
    const [checked, unchecked] = [names.filter((name) => !silent.has(name)), names.filter((name) => silent.has(name))];
    const now = byName(
      folder,
      found.problems,
      checked.map((name) => resolve(folder, name)),
    );
    const opened = byName(folder, [], this.language.watchedFiles());
    const results = [...now].flatMap(([name, after]) => {
      const text = texts.get(name);
      // The user has opened it meanwhile, which is all that is new about its problems.
      if (unchecked.includes(name) || (!text && opened.has(name) && !before.has(name))) return [];
      const earlier = text ? this.earlier(name, text, before) : (before.get(name) ?? []);
      if (text) this.remembered.set(name, { text: text.newLines.join('\n'), problems: after });
      return newProblems({ oldLines: [], newLines: [], ...text, before: earlier, after });
    });
    const fresh = results
      .flatMap((result) => result.fresh)
      .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
    const doubtful = results.flatMap((result) => result.doubtful).length;
    return { fresh: fresh.slice(0, MAX_KEPT), count: fresh.length, doubtful, checked: checked.length, unchecked };
  }

  private earlier(name: string, { from = name, oldLines, isCreated }: TurnText, before: Known): Problem[] | undefined {
    const last = this.remembered.get(from);
    return isCreated ? [] : (before.get(from) ?? (last?.text === oldLines.join('\n') ? last.problems : undefined));
  }
}

function byName(folder: string, problems: Problem[], watched: string[]): Known {
  const known: Known = new Map();
  const names = new Map<string, string>();
  for (const path of new Set([...watched, ...problems.map((problem) => problem.path)]))
    if (isWithin(folder, path)) names.set(path, nameOnDisk(folder, path));
  for (const name of names.values()) known.set(name, []);
  for (const problem of problems) {
    const path = names.get(problem.path);
    if (path !== undefined) known.get(path)?.push({ ...problem, path });
  }
  return known;
}
