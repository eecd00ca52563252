import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Features } from '../../api/features';
import type { Worktree } from '../../api/worktrees';
import type { ChatViews } from '../chat-view/chat-views';
import type { CommitMessages } from '../in-editor/commit-messages';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { chooseRow, row, type Row } from '../ui/rows';
import { hasFolder, terminalIn } from '../workspace';
import { applyWorktree } from './apply-dialog';
import { branchFromWorktree } from './branch-dialog';
import type { ChosenAction } from './compare-panel';
import { ComparePanels } from './compare-panels';
import { NewWorktrees } from './new-worktrees';
import { removeWorktrees } from './remove-dialog';
import { TreeDocuments } from './tree-documents';
import { pickWorktree } from './worktree-list';

/** What the commands, a chat's header and Compare Attempts do with worktrees. */
export class WorktreeActions implements vscode.Disposable {
  private readonly fresh: NewWorktrees;
  private readonly documents: TreeDocuments;
  private readonly registration: vscode.Disposable;
  private readonly comparisons: ComparePanels;

  constructor(
    private readonly features: Features,
    private readonly views: ChatViews,
    private readonly messages: CommitMessages,
    extensionUri: vscode.Uri,
  ) {
    this.fresh = new NewWorktrees(features);
    this.documents = new TreeDocuments(features.worktrees);
    this.comparisons = new ComparePanels(features, extensionUri, (group, action) => this.onCompare(group, action));
    this.registration = vscode.Disposable.from(this.documents.register(), this.comparisons.register());
  }

  get commands(): Record<string, () => unknown> {
    const { conversations: chats, worktrees } = this.features;
    /** The active chat's, or else one that the user chooses. */
    const onOne = (title: string, run: (worktree: Worktree) => Promise<unknown>) => async (): Promise<unknown> => {
      const worktree = (await worktrees.of(chats.active)) ?? (await pickWorktree(worktrees, title));
      return worktree && run(worktree);
    };
    return {
      newChatInWorktree: () =>
        this.showWhenMade(
          () => this.fresh.one(chats.activeOrNew(), 'create'),
          t('The worktree is ready.'),
          (chat) => this.views.reveal(chat),
        ),
      compareAttempts: () => this.compareLatest(),
      applyWorktree: onOne(t('Apply Worktree Changes'), (worktree) => this.apply(worktree)),
      createBranchFromWorktree: onOne(t('Create Branch from Worktree'), (worktree) => this.branch(worktree)),
      removeWorktree: onOne(t('Remove Worktree'), (worktree) => removeWorktrees(worktrees, [worktree])),
      worktrees: async () => {
        const chosen = await pickWorktree(worktrees, t('Worktrees'));
        if (chosen)
          await this.menu(chosen, row('comment-discussion', t('Open Chat'), { run: () => this.openChat(chosen) }));
      },
    };
  }

  trySeveral(chat: Chat, offerId: string | undefined): Promise<void> {
    return this.showWhenMade(
      () => this.fresh.several(chat, offerId),
      t('The attempts have started.'),
      async (group) => {
        const [first] = await this.membersOf(group);
        if (first) await this.openChat(first);
        this.comparisons.show(group);
      },
    );
  }

  async applyOf(chat: Chat): Promise<void> {
    return this.apply(await this.worktreeOf(chat));
  }

  async branchOf(chat: Chat): Promise<void> {
    return this.branch(await this.worktreeOf(chat));
  }

  async setUpOf(chat: Chat): Promise<void> {
    return this.fresh.setUpAgain(await this.worktreeOf(chat));
  }

  /** Gives a chat that has not begun another worktree. */
  async startFromHead(chat: Chat): Promise<void> {
    const made = await this.fresh.one(chat, 'restartFromHead');
    if (made) await this.views.reveal(made);
  }

  async menuOf(chat: Chat): Promise<void> {
    return this.menu(await this.worktreeOf(chat));
  }

  dispose(): void {
    vscode.Disposable.from(this.fresh, this.registration).dispose();
  }

