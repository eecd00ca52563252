import { isDeepStrictEqual } from 'node:util';
import type { CursorPorts, Verdict } from '../../../api/cursor/setup';
import { existsSync } from '../../../base/fs';
import { BrokenConfig } from '../../../files/config-file';
import type { TextFiles } from '../../../files/text-files';
import { Blocked } from '../../problems';
import { projectRulesPaths, readRules } from './rules';

/** A repository's allow rules suppress prompts, so none applies that the user has not seen. */
export async function judgeProjectRules(
  folder: string,
  files: TextFiles,
  verdicts: CursorPorts['projectVerdicts'],
): Promise<Verdict> {
  const paths = projectRulesPaths(folder);
  const read = await Promise.all(paths.map((path) => readRules(files, path)));
  const rules = [...new Set(read.flatMap((file) => (file instanceof BrokenConfig ? [file.path] : file.allow)))];
  const broken = read.find((file) => file instanceof BrokenConfig);
  const denies = read.flatMap((file) => (file instanceof BrokenConfig ? [] : file.deny));
  const earlier = verdicts.get(folder);
  const isNoWider =
    earlier &&
    rules.every((rule) => earlier.rules.includes(rule)) &&
    (!earlier.accepted || (!broken && earlier.denies.every((rule) => denies.includes(rule))));
  if (rules.length === 0 || isNoWider) {
    const verdict = { rules, denies, accepted: rules.length === 0 || (earlier?.accepted ?? false) };
    // A rule that has gone is a new one if it comes back.
    if (earlier && !isDeepStrictEqual(earlier, verdict))
      await verdicts.set(folder, rules.length > 0 ? verdict : undefined);
    return verdict;
  }
  throw new Blocked({
    kind: 'projectRules',
    rules,
    denies,
    paths: paths.filter((path) => existsSync(path)),
    broken: broken && { path: broken.path, line: broken.line, message: broken.message },
  });
}
