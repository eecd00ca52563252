import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { lengthOf } from '../../base/diff/differences';
import type { Log } from '../../base/log';
import type { Selected } from '../../chat/changes/desk';
import type { Wanted } from '../../chat/changes/restores';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import type { Rewind } from '../../chat/rewinds';
import { EDITS } from '../../review/pending/pending-file';
import type { Refusal } from '../../review/refusals';
import type { Outcome } from '../../review/undo/undoer';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { fileOf, type ChangeDocuments } from './change-documents';
import { ChangeWalk } from './change-walk';
import { filesOf, type ChangeNode } from './changes-tree';
import { pendingIn, type HunkTarget } from './hunk-marks';
import { withProgress } from './progress';
import { chooseForRewind, pickRewind } from './rewind-pick';
import { stageChanges } from './to-commit';
import { agreesToPart, askToOverwrite, askUndoAll } from './undo-dialogs';

/** From a tree row or a lens. The palette passes nothing, and the editor's title its file. */
type Subject = ChangeNode | vscode.Uri | undefined;

/** Keep, Undo, Restore and Rewind as the user meets them: what they apply to, what is asked first and what is said after. */
export class ReviewActions {
  private readonly walk: ChangeWalk;

  constructor(
    private readonly chats: Chats,
    private readonly documents: ChangeDocuments,
    private readonly log: Log,
  ) {
    this.walk = new ChangeWalk(chats, documents);
  }

  get commands(): Record<string, (...args: never[]) => unknown> {
    const { chats, documents } = this;
    // The title of the all-files diff passes its address.
    const whose = (from: unknown): Chat => (from instanceof vscode.Uri && documents.listed) || chats.active;
    return {
      keepAllChanges: (from: unknown) => whose(from).changes.keep([...whose(from).changes.pending.values()]),
      undoAllChanges: (from: unknown) => this.undoAll(whose(from)),
      openAllChanges: () => documents.openPending(chats.active),
      keepFile: (subject: Subject, all?: unknown) => {
        const [chat, selected] = this.selectionOf(subject, all);
        return this.walk.goingOn(this.nodeOf(subject), undefined, () => chat.changes.keep(selected));
      },
      undoFile: (subject: Subject, all?: unknown) =>
        this.walk.goingOn(this.nodeOf(subject), undefined, () => this.undo(...this.selectionOf(subject, all))),
      keepHunk: async (subject: Subject) => {
        const target = await this.hunkOf(subject);
        const { chat, path, hunkId } = target;
        await this.walk.goingOn(target, hunkId, () =>
          hunkId ? chat.changes.keepHunk(path, hunkId) : chat.changes.keep([{ path }]),
        );
      },
      undoHunk: async (subject: Subject) => {
        const target = await this.hunkOf(subject);
        const { chat, path, hunkId } = target;
        await this.walk.goingOn(target, hunkId, async () => {
          const outcome = hunkId
            ? chat.changes.undoHunk(path, hunkId)
            : chat.changes.undo([editsFirst(chat, { path })]);
          this.report(chat, await outcome, true);
        });
      },
      showRemovedLines: async (subject: Subject) => documents.peekRemoved(await this.hunkOf(subject)),
      rewind: () => this.rewindFromCommand(chats.active),
      nextChange: () => this.walk.step(1),
      previousChange: () => this.walk.step(-1),
      redoChanges: () => this.redo(chats.active),
      openChange: ({ chat, path, line }: HunkTarget & { line?: number }) => this.openDiff(chat, path, line),
      openChangedFile: ({ chat, path }: HunkTarget) =>
        vscode.commands.executeCommand('vscode.open', fileOf(chat, path)),
    };
  }

  /** Shows the files first. Resolves to whether the user went through with it. */
  async rewind(chat: Chat, promptId: string, how: Omit<Rewind, 'files'>, takesFiles = true): Promise<boolean> {
    const choice = takesFiles ? await chooseForRewind(chat, promptId) : { files: [] };
    if (!choice) return false;
    this.report(
      chat,
      await withProgress(t('Undoing…'), (show) => chat.rewinds.rewind(promptId, { ...how, ...choice }, show)),
    );
    chat.unsent.discard(promptId);
    return true;
  }

