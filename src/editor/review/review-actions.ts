import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { Hunk, OneHunk, Review, RewindRequest } from '../../api/review';
import { lengthOf } from '../../base/diff/differences';
import type { Log } from '../../base/log';
import { EDITS, type Outcome, type Selected, type Wanted } from '../../model/changes';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { fileOf, type ChangeDocuments } from './change-documents';
import { ChangeWalk } from './change-walk';
import { filesOf, type ChangeNode } from './changes-tree';
import { changeOf, markedIn, type HunkTarget } from './hunk-targets';
import { waiting, withProgress } from './progress';
import { pickFiles, pickRewind } from './rewind-pick';
import { stageChanges } from './to-commit';
import { agreesToPart, askToOverwrite, askUndoAll } from './undo-dialogs';

/** From a tree row or a lens. The palette passes nothing, and the editor's title its file. */
type Subject = ChangeNode | vscode.Uri | undefined;

/** Keep, Undo, Restore and Rewind as the user meets them: what they apply to, what is asked first and what is said after. */
export class ReviewActions {
  private readonly walk: ChangeWalk;

  constructor(
    private readonly chats: Conversations,
    private readonly review: Review,
    private readonly documents: ChangeDocuments,
    private readonly log: Log,
  ) {
    this.walk = new ChangeWalk(chats, review, documents);
  }

  get commands(): Record<string, (...args: never[]) => unknown> {
    const { review, documents } = this;
    const current = (): Chat => this.chats.activeOrNew();
    // The title of the all-files diff passes its address.
    const whose = (from: unknown): Chat => (from instanceof vscode.Uri && documents.listed) || current();
    return {
      keepAllChanges: (from: unknown) => this.keepAll(whose(from)),
      undoAllChanges: (from: unknown) => this.undoAll(whose(from), from instanceof vscode.Uri),
      openAllChanges: () => documents.openPending(current()),
      keepFile: (subject: Subject, all?: unknown) => {
        const [chat, selected] = this.selectionOf(subject, all);
        return this.walk.goingOn(this.nodeOf(subject), undefined, () => review.keep(chat, selected));
      },
      undoFile: (subject: Subject, all?: unknown) =>
        this.walk.goingOn(this.nodeOf(subject), undefined, () => this.undo(...this.selectionOf(subject, all))),
      keepHunk: async (subject: Subject) => {
        const target = await this.hunkOf(subject);
        await this.walk.goingOn(target, target.hunkId, () => review.keep(target.chat, hunkOrFile(target)));
      },
      undoHunk: async (subject: Subject) => {
        const target = await this.hunkOf(subject);
        await this.walk.goingOn(target, target.hunkId, () => this.undo(target.chat, hunkOrFile(target), true));
      },
      showRemovedLines: async (subject: Subject) => documents.peekRemoved(await this.hunkOf(subject)),
      rewind: () => this.rewindFromCommand(current()),
      nextChange: () => this.walk.step(1),
      previousChange: () => this.walk.step(-1),
      redoChanges: () => this.redo(current()),
      openChange: ({ chat, path, line }: HunkTarget & { line?: number }) => this.openDiff(chat, path, line),
      openChangedFile: ({ chat, path }: HunkTarget) =>
        vscode.commands.executeCommand('vscode.open', fileOf(chat, path)),
    };
  }

  keepAll(chat: Chat): Promise<void> {
    return this.review.keep(chat, [...this.review.changesOf(chat).files.values()]);
  }

  /** A button can be hit by mistake, so it always asks first. */
  async undoAll(chat: Chat, isByButton: boolean): Promise<void> {
    await this.review.refresh(chat);
    const selected = await askUndoAll(this.review.changesOf(chat), isByButton);
    if (selected) await this.undo(chat, selected);
  }

  /** Shows the files first. Resolves to whether the user went through with it. */
  async rewind(chat: Chat, request: RewindRequest): Promise<boolean> {
    const outcome = await this.review.rewind(chat, request, {
      wait: waiting(t('Undoing…')),
      choose: pickFiles,
      agreesToPart: (refused, count) => agreesToPart(refused, count, t('Go On Without Them')),
    });
    if (outcome) this.report(chat, outcome);
    return outcome !== undefined;
  }

  /** Brings back what a turn has destroyed. */
  async restore(chat: Chat, wanted: Wanted): Promise<void> {
    const outcome = await this.review.restore(chat, wanted, {
      wait: waiting(t('Restoring…')),
      mayReplace: askToOverwrite,
    });
    if (!outcome) return;
    const { done, refused, undoId } = outcome;
    this.report(chat, { done: [], refused });
    if (undoId) {
      const text =
        done.length === 1 ? t('Restored {0}.', plain(basename(done[0] ?? ''))) : t('Restored {0} files.', done.length);
      const shown = vscode.window.showInformationMessage(text, t('Undo'));
      offer(this.log, shown, async () => this.redo(await this.chats.load(chat.id), undoId));
    } else if (outcome.refused.length === 0) {
      void vscode.window.showInformationMessage(t('There is nothing to restore: that work is back already.'));
    }
  }

  private async rewindFromCommand(chat: Chat): Promise<void> {
    const request = await pickRewind(this.review.rewindTargetsOf(chat));
    if (request) await this.rewind(chat, request);
  }

