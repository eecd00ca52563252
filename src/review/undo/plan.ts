import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { isSameFile } from '../../checkout/disk';
import type { Content } from '../../checkout/version';
import { lstatOrUndefined } from '../../files/paths';
import type { Refusal } from '../../model/changes';
import type { PieceId } from '../journal/lines';

/** What is to be done to one file. */
export interface Step {
  path: string;
  to?: string;
  before: Content;
  after: Content;
  pieces: PieceId[];
  /** The files that it is done together with, or not at all. */
  tiedTo: string[];
  emptiedFolder?: string;
  isIgnored?: boolean;
  restores?: string;
}

export interface Plan {
  /** With the same `group` if they are tied. */
  steps: (Step & { group: number })[];
  refused: Refusal[];
}

/** Leaves out what is tied to a file that is refused, and a move to a name that is taken. */
export function dropBlockedSteps(folder: string, outcomes: (Step | Refusal)[]): Plan {
  const wanted = outcomes.filter((outcome) => 'pieces' in outcome);
  const refused = outcomes.filter((outcome) => 'reason' in outcome);
  const groupOf = groupsOf(wanted);
  let steps = wanted;
  for (let count = -1; count !== steps.length;) {
    count = steps.length;
    const failed = new Map(
      refused.flatMap(({ path }) => (groupOf.has(path) ? [[groupOf.get(path), path] as const] : [])),
    );
    const vacated = new Set(steps.flatMap(({ path, to, after }) => (to !== undefined || !after ? path : [])));
    const filled = new Set(steps.flatMap(({ path, to, after }) => (to === undefined && after ? path : [])));
    steps = steps.filter(({ path, to }) => {
      const other = failed.get(groupOf.get(path));
      const isThere =
        to !== undefined &&
        lstatOrUndefined(join(folder, to))?.isDirectory() === false &&
        !vacated.has(to) &&
        !isSameFile(folder, path, to);
      const isTaken = isThere || (to !== undefined && filled.has(to));
      if (other !== undefined) refused.push({ path, reason: t('It can only be undone together with {0}.', other) });
      else if (isTaken)
        refused.push({ path, reason: t('It cannot be moved to {0}, where there is another file now.', to) });
      else if (to !== undefined) filled.add(to);
      return other === undefined && !isTaken;
    });
  }
  return { steps: steps.map((step) => ({ ...step, group: groupOf.get(step.path) ?? 0 })), refused };
}

function groupsOf(steps: Step[]): Map<string, number> {
  const ties = new Map<string, string[]>();
  for (const { path, tiedTo } of steps) {
    for (const other of tiedTo) {
      ties.set(path, [...(ties.get(path) ?? []), other]);
      ties.set(other, [...(ties.get(other) ?? []), path]);
    }
  }
  const groupOf = new Map<string, number>();
  steps.forEach(({ path }, group) => {
    const members = new Set(groupOf.has(path) ? [] : [path]);
    for (const subscriber of members) {
      groupOf.set(subscriber, group);
      for (const other of ties.get(subscriber) ?? []) members.add(other);
    }
  });
  return groupOf;
}
