import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Log } from '../../base/log';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { gapOf } from '../../checkout/version';
import { lengthOf } from '../../review/hunks';
import type { Change } from '../../review/ledger';
import type { Refusal } from '../../review/restorer';
import type { Outcome } from '../../review/review';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { fileOf, type ChangeDocuments } from './change-documents';
import { agents, doubtful, type ChangeNode } from './changes-tree';
import { hunksOf, pendingIn, type HunkTarget } from './hunk-marks';
import { pickFilesToRewind } from './rewind-pick';

const MAX_LISTED = 10;

/** From a tree row or a lens. The palette passes nothing, and the editor's title its file. */
type Subject = ChangeNode | vscode.Uri | undefined;

/** Keep, Undo and Rewind as the user meets them: what they apply to, what is asked first and what is said after. */
export class ReviewActions {
  constructor(
    private readonly chats: Chats,
    private readonly documents: ChangeDocuments,
    private readonly log: Log,
  ) {}

  get commands(): Record<string, (...args: never[]) => unknown> {
    const { chats, documents } = this;
    return {
      keepAllChanges: () => this.keep(chats.active, [...chats.active.changes.ledger.pending.values()]),
      undoAllChanges: () => this.undoAll(chats.active),
      openAllChanges: () => documents.openPending(chats.active),
      keepFile: (subject: Subject, all?: unknown) => this.keep(...this.filesOf(subject, all)),
      undoFile: (subject: Subject, all?: unknown) => this.undo(...this.filesOf(subject, all)),
      keepHunk: async (subject: Subject) => {
        const { chat, path, hunkId } = await this.hunkOf(subject);
        await chat.changes.keep((review) => (hunkId ? review.keepHunk(path, hunkId) : review.keep([path])));
      },
      undoHunk: async (subject: Subject) => {
        const { chat, path, hunkId } = await this.hunkOf(subject);
        this.report(
          chat,
          await chat.changes.restore((review) => (hunkId ? review.undoHunk(path, hunkId) : review.undo([path]))),
          true,
        );
      },
      nextChange: () => this.goToChange(1),
      previousChange: () => this.goToChange(-1),
      redoChanges: () => this.redo(chats.active),
      openChange: ({ chat, path, line }: HunkTarget & { line?: number }) => this.openDiff(chat, path, line),
      openChangedFile: ({ chat, path }: HunkTarget) =>
        vscode.commands.executeCommand('vscode.open', fileOf(chat, path)),
    };
  }

  /** Resolves to whether the user went through with it. */
  async rewind(chat: Chat, promptId: string): Promise<boolean> {
    const files = await pickFilesToRewind(await chat.changes.previewRewind(promptId));
    if (files) this.report(chat, await chat.changes.rewind(promptId, files));
    return files !== undefined;
  }

  private async keep(chat: Chat, changes: Change[]): Promise<void> {
    await chat.changes.keep((review) => review.keep(changes.map(({ path }) => path)));
  }

  private async undoAll(chat: Chat): Promise<void> {
    if (agents(chat).length > 0) return this.undo(chat, agents(chat));
    void vscode.window.showInformationMessage(
      doubtful(chat).length > 0
        ? t('The remaining changes may be yours. Undo them from the Changes view.')
        : t('There are no changes to undo.'),
    );
  }

  /** Of several files, none changes unless all can or the user agrees to a part. */
  private async undo(chat: Chat, changes: Change[]): Promise<void> {
    chat.changes.assertCanRestore();
    const refused: Refusal[] = [];
    for (const change of changes) {
      const result = await chat.changes.view.preview({ path: change.path, changes: [change] });
      if (typeof result === 'object') refused.push(result);
    }
    const paths = changes.map(({ path }) => path).filter((path) => !refused.some((refusal) => refusal.path === path));
    if (paths.length === 0) {
      this.report(chat, { done: [], refused });
      return;
    }
    const question = t('{0} of the {1} files cannot be undone.', refused.length, changes.length);
    const options = { modal: true, detail: listed(refused) };
    if (refused.length > 0 && !(await vscode.window.showWarningMessage(question, options, t('Undo the Others'))))
      return;
    this.report(chat, await chat.changes.restore((review) => review.undo(paths)));
  }

  private async redo(chat: Chat, stepId?: string): Promise<void> {
    const { done, refused } = await chat.changes.restore((review) => review.redo(stepId));
    if (done.length > 0) vscode.window.setStatusBarMessage(t('Changes brought back.'), 5000);
    this.report(chat, { done: [], refused });
  }

