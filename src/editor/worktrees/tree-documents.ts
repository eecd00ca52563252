import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import { nameOf, objectIdSchema, type Worktree } from '../../checkout/worktrees/records';
import type { TreeFile } from '../../checkout/worktrees/trees';
import { plain } from '../ui/plain';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-worktree';

const sourceSchema = z.object({ folder: z.string(), id: objectIdSchema });

/** The diffs of a worktree against its start, or against another. Both sides are as they were when it was opened. */
export class TreeDocuments extends ReadOnlyFiles {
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

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await this.readFile(uri)).length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const source = parseJson(sourceSchema, uri.query);
    const bytes = source && (await this.worktrees.blob(source.folder, source.id));
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }
}
