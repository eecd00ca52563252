import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import { nameOf, objectIdSchema, type Worktree } from '../../checkout/worktrees/records';
import type { TreeFile } from '../../checkout/worktrees/trees';
import type { Conflict } from '../../review/worktrees/apply-plan';
import { plain } from '../ui/plain';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-worktree';

const sourceSchema = z.object({ folder: z.string(), id: objectIdSchema });

/** The diffs of a worktree against its start, or against another. Both sides are as they were when it was opened. */
export class TreeDocuments extends ReadOnlyFiles {
  /** By address, the sides of the last diff of conflicts, which are stored nowhere. */
  private merged = new Map<string, Buffer>();

  constructor(private readonly worktrees: Worktrees) {
    super();
  }

  register(): vscode.Disposable {
    return vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true, isReadonly: true });
  }

  async open(given: Worktree, against?: Worktree): Promise<void> {
    const { worktree, trees, now } = await this.worktrees.workOf(given);
    const changes = await trees.changes(against ? (await this.worktrees.workOf(against)).now : worktree.start, now);
    if (changes.length === 0) {
      void vscode.window.showInformationMessage(
        against ? t('The two have the same files.') : t('Nothing has been changed in this worktree.'),
      );
      return;
    }
    const rows = changes.map(({ path, before, after }) => {
      const file = vscode.Uri.joinPath(vscode.Uri.file(worktree.path), path);
      const side = (one: TreeFile | undefined): vscode.Uri | undefined =>
        one &&
        vscode.Uri.from({
          scheme: SCHEME,
          path: `/${path}`,
          query: JSON.stringify({ folder: worktree.folder, id: one.id }),
        });
      return [file, side(before), side(after)];
    });
    const [left, right] = [against, worktree].map((one) =>
      one ? plain(one.attempt?.label ?? nameOf(one)) : t('Start'),
    );
    await vscode.commands.executeCommand('vscode.changes', `${left ?? ''} ↔ ${right ?? ''}`, rows);
  }

  /** Each of the user's files beside what Apply would make of it, with markers where it can have them. */
  async openConflicts({ projectRoot }: Worktree, conflicts: Conflict[]): Promise<void> {
    this.merged = new Map();
    const query = randomUUID();
    const rows = conflicts.map(({ path, live, theirs, marked = theirs }) => {
      const file = vscode.Uri.joinPath(vscode.Uri.file(projectRoot), path);
      const result = file.with({ scheme: SCHEME, query });
      if (marked) this.merged.set(result.toString(), marked.bytes);
      return [file, live ? file : undefined, marked ? result : undefined];
    });
    await vscode.commands.executeCommand('vscode.changes', t('Project ↔ Worktree'), rows);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await this.readFile(uri)).length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const source = parseJson(sourceSchema, uri.query);
    const bytes = !source ? this.merged.get(uri.toString()) : await this.worktrees.blob(source.folder, source.id);
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }
}