  private async undo(chat: Chat, target: Selected[] | OneHunk, quietly = false): Promise<void> {
    const outcome = await this.review.undo(chat, target, { wait: waiting(t('Undoing…')), agreesToPart });
    if (outcome) this.report(chat, outcome, quietly);
  }

  private async redo(chat: Chat, undoId?: string): Promise<void> {
    const { done, refused } = await withProgress(t('Redoing…'), (show) => this.review.redo(chat, undoId, show));
    if (done.length > 0) vscode.window.setStatusBarMessage(t('Changes brought back.'), 5000);
    this.report(chat, { done: [], refused });
  }

  /** `quietly` is for a hunk, where the result is in plain view. */
  private report(chat: Chat, { done, refused, undoId, stillStaged }: Outcome, quietly = false): void {
    // A notification can outlast its chat.
    const reopened = (): Promise<Chat> => this.chats.load(chat.id);
    const [first] = refused;
    if (first) {
      const name = plain(basename(first.path));
      const text =
        refused.length === 1
          ? t('{0} was left as it is. {1}', name, plain(first.reason))
          : t('{0} and {1} more were left as they are. {2}', name, refused.length - 1, plain(first.reason));
      const canShow = first.conflict && changeOf(this.review, { chat, path: first.path });
      const shown = vscode.window.showWarningMessage(text, ...(canShow ? [t('Show Conflict')] : []));
      offer(this.log, shown, async () => this.openDiff(await reopened(), first.path, first.conflict?.line));
    }
    if (stillStaged) {
      const text =
        stillStaged.length === 1
          ? t('The change that you undid in {0} is still staged.', plain(basename(stillStaged[0] ?? '')))
          : t('The changes that you undid in {0} files are still staged.', stillStaged.length);
      const shown = vscode.window.showWarningMessage(text, t("Stage Chat's Changes Again"));
      offer(this.log, shown, async () => stageChanges(this.review, await reopened()));
    }
    if (undoId && quietly) {
      vscode.window.setStatusBarMessage(t('Change undone. "Redo Undone Changes" brings it back.'), 5000);
    } else if (undoId) {
      const text =
        done.length === 1
          ? t('Undid the changes to {0}.', plain(basename(done[0] ?? '')))
          : t('Undid the changes to {0} files.', done.length);
      const shown = vscode.window.showInformationMessage(text, t('Redo'));
      offer(this.log, shown, async () => this.redo(await reopened(), undoId));
    }
  }

  private async openDiff(chat: Chat, path: string, line?: number): Promise<void> {
    const change = changeOf(this.review, { chat, path });
    if (change) await this.documents.open(chat, change, line);
  }

  private selectionOf(subject: Subject, all: unknown): [Chat, Selected[]] {
    const node = this.nodeOf(subject);
    const nodes = Array.isArray(all) ? (all as ChangeNode[]) : [node];
    const { chat } = node;
    const selected = nodes.flatMap(({ path, source }) => {
      const sources = source === undefined ? undefined : [source];
      return (path === undefined ? filesOf(this.review.changesOf(chat), source ?? EDITS) : [{ path }]).map((file) => ({
        path: file.path,
        sources,
      }));
    });
    return [chat, selected];
  }

  /** The lens's hunk, or else the one at the cursor. A file that has no hunks is one as a whole. */
  private async hunkOf(subject: Subject): Promise<HunkTarget> {
    for (const target of this.nodesOf(subject) as HunkTarget[]) {
      const hunks = target.hunkId ? [] : await this.review.hunksOf(target.chat, target.path);
      if (hunks.length === 0) return target;
      const hunk = hunkAtCursor(hunks);
      if (hunk) return { ...target, hunkId: hunk.id };
    }
    throw new Error(t('Put the cursor in a changed line first.'));
  }

  private nodeOf(subject: Subject): ChangeNode {
    return this.nodesOf(subject)[0];
  }

  /** A file in the editor can have changes of several chats. */
  private nodesOf(subject: Subject): [ChangeNode, ...ChangeNode[]] {
    if (subject && 'chat' in subject) return [subject];
    const { shown } = this.documents;
    const uri = subject ?? vscode.window.activeTextEditor?.document.uri;
    if (shown) return [shown];
    const [first, ...rest] = markedIn(this.review, this.chats, uri);
    if (!first) throw new Error(t('This file has no changes to review.'));
    return [first, ...rest];
  }
}

function hunkAtCursor(hunks: Hunk[]): Hunk | undefined {
  const { selection, document } = vscode.window.activeTextEditor ?? {};
  const line = selection?.active.line ?? 0;
  const last = (document?.lineCount ?? 0) - 1;
  // The left side of a diff has each hunk's old lines in place of its new ones.
  let shift = 0;
  return hunks.find(({ live, removedLines }) => {
    const length = document?.uri.scheme === 'file' ? lengthOf(live) : removedLines;
    const start = live.start + shift;
    shift += length - lengthOf(live);
    return Math.min(start, last) <= line && line < start + Math.max(length, 1);
  });
}

function hunkOrFile({ path, hunkId }: HunkTarget): Selected[] | OneHunk {
  return hunkId ? { path, hunkId } : [{ path }];
}
