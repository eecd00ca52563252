import type { Rule, RuleOffer } from '../../../model/rules';

/** A request as rules see it. It is allowed if each of its parts is covered by one. */
export interface Reading extends RuleOffer {
  parts: ((rule: Rule) => boolean)[];
}

/** The rules that allow a request between them, or undefined if these do not. */
export function covering({ parts }: Reading, rules: readonly Rule[]): Rule[] | undefined {
  const used = parts.flatMap((isCoveredBy) => rules.find(isCoveredBy) ?? []);
  return parts.length > 0 && used.length === parts.length ? [...new Set(used)] : undefined;
}

export function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
