import { LEVELS, type Kind, type Level, type Risk, type Rule, type RuleOffer } from '../../../model/status/rules';

export interface Part {
  isCoveredBy(rule: Rule): boolean;
  /** The lowest that covers it. */
  level?: Level;
}

/** A request as levels and rules see it. It is allowed if each of its parts is covered. */
export interface Reading extends RuleOffer {
  parts: Part[];
  /** The worst that it does. */
  why?: Kind | Risk;
}

export function isWithinLevel(needed: Level | undefined, level: Level): boolean {
  return needed !== undefined && LEVELS.indexOf(needed) <= LEVELS.indexOf(level);
}

/** The rules that allow what the level leaves of a request, or undefined if these do not. */
export function covering({ parts }: Reading, rules: readonly Rule[], level: Level = 'ask'): Rule[] | undefined {
  const left = parts.filter((part) => !isWithinLevel(part.level, level));
  const used = left.flatMap((part) => rules.find((rule) => part.isCoveredBy(rule)) ?? []);
  return parts.length > 0 && used.length === left.length ? [...new Set(used)] : undefined;
}

export function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
