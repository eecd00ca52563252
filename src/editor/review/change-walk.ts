import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { Review } from '../../api/review';
import { fileOf, type ChangeDocuments } from './change-documents';
import { changeOf, hunksOf, markedIn } from './hunk-targets';

/** Where the user is in a review. Without a line, they are done with the file. */
interface Here {
  chat: Chat;
  path?: string;
  line?: number;
  isDiff: boolean;
}

/** Leads from change to change, across files. */
export class ChangeWalk {
  constructor(
    private readonly chats: Conversations,
    private readonly review: Review,
    private readonly documents: ChangeDocuments,
  ) {}

  async step(direction: 1 | -1): Promise<void> {
    if (!(await this.goFrom(this.here(), direction)))
      void vscode.window.showInformationMessage(t('No changed lines are left to review.'));
  }

  /** Keeps or undoes a hunk or a file, and goes on if that is the one in front and the task has settled it. */
  async goingOn(
    { chat, path }: { chat: Chat; path?: string },
    hunkId: string | undefined,
    task: () => Promise<void>,
  ): Promise<void> {
    const here = this.here(chat);
    if (here.chat !== chat || path === undefined || here.path !== path) return task();
    const startOfHunk = async (): Promise<number | undefined> =>
      (await hunksOf(this.review, { chat, path })).find(({ id }) => id === hunkId)?.live.start;
    const start = await startOfHunk();
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    await task();
    const isSettled = hunkId ? (await startOfHunk()) === undefined : !changeOf(this.review, { chat, path });
    const hasLeft = tab && !tab.isActive && tab.group.tabs.includes(tab);
    if (isSettled && !hasLeft) await this.goFrom({ ...here, line: start === undefined ? undefined : start - 1 }, 1);
  }

  private here(whose?: Chat): Here {
    const editor = vscode.window.activeTextEditor;
    const { shown } = this.documents;
    const marked = markedIn(this.review, this.chats, editor?.document.uri);
    const file = shown ?? marked.find(({ chat }) => chat === whose) ?? marked[0];
    return {
      chat: file?.chat ?? this.chats.activeOrNew(),
      path: file?.path,
      line: editor?.selection.active.line,
      isDiff: shown !== undefined,
    };
  }

  /** False if there is nowhere to go. */
  private async goFrom(here: Here, direction: 1 | -1): Promise<boolean> {
    const { chat } = here;
    const editor = vscode.window.activeTextEditor;
    const paths = [...this.review.changesOf(chat).files.keys()].sort((a, b) => a.localeCompare(b) * direction);
    const isAhead = (path: string): boolean => here.path === undefined || path.localeCompare(here.path) * direction > 0;
    const stays = here.path !== undefined && paths.includes(here.path);
    const route = [
      ...paths.filter((path) => stays && path === here.path),
      ...paths.filter(isAhead),
      ...paths.filter((path) => !isAhead(path)),
    ];
    for (const [index, path] of route.entries()) {
      const starts = (await hunksOf(this.review, { chat, path })).map(({ live }) => live.start);
      const change = changeOf(this.review, { chat, path });
      const isFirst = stays && index === 0;
      // A picture or a report opens in an editor from which there would be no going on.
      const hasLines = change && !change.whyNoCopy && change.added + change.removed > 0;
      const last = (editor?.document.lineCount ?? 0) - 1;
      const cursor = isFirst ? here.line : undefined;
      const line = starts
        .sort((a, b) => (a - b) * direction)
        .find((start) => cursor === undefined || (Math.min(start, last) - cursor) * direction > 0);
      const needsDiff = line === undefined ? starts.length === 0 && !isFirst : here.isDiff && path !== here.path;
      if (hasLines && needsDiff) await this.documents.open(chat, change, line ?? 0);
      else if (line !== undefined)
        reveal(editor && path === here.path ? editor : await vscode.window.showTextDocument(fileOf(chat, path)), line);
      else continue;
      return true;
    }
    return false;
  }
}

function reveal(editor: vscode.TextEditor, line: number): void {
  editor.selection = new vscode.Selection(line, 0, line, 0);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