  /** A set-up can take minutes, so a user who has gone on working is told, and keeps the keyboard. */
  private async showWhenMade<T>(
    make: () => Promise<T | undefined>,
    text: string,
    show: (made: T) => Promise<void>,
  ): Promise<void> {
    const signs = new Set<unknown>();
    const listeners = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.isDirty && signs.add('typed')),
      vscode.window.onDidChangeActiveTerminal(() => signs.add('terminal')),
      vscode.window.onDidStartTerminalShellExecution(() => signs.add('terminal')),
      this.features.conversations.onStatus(({ change }) => change.draft?.text && signs.add('typed')),
    );
    const made = await make().finally(() => void listeners.dispose());
    if (made === undefined) return;
    if (signs.size === 0) await show(made);
    else offer(this.features.log, vscode.window.showInformationMessage(text, t('Show')), () => show(made));
  }

  private async worktreeOf(chat: Chat): Promise<Worktree> {
    const worktree = await this.features.worktrees.of(chat);
    if (!worktree) throw new Error(t("This chat's worktree has been removed"));
    return worktree;
  }

  private menu(worktree: Worktree, ...first: Row[]): Promise<void> {
    const { folder, attempt, label, state } = worktree;
    const inWindow = (path: string) => async (): Promise<unknown> =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(path), { forceNewWindow: true });
    const usable = [
      ...first,
      row('diff-multiple', t('Show All Changes'), { run: () => this.documents.open(worktree) }),
      ...(attempt
        ? [row('split-horizontal', t('Compare Attempts'), { run: () => this.comparisons.show(attempt.group) })]
        : []),
      row('git-merge', t('Apply Worktree Changes'), { run: () => this.apply(worktree) }),
      row('git-branch', t('Create Branch from Worktree…'), { run: () => this.branch(worktree) }),
      row('tools', t('Run Set-up'), { run: () => this.fresh.setUpAgain(worktree) }),
      row('terminal', t('Open a Terminal There'), { run: () => terminalIn(folder).show() }),
      row('empty-window', t('Open in a New Window'), { run: inWindow(folder) }),
    ];
    const elsewhere =
      state === 'projectNotOpen'
        ? [row('empty-window', t('Open Its Project in a New Window'), { run: inWindow(worktree.projectRoot) })]
        : [];
    const pick = vscode.window.createQuickPick<Row>();
    pick.title = t('Worktree of "{0}"', plain(label));
    pick.placeholder = plain(folder);
    pick.items = [
      ...(state === 'usable' ? usable : elsewhere),
      row('trash', t('Remove Worktree'), { run: () => removeWorktrees(this.features.worktrees, [worktree]) }),
    ];
    return chooseRow(pick);
  }

  private async openChat(worktree: Worktree): Promise<void> {
    await this.views.reveal(await this.features.worktrees.chatOf(worktree));
  }

  private async membersOf(group: string): Promise<Worktree[]> {
    return (await this.features.worktrees.list()).filter(
      ({ attempt, state }) => attempt?.group === group && state !== 'unfinished',
    );
  }

  private async apply(worktree: Worktree): Promise<void> {
    const { worktrees, log } = this.features;
    const chat = await applyWorktree(worktrees, worktree, this.documents);
    if (!chat) return;
    await this.views.reveal(chat);
    const members = worktree.attempt ? await this.membersOf(worktree.attempt.group) : [];
    const rest = members.filter(({ path }) => path !== worktree.path);
    if (rest.length === 0) return;
    const label = plain(worktree.attempt?.label ?? '');
    const text =
      rest.length === 1
        ? t('Applied the attempt by {0}. 1 other attempt is left.', label)
        : t('Applied the attempt by {0}. {1} other attempts are left.', label, rest.length);
    offer(log, vscode.window.showInformationMessage(text, t('Remove the Rest…')), () =>
      removeWorktrees(worktrees, rest),
    );
  }

  private branch(worktree: Worktree): Promise<void> {
    return branchFromWorktree(this.features.worktrees, this.messages, worktree);
  }

  /** The active chat's group, or else the last one of an open project. */
  private async compareLatest(): Promise<void> {
    const { conversations, worktrees } = this.features;
    const here = (await worktrees.list()).filter(({ projectRoot }) => hasFolder(projectRoot));
    const attempt = (await worktrees.of(conversations.active))?.attempt ?? here.find((one) => one.attempt)?.attempt;
    if (attempt) this.comparisons.show(attempt.group);
    else
      void vscode.window.showInformationMessage(
        t('There are no attempts to compare. Write a message, and use Try with Several Models.'),
      );
  }

  private async onCompare(group: string, action: ChosenAction): Promise<void> {
    const members = await this.membersOf(group);
    const named = (id: string): Worktree => {
      const found = members.find((one) => one.id === id);
      if (!found) throw new Error(t('This worktree is no longer there.'));
      return found;
    };
    const worktree = named(action.id);
    if (action.type === 'diffBetween') await this.documents.open(named(action.otherId), worktree);
    else if (action.type === 'diff') await this.documents.open(worktree);
    else if (action.type === 'remove') await removeWorktrees(this.features.worktrees, [worktree]);
    else await (action.type === 'apply' ? this.apply(worktree) : this.openChat(worktree));
  }
}
