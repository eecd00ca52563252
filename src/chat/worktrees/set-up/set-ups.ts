import { once } from 'node:events';
import { t } from '@vscode/l10n';
import type { SetUpUser } from '../../../api/worktrees';
import type { Redactor } from '../../../base/redactor';
import { errorMessage } from '../../../base/text';
import type { Worktree } from '../../../checkout/worktrees/records';
import type { Machine } from '../../../files/executables';
import type { TextFiles } from '../../../files/text-files';
import type { Notice } from '../../../model/transcript/entries';
import { fingerprintOf, type SetUpConsents } from './consents';
import { readSetUp, type SetUp } from './read';
import { runSetUp } from './run';

interface SetUpsHost {
  files: TextFiles;
  consents: SetUpConsents;
  redactor: Redactor;
  machine(): Machine;
}

export interface SetUpReport {
  /** Whether any step was started. */
  hasRun: boolean;
  /** What the chat is to say of it. None if there is no set-up. */
  notices: Notice[];
}

/** Runs a worktree's set-up, and only as the user last saw and allowed it. */
export class SetUps {
  constructor(private readonly host: SetUpsHost) {}

  /** `answers` spares the user the same question for each of several attempts. With a `caution`, they are always asked. */
  async run(
    worktree: Worktree,
    setUpUser: SetUpUser,
    answers = new Map<string, boolean>(),
    caution?: string,
  ): Promise<SetUpReport> {
    const notRun = { text: t('The set-up was not run.'), remedy: 'runSetUp' } as const;
    try {
      const setUp = await this.allowed(worktree, setUpUser, answers, caution);
      if (!setUp) return { hasRun: false, notices: setUp === false ? [{ ...notRun, level: 'info' }] : [] };
      setUpUser.onOutput(`# ${worktree.path}\n`);
      const end = await runSetUp(setUp, this.host.machine(), { ...setUpUser, mask: this.host.redactor.forSharing });
      const warning: Notice[] = setUp.warning ? [{ level: 'warning', text: setUp.warning }] : [];
      return { hasRun: true, notices: [end, ...warning] };
    } catch (error) {
      return { hasRun: false, notices: [{ ...notRun, level: 'warning', detail: errorMessage(error) }] };
    }
  }

  /** False if the user does not allow it, and undefined if there is none. */
  private async allowed(
    worktree: Worktree,
    setUpUser: SetUpUser,
    answers: Map<string, boolean>,
    caution?: string,
  ): Promise<SetUp | false | undefined> {
    const { files, consents } = this.host;
    const read = (): Promise<SetUp | undefined> => readSetUp(worktree, files, this.host.machine());
    const setUp = await read();
    if (!setUp) return undefined;
    const warning = [caution, setUp.warning].filter(Boolean).join(' ');
    const known =
      answers.get(fingerprintOf(setUp)) ??
      ((!caution && (await consents.has(worktree.projectRoot, setUp))) || undefined);
    const isAllowed =
      known ??
      (!setUpUser.stop.aborted &&
        (await Promise.race([
          setUpUser.allows({ ...setUp, warning }),
          once(setUpUser.stop, 'abort').then(() => false),
        ])));
    // The user can edit it while the question is open.
    const now = await read();
    if (isAllowed && (!now || fingerprintOf(now) !== fingerprintOf(setUp)))
      return this.allowed(worktree, setUpUser, answers, caution);
    answers.set(fingerprintOf(setUp), isAllowed);
    if (isAllowed) await consents.give(worktree.projectRoot, setUp);
    return isAllowed && setUp;
  }
}