  /** Brings back what a turn has destroyed. */
  async restore(chat: Chat, wanted: Wanted): Promise<void> {
    const { restores } = chat.changes;
    const newer = await withProgress(t('Looking at the files…'), () => restores.newerAmong(wanted));
    const overwritten = newer.length > 0 ? await askToOverwrite(newer) : [];
    if (!overwritten) return;
    const outcome = await withProgress(t('Restoring…'), (show) => restores.restore(wanted, overwritten, show));
    const { done, undoId } = outcome;
    const left = new Set(overwritten.length > 0 ? [] : newer);
    this.report(chat, { done: [], refused: outcome.refused.filter(({ path }) => !left.has(path)) });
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
    const chosen = await pickRewind(chat);
    if (chosen) await this.rewind(chat, chosen.promptId, { conversation: chosen.conversation }, chosen.files);
  }

  private async undoAll(chat: Chat): Promise<void> {
    await chat.changes.list.refresh();
    const selected = await askUndoAll(chat);
    if (selected) await this.undo(chat, selected);
  }

  /** Of several files, none changes unless all can or the user agrees to a part. */
  private async undo(chat: Chat, given: Selected[]): Promise<void> {
    const all = given.map((one) => editsFirst(chat, one));
    const refused: Refusal[] = await withProgress(t('Looking at the files…'), () => chat.changes.previewUndo(all));
    const stuck = new Set(refused.map(({ path }) => path));
    const selected = all.filter(({ path }) => !stuck.has(path));
    if (selected.length === 0) this.report(chat, { done: [], refused });
    else if (
      refused.length === 0 ||
      (await agreesToPart(refused, new Set([...all, ...refused].map(({ path }) => path)).size))
    )
      this.report(chat, await withProgress(t('Undoing…'), (show) => chat.changes.undo(selected, show)));
  }

  private async redo(chat: Chat, undoId?: string): Promise<void> {
    const { done, refused } = await withProgress(t('Redoing…'), (show) => chat.changes.redo(undoId, show));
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
      const canShow = first.conflict && chat.changes.pending.has(first.path);
      const shown = vscode.window.showWarningMessage(text, ...(canShow ? [t('Show Conflict')] : []));
      offer(this.log, shown, async () => this.openDiff(await reopened(), first.path, first.conflict?.line));
    }
    if (stillStaged) {
      const text =
        stillStaged.length === 1
          ? t('The change that you undid in {0} is still staged.', plain(basename(stillStaged[0] ?? '')))
          : t('The changes that you undid in {0} files are still staged.', stillStaged.length);
      const shown = vscode.window.showWarningMessage(text, t("Stage Chat's Changes Again"));
      offer(this.log, shown, async () => stageChanges(await reopened()));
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
    const change = chat.changes.pending.get(path);
    if (change) await this.documents.open(chat, change, line);
  }

  private selectionOf(subject: Subject, all: unknown): [Chat, Selected[]] {
    const node = this.nodeOf(subject);
    const nodes = Array.isArray(all) ? (all as ChangeNode[]) : [node];
    const { chat } = node;
    const selected = nodes.flatMap(({ path, source }) => {
      const sources = source === undefined ? undefined : [source];
      return (path === undefined ? filesOf(chat, source ?? EDITS) : [{ path }]).map((file) => ({
        path: file.path,
        sources,
      }));
    });
    return [chat, selected];
  }

  /** The lens's hunk, or else the one at the cursor. A file that has no hunks is one as a whole. */
  private async hunkOf(subject: Subject): Promise<HunkTarget> {
    const target = this.nodeOf(subject) as HunkTarget;
    const hunks = target.hunkId ? [] : await target.chat.changes.hunksOf(target.path);
    if (hunks.length === 0) return target;
    const { selection, document } = vscode.window.activeTextEditor ?? {};
    const line = selection?.active.line ?? 0;
    const last = (document?.lineCount ?? 0) - 1;
    // The left side of a diff has each hunk's old lines in place of its new ones.
    let shift = 0;
    const hunk = hunks.find(({ live, removedLines }) => {
      const length = document?.uri.scheme === 'file' ? lengthOf(live) : removedLines;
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

/** From an editor, where no row has said whose changes are meant, the agent's edits go before any others. */
function editsFirst(chat: Chat, selected: Selected): Selected {
  const hasEdits = chat.changes.pending.get(selected.path)?.parts.some(({ source }) => source === EDITS);
  return !selected.sources && hasEdits ? { ...selected, sources: [EDITS] } : selected;
}
