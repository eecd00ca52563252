import { join } from 'node:path';
import picomatch from 'picomatch';
import * as vscode from 'vscode';
import { existsSync } from '../../base/fs';
import { FileIndex } from '../../files/file-index';
import type { FileLister } from '../../files/file-lister';
import { nameIn } from '../../files/paths';
import { existing } from '../ui/links';

/** Finds a project's files by name. A folder is indexed when it is first searched. */
export class ProjectFiles implements vscode.Disposable {
  private readonly indexes = new Map<string, FileIndex>();
  private readonly watchers: vscode.Disposable[] = [];

  constructor(
    private readonly lister: FileLister,
    private readonly hasFolder: (folder: string) => boolean,
  ) {}

  async search(folder: string, text: string, limit: number): Promise<{ paths: string[]; partial: boolean }> {
    const { paths, partial } = await this.indexOf(folder).search(text, limit);
    // Git still lists a tracked file that has been deleted.
    const present = await Promise.all(paths.map((path) => existing(join(folder, path))));
    return { paths: paths.filter((_, index) => present[index]), partial };
  }

  /** The one file of the project that has this name, or whose path ends so. */
  async onlyFileNamed(folder: string | null, tail: string): Promise<string | undefined> {
    if (folder === null || !this.hasFolder(folder)) return undefined;
    let only: string | undefined;
    for (const path of await this.indexOf(folder).endingIn(tail)) {
      if (!existsSync(join(folder, path))) continue;
      if (only) return undefined;
      only = path;
    }
    return only;
  }

  dispose(): void {
    vscode.Disposable.from(...this.watchers).dispose();
  }

  private indexOf(folder: string): FileIndex {
    const known = this.indexes.get(folder);
    if (known) return known;
    const index = new FileIndex(() => this.list(vscode.Uri.file(folder)));
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    const invalidate = (): void => index.invalidate();
    watcher.onDidCreate((uri) => !uri.path.includes('/.git/') && invalidate());
    watcher.onDidChange((uri) => uri.path.endsWith('/.gitignore') && invalidate());
    this.watchers.push(watcher, vscode.workspace.onDidChangeConfiguration(invalidate));
    this.indexes.set(folder, index);
    return index;
  }

  /** The files that Go to File would offer. VS Code's own listing applies neither `search.exclude` nor ignore files. */
  private async list(folder: vscode.Uri): Promise<string[]> {
    const settings = vscode.workspace.getConfiguration(undefined, folder);
    const excludes = { ...settings.get<object>('files.exclude'), ...settings.get<object>('search.exclude') };
    const globs = Object.entries(excludes).flatMap(([glob, on]) =>
      on === true && glob ? [glob.replace(/\/$/, '')] : [],
    );
    const isExcluded = picomatch(
      globs.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true, nonegate: true },
    );
    const usesGit = settings.get('search.useIgnoreFiles') !== false;
    const paths =
      (usesGit ? await this.lister.list(folder.fsPath).catch(() => undefined) : undefined) ??
      (await vscode.workspace.findFiles(new vscode.RelativePattern(folder, '**'))).map(({ fsPath }) =>
        nameIn(folder.fsPath, fsPath),
      );
    return paths.filter((path) => !isExcluded(path));
  }
}
