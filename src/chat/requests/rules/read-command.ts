import { variable, type Machine } from '../../../files/executables';
import { isWithin, nameOnDisk } from '../../../files/paths';
import { isRisk, KINDS, type Kind, type Level, type RequestedAction, type Rule } from '../../../model/status/rules';
import type { Step } from './commands/judge-command';
import { judgeLine, type Judgement } from './commands/judge-line';
import type { Place } from './commands/places';
import { distinct, isWithinLevel, type Part, type Reading } from './reading';

/** How many words past the usual ones a rule can be narrowed to. */
const NARROWINGS = 3;

const LEVEL_FOR: Partial<Record<Step['does'], Level>> = { reads: 'read', works: 'work' };

export interface Setting {
  /** The chat's folder. */
  root: string;
  /** As the agent sees it. */
  machine: Machine;
  /** What this covers needs no rule, and is offered none. */
  level?: Level;
  /** Where earlier commands may have left the agent's shell. */
  places?: Place[];
}

type Command = RequestedAction & { kind: 'command' };

/** Agents run a line in the user's shell, or else in bash. */
export function hasParsedShell(machine: Machine): boolean {
  return machine.platform !== 'win32' && /(^|\/)(ba|z|da)?sh$|^$/.test(variable(machine, 'SHELL') ?? '');
}

export function judgeCommand(requestedAction: Command, { root, machine, places = [] }: Setting): Judgement {
  const unreadable: Step[] = [{ does: 'unreadable', verb: [], words: [] }];
  if (!hasParsedShell(machine)) return { steps: unreadable, ends: [] };
  try {
    return judgeLine(
      requestedAction.line,
      root,
      requestedAction.hasOwnFolder ? [requestedAction.folder] : [requestedAction.folder, ...places],
    );
  } catch {
    // Such as wrappers nested deeper than the stack allows.
    return { steps: unreadable, ends: [null] };
  }
}

export function readCommand(requestedAction: Command, setting: Setting): Reading | undefined {
  const { root, level = 'ask' } = setting;
  if (!isWithin(root, requestedAction.folder)) return undefined;
  const { steps: found } = judgeCommand(requestedAction, setting);
  // A line that only changes the folder inside the project does nothing else.
  const steps: Step[] = found.length > 0 ? found : [{ does: 'reads', verb: [], words: [] }];
  // A rule was made for the line as it is meant inside the folder.
  if (steps.some(({ does }) => does === 'astray')) return { parts: [], grants: [], usual: 0, why: 'astray' };

  const exact = {
    kind: 'exact',
    line: requestedAction.line.trim(),
    folder: nameOnDisk(root, requestedAction.folder),
  } as const;
  const isExact = (rule: Rule): boolean =>
    rule.kind === 'exact' && rule.line === exact.line && rule.folder === exact.folder;
  const parts = steps.map((step): Part => ({
    level: LEVEL_FOR[step.does],
    isCoveredBy: (rule) => isExact(rule) || covers(rule, step),
  }));
  const beyond = steps.filter(({ does }) => !isWithinLevel(LEVEL_FOR[does], level));
  const asked = beyond.length > 0 ? beyond : steps;
  const risks = asked.map(({ does }) => does).filter(isRisk);
  const risk = risks.find((one) => one !== 'unreadable');
  const why = risk ?? risks[0] ?? KINDS.findLast((kind) => asked.some(({ does }) => does === kind));
  if (risks.length > 0 || asked.some(({ verb }) => verb.length === 0))
    return { parts, grants: [[exact]], usual: 0, why, isForChatOnly: risk !== undefined };
  return { parts, why, ...offerFor(asked as (Step & { does: Kind })[], exact) };
}

/** No rule for a program covers what is risky. One that names less than the verb covers no program that we do not know. */
function covers(rule: Rule, { does, verb, words }: Step): boolean {
  if (rule.kind !== 'program' || isRisk(does) || verb.length === 0) return false;
  const starts = (all: string[]): boolean => rule.words.every((word, index) => word === all[index]);
  const reachesVerb = verb.every((word) => rule.words.includes(word));
  const isMild = KINDS.indexOf(does) <= KINDS.indexOf(rule.upTo ?? 'unknown');
  return (starts(verb) || starts(words)) && isMild && (reachesVerb || (!rule.upTo && does !== 'unknown'));
}

function offerFor(steps: (Step & { does: Kind })[], exact: Rule): Pick<Reading, 'grants' | 'usual'> {
  const usual = distinct(steps.map(({ verb, does }): Rule => ({ kind: 'program', words: verb, upTo: does })));
  const [only] = steps.length === 1 ? steps : [];
  const narrower = Array.from({ length: only ? NARROWINGS : 0 }, (_, nth): Rule[] => [
    { kind: 'program', words: only?.words.slice(0, only.verb.length + NARROWINGS - nth) ?? [], upTo: only?.does },
  ]);
  const wider = [(length: number) => length - 1, () => 1].map((cut) =>
    steps.map(({ verb, does }): Rule => {
      const words = verb.slice(0, Math.max(1, cut(verb.length)));
      return does === 'unknown' || words.length === verb.length
        ? { kind: 'program', words: verb, upTo: does }
        : { kind: 'program', words };
    }),
  );
  const isEnough = (grant: Rule[]): boolean => steps.every((step) => grant.some((rule) => covers(rule, step)));
  const upToUsual = distinct([
    [exact],
    ...narrower.filter(isEnough).filter((one) => JSON.stringify(one) !== JSON.stringify(usual)),
    usual,
  ]);
  return { grants: distinct([...upToUsual, ...wider.map(distinct)]), usual: upToUsual.length - 1 };
}
