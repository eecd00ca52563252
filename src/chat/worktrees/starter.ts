import { t } from '@vscode/l10n';
import type { SetUpUser } from '../../api/worktrees';
import { noteIgnored, stayingOut } from '../../checkout/worktrees/ignored';
import type { Made, WorktreeMaker } from '../../checkout/worktrees/maker';
import type { Worktree } from '../../checkout/worktrees/records';
import { hasUncommittedWork } from '../../checkout/worktrees/source';
import { Trees } from '../../checkout/worktrees/trees';
import type { Git } from '../../files/git';
import { projectOf, withChoices, type ChatStatus, type ConfigOption } from '../../model/status/status';
import type { Notice } from '../../model/transcript/entries';
import type { Chat } from '../chat';
import type { Chats } from '../chats';
import type { SetUps } from './set-up/set-ups';

const MAX_NAMED = 20;

export interface StarterHost {
  git: Git;
  chats: Chats;
  maker: WorktreeMaker;
  setUps: SetUps;
  /** The window is closing. */
  closed: AbortSignal;
  hasFolder(folder: string): boolean;
  currentFolder(): string | null;
  saveFiles(folder: string): Promise<string[]>;
}

export interface ChatStart {
  agentName: string;
  options: readonly ConfigOption[];
}

/** Opens chats in worktrees of their own. */
export class WorktreeStarter {
  constructor(private readonly host: StarterHost) {}

  /** With the agent and options of another chat, and in its project. */
  async startLike({ status }: Chat, setUpUser: SetUpUser, fromHead = false): Promise<Chat> {
    const start = { agentName: status.identity.agentName, options: withChoices(status.options) };
    const [started] = await this.start(status.identity, [start], setUpUser, fromHead);
    return (started as { chat: Chat }).chat;
  }

  /** Whether a start from HEAD alone would be another start. */
  hasUncommittedWork({ status }: Chat): Promise<boolean> {
    return hasUncommittedWork(this.host.git, this.projectBeside(status.identity)).catch(() => false);
  }

  /** All begin with the same files. */
  async start(
    beside: ChatStatus['identity'],
    starts: ChatStart[],
    setUpUser: SetUpUser,
    fromHead: boolean,
  ): Promise<{ chat: Chat; worktree: Worktree }[]> {
    const { chats, maker, setUps, closed } = this.host;
    const projectRoot = this.projectBeside(beside);
    const unsaved = fromHead ? [] : await this.host.saveFiles(projectRoot);
    const stop = AbortSignal.any([setUpUser.stop, closed]);
    const answers = new Map<string, boolean>();
    const reports: Notice[][] = [];
    const made = await maker.make({ projectRoot, count: starts.length, fromHead }, stop, async ({ worktrees }) => {
      const prepared = [];
      for (const worktree of worktrees) {
        const { hasRun, notices } = await setUps.run(worktree, { ...setUpUser, stop }, answers);
        closed.throwIfAborted();
        if (starts.length > 1 || !hasRun) stop.throwIfAborted();
        reports.push(notices);
        prepared.push(await this.startingNow(worktree));
      }
      return prepared;
    });
    const warnings = warningsAbout(made, unsaved);
    const origin = originOf(made, { fromHead, isAlone: starts.length === 1, isFromWorktree: !!beside.projectRoot });
    return made.worktrees.map((worktree, nth) => {
      const chat = chats.createInBackground({ ...starts[nth], folder: worktree.folder });
      for (const notice of [...warnings, ...(reports[nth] ?? []), ...origin]) chat.timeline.notice(notice);
      return { chat, worktree };
    });
  }

  private projectBeside(identity: ChatStatus['identity']): string {
    const own = projectOf(identity);
    const projectRoot = own !== null && this.host.hasFolder(own) ? own : this.host.currentFolder();
    if (projectRoot === null) throw new Error(t('No folder is open'));
    return projectRoot;
  }

  /** What the set-up has changed, or a sparse checkout has left out, is not the chat's work. */
  private async startingNow(worktree: Worktree): Promise<Worktree> {
    const trees = Trees.of(this.host.git, worktree);
    const ignored = await noteIgnored(this.host.git, worktree);
    const { tree } = await trees.capture({
      earlier: [worktree.carried],
      leaveOut: (added) => stayingOut(this.host.git, worktree, ignored, added),
    });
    await trees.hold(worktree, { start: tree });
    return { ...worktree, start: tree };
  }
}

function warningsAbout({ lacking, uncopied }: Made, unsaved: string[]): Notice[] {
  return [
    unsaved.length > 0 && t('{0} could not be saved, so the agent sees the version on disk.', unsaved.join(', ')),
    lacking.length > 0 &&
      t('Submodules and nested repositories are not checked out in a worktree: {0}', lacking.join(', ')),
    uncopied.length > 0 &&
      t(
        '.worktreeinclude names links or repositories, which were not copied: {0}',
        uncopied.slice(0, MAX_NAMED).join(', '),
      ),
  ].flatMap((text): Notice[] => (text ? [{ level: 'warning', text }] : []));
}

/** Says where it starts, if the user could expect another start. */
function originOf(
  { carriedFiles }: Made,
  { fromHead, isAlone, isFromWorktree }: Record<'fromHead' | 'isAlone' | 'isFromWorktree', boolean>,
): Notice[] {
  const text = [
    isFromWorktree &&
      !(fromHead && isAlone) &&
      t('This chat starts from the project, without the work of the worktree that you came from.'),
    fromHead && t('It starts from the last commit, without your uncommitted work.'),
    carriedFiles === 1 && t('Your uncommitted work in 1 file has come along.'),
    carriedFiles > 1 && t('Your uncommitted work in {0} files has come along.', carriedFiles),
  ]
    .filter(Boolean)
    .join(' ');
  return text ? [{ level: 'info', text, remedy: isAlone && carriedFiles > 0 ? 'startFromHead' : undefined }] : [];
}
