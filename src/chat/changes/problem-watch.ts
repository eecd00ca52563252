import { resolve } from 'node:path';
import type { Language } from '../../api/language';
import { existsSync } from '../../base/fs';
import type { Git } from '../../files/git';
import { isWithin, nameOnDisk } from '../../files/paths';
import type { EndEntry } from '../../model/transcript/entries';
import type { Problem } from '../../model/transcript/problems';
import { likelyImporters, moduleNameOf } from '../../review/importers';
import { newProblems, tracesOf } from '../../review/new-problems';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import type { TurnText, TurnTexts } from './turn-texts';

const MAX_KEPT = 200;
/** Of those that the turn did not touch. */
const MAX_OTHER_FILES = 50;
const MAX_NAMED = 50;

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
    private readonly git: Git,
  ) {}

  /** Notes how things stand, and returns what to call with the entry that ends the turn. */
  beforeTurn(folder: string): (end: EndEntry) => void {
    const before = byName(folder, this.language.problems(), this.language.watchedFiles());
    const open = [...byName(folder, [], this.language.openFiles()).keys()];
    const startedAt = Date.now();
    return (end) => {
      const names = this.turns.filesLeftBy(end.promptId);
      if (!names) return;
      // True until the check ends, and for good if the window closes first.
      this.timeline.put({ ...end, problems: { fresh: [], count: 0, doubtful: 0, checked: 0, unchecked: names } });
      const checking = this.check(folder, end.promptId, names, { before, open, startedAt }).then((problems) =>
        this.timeline.put({ ...end, problems }),
      );
      this.whileChecking(end.id, checking).catch(() => undefined);
    };
  }

  /** Those of a turn's problems that the files still have, as they are now. One that cannot be checked counts. */
  async remaining({ id, problems: verdict }: EndEntry): Promise<Problem[]> {
    const folder = this.timeline.status.identity.folder ?? '';
    const listed = (verdict?.count ? verdict.fresh : verdict?.unsure) ?? [];
    const paths = [...new Set(listed.map(({ path }) => resolve(folder, path)))].filter((path) => existsSync(path));
    const found = await this.whileChecking(id, this.language.check(paths));
    const now = byName(folder, found.problems, []);
    return listed.flatMap((problem) => {
      const path = resolve(folder, problem.path);
      if (!paths.includes(path)) return [];
      if (found.unchecked.includes(path)) return problem;
      const all = now.get(problem.path) ?? [];
      const [nearest] = all
        .filter(({ message }) => this.timeline.mask.text(message) === this.timeline.mask.text(problem.message))
        .sort((a, b) => Math.abs(a.line - problem.line) - Math.abs(b.line - problem.line));
      return nearest ? all.splice(all.indexOf(nearest), 1) : [];
    });
  }

  private whileChecking<T>(endId: string, work: Promise<T>): Promise<T> {
    this.slice.set({ checking: [...this.slice.value.checking, endId] });
    return work.finally(() => this.slice.set({ checking: this.slice.value.checking.filter((id) => id !== endId) }));
  }

  private async check(
    folder: string,
    promptId: string,
    names: string[],
    { before, open, startedAt }: { before: Known; open: string[]; startedAt: number },
  ): Promise<Verdict> {
    const texts = await this.turns.textsOf(promptId);
    const inFolder = (name: string): string => resolve(folder, name);
    const traces = new Map([...texts].map(([name, text]) => [name, tracesOf(text.oldLines, text.newLines)]));
    const gone = [...texts].flatMap(([name, { from }]) => (names.includes(name) ? (from ?? []) : name));
    const words = [...[...traces.values()].flatMap((one) => one.words), ...gone.map((name) => moduleNameOf(name))];

    // The first look at a language starts its server, which can name no uses until then.
    const own = await this.language.check(names.map(inFolder));
    const changed = names.filter(
      (name) => !own.unchecked.includes(inFolder(name)) && texts.get(name)?.isCreated === false,
    );
    const uses = (
      await this.language.usesOf(
        changed.map((name) => ({ path: inFolder(name), lines: traces.get(name)?.lines ?? [] })),
      )
    )
      .filter(({ path }) => isWithin(folder, path))
      .map((use) => ({ ...use, name: nameOnDisk(folder, use.path) }));
    const removals = [
      ...gone.map((name) => ({ name })),
      ...changed.map((name) => ({ name, words: traces.get(name)?.lost ?? [] })),
    ];
    const importers = await likelyImporters(this.git, folder, removals).catch(() => []);
    const users = [...uses.map(({ name }) => name), ...importers].filter((name) => !names.includes(name));
    const others = [...new Set([...users, ...open])].filter((name) => !names.includes(name) && !gone.includes(name));
    const dependents = new Set(users.map(inFolder));
    const theirs =
      others.length > 0
        ? await this.language.check(others.slice(0, MAX_OTHER_FILES).map(inFolder), { dependents, since: startedAt })
        : own;

    const silent = new Set([...own.unchecked, ...theirs.unchecked, ...others.slice(MAX_OTHER_FILES).map(inFolder)]);
    const checked = [...names, ...others].filter((name) => !silent.has(inFolder(name)));
    // An open file that never had a checker is not worth naming.
    const watched = others.filter((name) => before.has(name));
    const unchecked = [...new Set([...names, ...users, ...watched])].filter((name) => silent.has(inFolder(name)));
    const ownNow = [...byName(folder, own.problems, names.map(inFolder))].filter(([name]) => names.includes(name));
    const now = new Map([...byName(folder, theirs.problems, []), ...ownNow]);
    const opened = byName(folder, [], this.language.watchedFiles());
    const results = [...now].flatMap(([name, after]) => {
      const [text, isKnown] = [texts.get(name), names.includes(name) || others.includes(name)];
      // The user has opened it meanwhile, which is all that is new about its problems.
      if (silent.has(inFolder(name)) || (!isKnown && opened.has(name) && !before.has(name))) return [];
      const earlier = text ? this.earlier(name, text, before) : (before.get(name) ?? (isKnown ? undefined : []));
      if (text) this.remembered.set(name, { text: text.newLines.join('\n'), problems: after });
      const lines = uses.flatMap((use) => (use.name === name && use.isTouched ? use.line : []));
      return newProblems({ oldLines: [], newLines: [], ...text, before: earlier, after, elsewhere: { lines, words } });
    });
    const inOrder = (kind: 'fresh' | 'doubtful'): Problem[] =>
      results.flatMap((result) => result[kind]).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
    const [fresh, unsure] = [inOrder('fresh'), inOrder('doubtful')];
    return {
      fresh: fresh.slice(0, MAX_KEPT),
      count: fresh.length,
      unsure: unsure.slice(0, MAX_KEPT),
      doubtful: unsure.length,
      checkedFiles: checked.slice(0, MAX_NAMED),
      checked: checked.length,
      unchecked,
    };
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
