import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import picomatch from 'picomatch';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import { FileIndex } from '../../files/file-index';
import type { FileLister } from '../../files/file-lister';
import type { Git } from '../../files/git';
import { isInside, nameIn } from '../../files/paths';
import { uncommittedChanges } from '../../files/uncommitted';
import type { Mention } from '../../model/actions';
import type { Attachment } from '../../model/entries';
import { MAX_ATTACHMENTS } from '../../model/limits';
import type { Replies } from '../../model/messages';
import { mentionedPaths } from '../../model/text/trigger';
import { existing } from '../ui/links';
import { hasFolder } from '../workspace';
import { linkAttachment, problemsAttachment, textAttachment } from './attachments';

const MAX_RESULTS = 30;

/** What `@` completes to. A folder is indexed when it is first searched. */
export class Mentions implements vscode.Disposable {
  private readonly indexes = new Map<string, FileIndex>();
  private readonly watchers: vscode.Disposable[] = [];

  constructor(
    private readonly git: Git,
    private readonly lister: FileLister,
  ) {}

  async complete(
    {
      status: {
        identity: { folder },
      },
    }: Chat,
    text: string,
  ): Promise<Replies['mentions']> {
    if (folder === null || !hasFolder(folder)) return { mentions: [], partial: false };
    const { paths, partial } = await this.indexOf(folder).search(text, MAX_RESULTS);
    const named = (kind: Mention['kind'], ...names: string[]): Mention[] =>
      names.some((name) => name.toLowerCase().startsWith(text.toLowerCase())) ? [{ kind, path: kind }] : [];
    // Git still lists a tracked file that has been deleted.
    const present = await Promise.all(paths.map((path) => existing(join(folder, path))));
    const files = paths.filter((_, index) => present[index]);
    const mentions = [
      ...named('problems', 'problems', t('Problems')),
      ...named('changes', 'changes', 'git', t('Git Changes')),
      ...files.map((path): Mention => ({ kind: path.endsWith('/') ? 'folder' : 'file', path })),
    ];
    return { mentions, partial };
  }

  async resolve({ status }: Chat, { kind, path }: Mention): Promise<Attachment> {
    const { folder } = status.identity;
    if (folder === null || !hasFolder(folder)) throw new Error(t('The agent needs a folder to work in.'));
    if (kind === 'problems') return problemsAttachment(folder);
    if (kind === 'changes') return textAttachment(t('Git Changes'), await uncommittedChanges(this.git, folder));
    return linkAttachment(kind, resolve(folder, path));
  }

  /** The files and folders whose mentions were typed out, pasted or recalled. */
  namedIn(
    {
      status: {
        identity: { folder },
      },
    }: Chat,
    text: string,
  ): Attachment[] {
    if (folder === null || !hasFolder(folder)) return [];
    return mentionedPaths(text)
      .slice(0, MAX_ATTACHMENTS)
      .map((name) => resolve(folder, name))
      .filter((path) => path !== folder && isInside(folder, path) && existsSync(path))
      .map((path) => linkAttachment(statSync(path).isDirectory() ? 'folder' : 'file', path));
  }

  /** The one file of the project that has this name, or whose path ends so. */
  async onlyFileNamed(folder: string | null, tail: string): Promise<string | undefined> {
    if (folder === null || !hasFolder(folder)) return undefined;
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
