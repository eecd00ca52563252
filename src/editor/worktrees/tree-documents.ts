import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import { objectIdSchema, type Worktree } from '../../checkout/worktrees/records';
import type { TreeFile } from '../../checkout/worktrees/trees';
import type { Writable } from '../../review/worktrees/apply-plan';
import { plain } from '../ui/plain';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-worktree';

const sourceSchema = z.object({ folder: z.string(), id: objectIdSchema });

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

  async open(given: Worktree, against?: Worktree): Promise<void> {
    const { worktree, trees, start, now } = await this.worktrees.accountOf(given);
    const changes = await trees.changes(against ? (await this.worktrees.accountOf(against)).now : start, now);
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
    const labelOf = async (one: Worktree): Promise<string> =>
      plain(one.attempt?.label ?? (await this.worktrees.describe(one)).label);
    const title = `${against ? await labelOf(against) : t('Start')} ↔ ${await labelOf(worktree)}`;
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  /** Each of the user's files beside what Apply would make of it, with markers where it can have them. */
  async openPreview({ projectRoot }: Worktree, arrivals: Writable[]): Promise<void> {
    this.merged = new Map();
    const query = randomUUID();
    const rows = arrivals.map((arrival) => {
      const { path, live } = arrival;
      const marked = arrival.is === 'clean' ? arrival.merged : (arrival.marked ?? arrival.theirs);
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
    const bytes = !source
      ? this.merged.get(uri.toString())
      : await this.worktrees.blob(source.folder, source.id, uri.path.slice(1));
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }
}
