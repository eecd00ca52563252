import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { treeSideSchema, type IncomingFile, type TreeSide, type Worktree, type Worktrees } from '../../api/worktrees';
import { parseJson } from '../../base/json';
import { plain } from '../ui/plain';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-worktree';

/** The diffs of a worktree against its start, or against another. Both sides are as they were when it was opened. */
export class TreeDocuments extends ReadOnlyFiles {
  /** By address, the sides of the last preview of an Apply, which are stored nowhere. */
  private merged = new Map<string, Buffer>();

  constructor(private readonly worktrees: Worktrees) {
    super();
  }

  register(): vscode.Disposable {
    return vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true, isReadonly: true });
  }

  async open(worktree: Worktree, against?: Worktree): Promise<void> {
    const changes = await this.worktrees.diffOf(worktree, against);
    if (changes.length === 0) {
      void vscode.window.showInformationMessage(
        against ? t('The two have the same files.') : t('Nothing has been changed in this worktree.'),
      );
      return;
    }
    const rows = changes.map(({ path, before, after }) => {
      const file = vscode.Uri.joinPath(vscode.Uri.file(worktree.path), path);
      const side = (one?: TreeSide): vscode.Uri | undefined =>
        one && vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(one) });
      return [file, side(before), side(after)];
    });
    const labelOf = ({ attempt, label }: Worktree): string => plain(attempt?.label ?? label);
    const title = `${against ? labelOf(against) : t('Start')} ↔ ${labelOf(worktree)}`;
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  /** Each of the user's files beside what Apply would make of it, with markers where it can have them. */
  async openPreview({ projectRoot }: Worktree, files: IncomingFile[]): Promise<void> {
    this.merged = new Map();
    const query = randomUUID();
    const rows = files.map(({ path, isInProject, result }) => {
      const file = vscode.Uri.joinPath(vscode.Uri.file(projectRoot), path);
      const merged = file.with({ scheme: SCHEME, query });
      if (result) this.merged.set(merged.toString(), result);
      return [file, isInProject ? file : undefined, result ? merged : undefined];
    });
    await vscode.commands.executeCommand('vscode.changes', t('Project ↔ Worktree'), rows);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await this.readFile(uri)).length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const source = parseJson(treeSideSchema, uri.query);
    const bytes = !source ? this.merged.get(uri.toString()) : await this.worktrees.read(source);
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }
}