  /** `quietly` is for a hunk, where the result is in plain view. */
  private report(chat: Chat, { done, refused, stepId }: Outcome, quietly = false): void {
    // A notification can outlast its chat.
    const reopened = (): Promise<Chat> => this.chats.load(chat.id);
    const [first] = refused;
    if (first) {
      const name = plain(basename(first.path));
      const text =
        refused.length === 1
          ? t('{0} was left as it is. {1}', name, plain(first.reason))
          : t('{0} and {1} more were left as they are. {2}', name, refused.length - 1, plain(first.reason));
      const canShow = first.conflict && chat.changes.ledger.pending.has(first.path);
      const shown = vscode.window.showWarningMessage(text, ...(canShow ? [t('Show Conflict')] : []));
      offer(this.log, shown, async () => this.openDiff(await reopened(), first.path, first.conflict?.line));
    }
    if (stepId && quietly) {
      vscode.window.setStatusBarMessage(t('Change undone. "Redo Undone Changes" brings it back.'), 5000);
    } else if (stepId) {
      const text =
        done.length === 1
          ? t('Undid the changes to {0}.', plain(basename(done[0] ?? '')))
          : t('Undid the changes to {0} files.', done.length);
      const shown = vscode.window.showInformationMessage(text, t('Redo'));
      offer(this.log, shown, async () => this.redo(await reopened(), stepId));
    }
  }

  private async openDiff(chat: Chat, path: string, line?: number): Promise<void> {
    const change = chat.changes.ledger.pending.get(path);
    if (change) await this.documents.open(chat, change, line);
  }

  /** Goes on into the next file that has changed lines, after a file's last hunk. */
  private async goToChange(direction: 1 | -1): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const shown = this.documents.shown ?? pendingIn(this.chats.active, editor?.document.uri);
    const chat = shown?.chat ?? this.chats.active;
    const here = shown && chat.changes.ledger.pending.has(shown.path) ? shown : undefined;
    const paths = [...chat.changes.ledger.pending.keys()].sort((a, b) => a.localeCompare(b) * direction);
    const from = here ? paths.indexOf(here.path) : -1;
    const route = [...(here ? [here.path] : []), ...paths.slice(from + 1), ...paths.slice(0, from + 1)];
    for (const [index, path] of route.entries()) {
      const starts = (await hunksOf({ chat, path })).map(({ live }) => live.start);
      const change = chat.changes.ledger.pending.get(path);
      // A picture or a report opens in an editor from which there would be no going on.
      const hasLines = change && !gapOf(change) && change.added + change.removed > 0;
      if (hasLines && starts.length === 0 && (path !== here?.path || index > 0))
        return this.documents.open(chat, change, 0);
      const lines = starts.sort((a, b) => (a - b) * direction);
      const last = (editor?.document.lineCount ?? 0) - 1;
      const cursor = here && index === 0 ? editor?.selection.active.line : undefined;
      const line = lines.find((start) => cursor === undefined || (Math.min(start, last) - cursor) * direction > 0);
      if (line === undefined) continue;
      const selection = new vscode.Selection(line, 0, line, 0);
      const target = editor && path === here?.path ? editor : await vscode.window.showTextDocument(fileOf(chat, path));
      target.selection = selection;
      target.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      return;
    }
    void vscode.window.showInformationMessage(t('No changed lines are left to review.'));
  }

  private filesOf(subject: Subject, selected: unknown): [Chat, Change[]] {
    const node = this.nodeOf(subject);
    const nodes = Array.isArray(selected) ? (selected as ChangeNode[]) : [node];
    const { chat } = node;
    const changes = nodes.flatMap(({ path }) =>
      path === undefined ? doubtful(chat) : (chat.changes.ledger.pending.get(path) ?? []),
    );
    return [chat, [...new Set(changes)]];
  }

  /** The lens's hunk, or else the one at the cursor. A file that has no hunks is one as a whole. */
  private async hunkOf(subject: Subject): Promise<HunkTarget> {
    const target = this.nodeOf(subject) as HunkTarget;
    const hunks = target.hunkId ? [] : await hunksOf(target);
    if (hunks.length === 0) return target;
    const { selection, document } = vscode.window.activeTextEditor ?? {};
    const line = selection?.active.line ?? 0;
    const last = (document?.lineCount ?? 0) - 1;
    // The left side of a diff has each hunk's old lines in place of its new ones.
    let shift = 0;
    const hunk = hunks.find(({ live, before }) => {
      const length = lengthOf(document?.uri.scheme === 'file' ? live : before);
      const start = live.start + shift;
      shift += length - lengthOf(live);
      return Math.min(start, last) <= line && line < start + Math.max(length, 1);
    });
    if (!hunk) throw new Error(t('Put the cursor in a changed line first.'));
    return { ...target, hunkId: hunk.id };
  }

  private nodeOf(subject: Subject): ChangeNode {
    if (subject && 'chat' in subject) return subject;
    const node =
      this.documents.shown ?? pendingIn(this.chats.active, subject ?? vscode.window.activeTextEditor?.document.uri);
    if (!node) throw new Error(t('This file has no changes to review.'));
    return node;
  }
}

function listed(refused: Refusal[]): string {
  const lines = refused.slice(0, MAX_LISTED).map(({ path, reason }) => `${plain(path)}: ${plain(reason)}`);
  return [...lines, ...(refused.length > MAX_LISTED ? ['…'] : [])].join('\n');
}
