// What git's failures mean to the user. They are told apart by their English.
import { t } from '@vscode/l10n';
import { errorMessage, oneLine } from '../base/text';
import { isOutOfRoom } from './whole-file';

export class GitFailure extends Error {
  constructor(
    message: string,
    readonly exitCode: number | null,
    /** The cause, without the command line. */
    readonly problem = message,
  ) {
    super(message);
  }
}

/** The repository belongs to another user, as on a shared or a FAT drive. */
export class UntrustedRepository extends GitFailure {}

export function failureOf(args: string[], problem: string, code: number | null): GitFailure {
  if (/dubious ownership|unsafe repository/.test(problem)) {
    const remedy = /git config --global --add safe\.directory .*/.exec(problem)?.[0].trim() ?? problem;
    const text = t('Git does not trust this repository, which belongs to another user. If you do, run: {0}', remedy);
    return new UntrustedRepository(text, code);
  }
  const lock = /Unable to create '(.*\.lock)': File exists/.exec(problem)?.[1];
  if (lock === undefined) return new GitFailure(`git ${args.join(' ')}: ${problem}`, code, problem);
  return new GitFailure(lockedBy(lock), code);
}

export function lockedBy(lock: string): string {
  return t(
    'Another git program is using this repository. Wait for it to end. If none is running, delete {0}, and try again.',
    lock,
  );
}

/** For `catch`, after a command that exits with 1 when it finds nothing. */
export function unlessNoneFound(error: unknown): undefined {
  if (!(error instanceof GitFailure) || error.exitCode !== 1) throw error;
}

/** What went wrong, in words that say what to do where the cause is a known one. */
export function explainGit(error: unknown): string {
  const problem = error instanceof GitFailure ? error.problem : errorMessage(error);
  if (
    isOutOfRoom(error) ||
    /No space left|quota exceeded|out of diskspace|File too large|SIGXFSZ|died of signal 25/i.test(problem)
  )
    return t('The disk is full. Make room, and try again.');
  if (/git-lfs.*(not found|No such file)|'lfs' is not a git command/.test(problem))
    return t('This repository uses Git LFS, whose program was not found. Install git-lfs, and try again.');
  const [, path, filter] = /^fatal: (.*): (?:smudge|clean) filter '?(.*?)'? failed$/m.exec(problem) ?? [];
  if (path && filter) {
    const said = oneLine(problem.replace(/^(error: external filter|fatal:) .*$/gm, ''), 300);
    return t('The git filter "{0}" failed on {1}. It says: {2}', filter, path, said || t('nothing'));
  }
  // Git gives no cause for this.
  return /unable to write/.test(problem)
    ? t('The disk may be full. Git says: {0}', problem.split('\n')[0] ?? '')
    : problem;
}
