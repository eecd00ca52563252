import { once } from 'node:events';
import { t } from '@vscode/l10n';
import type { Redactor } from '../../base/redactor';
import { errorMessage } from '../../base/text';
import { contentsOf } from '../../checkout/worktrees/contents';
import type { MakerHost, WorktreeMaker } from '../../checkout/worktrees/maker';
import type { Worktree } from '../../checkout/worktrees/records';
import { Trees } from '../../checkout/worktrees/trees';
import type { Machine } from '../../files/executables';
import type { Notice } from '../../model/entries';
import { projectOf, withChoices, type ChatStatus, type ConfigOption } from '../../model/status';
import type { Chat } from '../chat';
import type { Chats } from '../chats';
import { fingerprintOf, readSetUp, runSetUp, type SetUp, type SetUpConsents } from './set-up';

export interface StarterHost extends MakerHost {
  chats: Chats;
  maker: WorktreeMaker;
  consents: SetUpConsents;
  redactor: Redactor;
  machine(): Machine;
  hasFolder(folder: string): boolean;
  currentFolder(): string | null;
  saveFiles(folder: string): Promise<string[]>;
}

/** The user's part while worktrees are made. */
export interface Onlooker {
  /** It leaves nothing behind, except that a single worktree outlasts a set-up that has begun. */
  stop: AbortSignal;
  allows(setUp: SetUp): Promise<boolean>;
  onOutput: (text: string) => void;
}

export interface ChatStart {
  agentName: string;
  options: readonly ConfigOption[];
}

/** Opens chats in worktrees of their own. */
export class WorktreeStarter {
  private readonly closed = new AbortController();

  constructor(private readonly host: StarterHost) {}

  /** With the agent and options of another chat, and in its project. */
  async startLike({ status }: Chat, onlooker: Onlooker): Promise<Chat> {
    const start = { agentName: status.identity.agentName, options: withChoices(status.options) };
    const [started] = await this.start(status.identity, [start], onlooker);
    return (started as { chat: Chat }).chat;
  }

  /** All begin with the same files. */
  async start(
    beside: ChatStatus['identity'],
    starts: ChatStart[],
    onlooker: Onlooker,
  ): Promise<{ chat: Chat; worktree: Worktree }[]> {
    const { chats, maker } = this.host;
    const own = projectOf(beside);
    const projectRoot = own !== null && this.host.hasFolder(own) ? own : this.host.currentFolder();
    if (projectRoot === null) throw new Error(t('No folder is open'));
    const unsaved = await this.host.saveFiles(projectRoot);
    const stop = AbortSignal.any([onlooker.stop, this.closed.signal]);
    const answers = new Map<string, boolean>();
    const reports: (Notice | undefined)[] = [];
    const { worktrees, lacking } = await maker.make(projectRoot, starts.length, stop, async (made) => {
      const prepared = [];
      for (const worktree of made.worktrees) {
        const report = await this.setUp(worktree, { ...onlooker, stop }, answers).catch((error: unknown): Notice => ({
          level: 'warning',
          text: t('The set-up was not run.'),
          detail: errorMessage(error),
        }));
        this.closed.signal.throwIfAborted();
        if (starts.length > 1 || report?.level !== 'warning') stop.throwIfAborted();
        reports.push(report);
        prepared.push(await this.startingNow(worktree));
      }
      return prepared;
    });
    const warnings = [
      unsaved.length > 0 && t('{0} could not be saved, so the agent sees the version on disk.', unsaved.join(', ')),
      lacking.length > 0 &&
        t('Submodules and nested repositories are not checked out in a worktree: {0}', lacking.join(', ')),
    ];
    return worktrees.map((worktree, nth) => {
      const chat = chats.createAside({ ...starts[nth], folder: worktree.folder });
      for (const text of warnings) if (text) chat.timeline.notice({ level: 'warning', text });
      if (reports[nth]) chat.timeline.notice(reports[nth]);
      return { chat, worktree };
    });
  }

  dispose(): void {
    this.closed.abort();
  }

  /** `answers` spares the user the same question for each of several attempts. */
  private async setUp(
    worktree: Worktree,
    onlooker: Onlooker,
    answers: Map<string, boolean>,
  ): Promise<Notice | undefined> {
    const { files, consents, redactor } = this.host;
    const machine = this.host.machine();
    const setUp = await readSetUp(worktree, files, machine);
    if (!setUp) return undefined;
    const known = answers.get(fingerprintOf(setUp)) ?? ((await consents.has(worktree.projectRoot, setUp)) || undefined);
    const isAllowed =
      known ??
      (!onlooker.stop.aborted &&
        (await Promise.race([onlooker.allows(setUp), once(onlooker.stop, 'abort').then(() => false)])));
    // The user can edit it while the question is open.
    const now = await readSetUp(worktree, files, machine);
    if (isAllowed && (!now || fingerprintOf(now) !== fingerprintOf(setUp)))
      return this.setUp(worktree, onlooker, answers);
    answers.set(fingerprintOf(setUp), isAllowed);
    if (!isAllowed) return { level: 'info', text: t('The set-up was not run.') };
    await consents.give(worktree.projectRoot, setUp);
    onlooker.onOutput(`# ${worktree.path}\n`);
    return runSetUp(setUp, { ...onlooker, machine, mask: redactor.forSharing });
  }

  /** What the set-up has changed, or a sparse checkout has left out, is not the chat's work. */
  private async startingNow(worktree: Worktree): Promise<Worktree> {
    const { tree } = await contentsOf(this.host.git, worktree);
    await Trees.ofRepository(this.host.git, worktree).hold(worktree, { start: tree });
    return { ...worktree, start: tree };
  }
}
