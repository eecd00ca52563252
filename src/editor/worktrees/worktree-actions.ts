import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import { isOnDisk, nameOf, type Worktree } from '../../checkout/worktrees/records';
import type { Core } from '../../core';
import type { Attachment } from '../../model/entries';
import type { ChatViews } from '../chat-view/chat-views';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { chooseRow, row, type Row } from '../ui/rows';
import { terminalIn } from '../workspace';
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
    private readonly core: Core,
    private readonly views: ChatViews,
    extensionUri: vscode.Uri,
  ) {
    this.fresh = new NewWorktrees(core);
    this.documents = new TreeDocuments(core.worktrees);
    this.comparisons = new ComparePanels(core, extensionUri, (group, action) => this.onCompare(group, action));
    this.registration = vscode.Disposable.from(this.documents.register(), this.comparisons.register());
  }

  get commands(): Record<string, () => unknown> {
    const { chats, worktrees } = this.core;
    /** The active chat's, or else one that the user chooses. */
    const onOne = (title: string, run: (worktree: Worktree) => Promise<unknown>) => async (): Promise<unknown> => {
      const worktree = worktrees.of(chats.active) ?? (await pickWorktree(this.core, title))?.worktree;
      return worktree && run(worktree);
    };
    return {
      newChatInWorktree: () =>
        this.showWhenMade(
          () => this.fresh.one(chats.active),
          t('The worktree is ready.'),
          (chat) => this.views.reveal(chat),
        ),
      compareAttempts: () => this.compareLatest(),
      applyWorktree: onOne(t('Apply Worktree Changes'), (worktree) => this.apply(worktree)),
      createBranchFromWorktree: onOne(t('Create Branch from Worktree'), (worktree) => this.branch(worktree)),
      removeWorktree: onOne(t('Remove Worktree'), (worktree) => removeWorktrees(worktrees, [worktree])),
      worktrees: async () => {
        const chosen = await pickWorktree(this.core, t('Worktrees'));
        if (chosen)
          await this.menu(
            chosen.worktree,
            row('comment-discussion', t('Open Chat'), { run: () => this.openChat(chosen.worktree) }),
          );
      },
    };
  }

  trySeveral(chat: Chat, implied: Attachment[]): Promise<void> {
    return this.showWhenMade(
      () => this.fresh.several(chat, implied),
      t('The attempts have started.'),
      async (group) => {
        const [first] = await this.core.attempts.members(group);
        if (first) await this.openChat(first);
        this.comparisons.show(group);
      },
    );
  }

  applyOf(chat: Chat): Promise<void> {
    return this.apply(this.worktreeOf(chat));
  }

  setUpOf(chat: Chat): Promise<void> {
    return this.fresh.setUpAgain(this.worktreeOf(chat));
  }

  /** Gives a chat that has not begun another worktree. */
  async startFromHead(chat: Chat): Promise<void> {
    const made = await this.fresh.one(chat, true);
    if (!made) return;
    await this.views.reveal(made);
    await this.core.worktrees.replaceUnused(chat, made);
  }

  menuOf(chat: Chat): Promise<void> {
    return this.menu(this.worktreeOf(chat));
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
      this.core.chats.onStatus(({ change }) => change.draft?.text && signs.add('typed')),
    );
    const made = await make().finally(() => void listeners.dispose());
    if (made === undefined) return;
    if (signs.size === 0) await show(made);
    else offer(this.core.services.log, vscode.window.showInformationMessage(text, t('Show')), () => show(made));
  }

  private worktreeOf(chat: Chat): Worktree {
    const worktree = this.core.worktrees.of(chat);
    if (!worktree) throw new Error(t("This chat's worktree has been removed"));
    return worktree;
  }

  private async menu(worktree: Worktree, ...first: Row[]): Promise<void> {
    const { folder, attempt } = worktree;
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
      isOnDisk(worktree) && !worktree.unfinished
        ? [row('empty-window', t('Open Its Project in a New Window'), { run: inWindow(worktree.projectRoot) })]
        : [];
    const { label } = await this.core.worktrees.describe(worktree);
    const pick = vscode.window.createQuickPick<Row>();
    pick.title = t('Worktree of "{0}"', plain(label));
    pick.placeholder = plain(folder);
    pick.items = [
      ...(this.core.hasFolder(folder) && this.core.hasFolder(worktree.projectRoot) ? usable : elsewhere),
      row('trash', t('Remove Worktree'), { run: () => removeWorktrees(this.core.worktrees, [worktree]) }),
    ];
    return chooseRow(pick);
  }

  /** One whose chats have all been deleted gets a new one. */
  private async openChat(worktree: Worktree): Promise<void> {
    const { chats, worktrees } = this.core;
    const { folder, attempt } = worktree;
    const own = (await worktrees.describe(worktree)).chats;
    const stored = own.find(({ id }) => id === attempt?.chatId) ?? own[0];
    await this.views.reveal(stored ? await chats.load(stored.id) : chats.create({ folder }));
  }

  private async apply(worktree: Worktree): Promise<void> {
    const { worktrees, attempts, services } = this.core;
    const chat = await applyWorktree(worktrees, worktree, this.documents);
    if (!chat) return;
    await this.views.reveal(chat);
    const members = worktree.attempt ? await attempts.members(worktree.attempt.group) : [];
    const rest = members.filter(({ path }) => path !== worktree.path);
    if (rest.length === 0) return;
    const text = t(
      'Applied the attempt of {0}. Other attempts that are left: {1}.',
      plain(worktree.attempt?.label ?? ''),
      rest.length,
    );
    offer(services.log, vscode.window.showInformationMessage(text, t('Remove the Rest…')), () =>
      removeWorktrees(worktrees, rest),
    );
  }

  private async branch(worktree: Worktree): Promise<void> {
    const { worktrees } = this.core;
    const title = (await worktrees.describe(worktree)).chats[0]?.title ?? '';
    await branchFromWorktree(
      worktrees,
      worktree,
      title.replace(t('{0}: {1}', worktree.attempt?.label ?? '\0', ''), ''),
    );
  }

  /** The active chat's group, or else the last one of an open project. */
  private async compareLatest(): Promise<void> {
    const { chats, worktrees, hasFolder } = this.core;
    const here = (await worktrees.list())
      .map(({ worktree }) => worktree)
      .filter(({ projectRoot }) => hasFolder(projectRoot));
    const attempt = worktrees.of(chats.active)?.attempt ?? here.find((worktree) => worktree.attempt)?.attempt;
    if (attempt) this.comparisons.show(attempt.group);
    else
      void vscode.window.showInformationMessage(
        t('There are no attempts to compare. Write a message, and use Try with Several Models.'),
      );
  }

  private async onCompare(group: string, action: ChosenAction): Promise<void> {
    const members = await this.core.attempts.members(group);
    const named = (id: string): Worktree => {
      const found = members.find((one) => nameOf(one) === id);
      if (!found) throw new Error(t('This worktree is no longer there.'));
      return found;
    };
    const worktree = named(action.id);
    if (action.type === 'diffBetween') await this.documents.open(named(action.otherId), worktree);
    else if (action.type === 'diff') await this.documents.open(worktree);
    else if (action.type === 'remove') await removeWorktrees(this.core.worktrees, [worktree]);
    else await (action.type === 'apply' ? this.apply(worktree) : this.openChat(worktree));
  }
}
