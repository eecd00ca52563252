import { Blocked } from '../problems';
import type { TextFiles } from '../text-files';
import { BrokenConfig } from './config-file';
import { projectRulesPaths, readRules } from './rules';

/** What the user said to a repository's allow rules. A file that cannot be read stands for its rules by its path. */
export interface Verdict {
  rules: string[];
  accepted: boolean;
}

export interface Verdicts {
  get(folder: string): Verdict | undefined;
  set(folder: string, verdict: Verdict | undefined): Promise<void>;
}

/** A repository's allow rules suppress prompts, so none applies that the user has not seen. */
export async function judgeProjectRules(folder: string, files: TextFiles, verdicts: Verdicts): Promise<Verdict> {
  const read = await Promise.all(projectRulesPaths(folder).map((path) => readRules(files, path)));
  const rules = [...new Set(read.flatMap((file) => (file instanceof BrokenConfig ? [file.path] : file.allow)))];
  const broken = read.find((file) => file instanceof BrokenConfig);
  const earlier = verdicts.get(folder);
  if (rules.length === 0) return { rules, accepted: true };
  if (earlier && rules.every((rule) => earlier.rules.includes(rule)) && !(broken && earlier.accepted)) {
    return { rules, accepted: earlier.accepted };
  }
  throw new Blocked({
    kind: 'projectRules',
    rules,
    denies: read.some((file) => 'deny' in file && file.deny.length > 0),
    broken: broken && { path: broken.path, line: broken.line, message: broken.message },
  });
}
