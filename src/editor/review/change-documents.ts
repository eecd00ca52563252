import { basename, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Chat, Conversations } from '../../api/conversation';
import { sideSchema, type ChangedFile, type Changes, type DiffRow, type Review } from '../../api/review';
import { parseJson } from '../../base/json';
import { statOrUndefined } from '../../files/paths';
import { IMAGE_NAME } from '../../model/message/limits';
import { setContextKey } from '../ui/context-key';
import { ReadOnlyFiles } from '../ui/read-only-files';
import { nameOf, recodingOf } from './labels';

const SCHEME = 'cursor-acp-change';
const SNIFFED_BYTES = 4096;

/** With `isBinary`, a note in the file's place. */
const sourceSchema = sideSchema.extend({ chat: z.string(), isBinary: z.boolean().optional() });
type Source = z.infer<typeof sourceSchema>;

export function fileOf({ status }: Chat, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(status.identity.folder ?? '', path));
}

/** The left sides of diffs. They are bytes, so the editor decodes them as it does the file, and shows pictures. */
export class ChangeDocuments extends ReadOnlyFiles {
  private mtime = Date.now();
  /** The chat whose pending changes were last opened in one diff. */
  private listedChat?: string;

  constructor(
    private readonly chats: Conversations,
    private readonly review: Review,
  ) {
    super();
    review.onChange((chat) => {
      const { files } = review.changesOf(chat);
      this.refresh();
      void closeSpentDiffs(chat, files);
      if (files.size === 0 && chat.id === this.listedChat) void closeAllFilesDiff();
    });
  }

  register(): vscode.Disposable {
    const showTitleButtons = (): unknown => setContextKey('allChangesShown', this.listed !== undefined);
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true, isReadonly: true }),
      vscode.workspace.onDidSaveTextDocument(() => this.refresh()),
      vscode.window.tabGroups.onDidChangeTabs(showTitleButtons),
      vscode.window.tabGroups.onDidChangeTabGroups(showTitleButtons),
    );
  }

  /** Opens a pending file in a diff whose right side is the file itself. */
  async open(chat: Chat, change: ChangedFile, line?: number): Promise<void> {
    const { path, toolIds } = change;
    if (change.whyNoCopy) {
      const report = uriFor(chat, `${path}.diff`, { toolIds, path });
      await vscode.commands.executeCommand('vscode.open', toolIds.length > 0 ? report : fileOf(chat, path));
      return;
    }
    const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
    // From the tree, the next keys are meant for the tree.
    const options = { selection, preserveFocus: line === undefined };
    const left = uriFor(chat, path, { pending: path });
    const file = (await statOrUndefined(fileOf(chat, path).fsPath)) ? fileOf(chat, path) : undefined;
    if (IMAGE_NAME.test(path) && (!file || change.kind === 'created')) {
      // An empty side would be shown as a broken picture.
      await vscode.commands.executeCommand('vscode.open', file ?? left, options);
      return;
    }
    // Both sides are decoded, so they do not show a change of encoding.
    const recoding = recodingOf(change);
    const title = recoding ? `${nameOf(change)} (${recoding})` : t('{0} (Changes)', nameOf(change));
    await vscode.commands.executeCommand('vscode.diff', left, file ?? uriFor(chat, path, {}), title, options);
  }

  /** The pending file whose diff is in the active tab. It need not be the active chat's. */
  get shown(): { chat: Chat; path: string } | undefined {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const source =
      input instanceof vscode.TabInputTextDiff && input.original.scheme === SCHEME
        ? sourceOf(input.original)
        : undefined;
    const chat = this.chats.get(source?.chat);
    return chat && source?.pending !== undefined ? { chat, path: source.pending } : undefined;
  }

  /** The chat whose pending changes the tab in front shows, all in one diff. */
  get listed(): Chat | undefined {
    const isShown = vscode.window.tabGroups.all.some(({ activeTab }) => activeTab && isAllFilesDiff(activeTab));
    return isShown ? this.chats.get(this.listedChat) : undefined;
  }

  /** Shows the lines that a hunk took out, inside the editor. */
  async peekRemoved({ chat, path, hunkId }: { chat: Chat; path: string; hunkId?: string }): Promise<void> {
    const hunk = (await this.review.hunksOf(chat, path)).find(({ id }) => id === hunkId);
    if (!hunk?.removedLines) throw new Error(t('This change removed no lines.'));
    // A part of a file has no byte order mark to tell its encoding by.
    const { encoding } = await vscode.workspace
      .openTextDocument(fileOf(chat, path))
      .then(undefined, () => ({ encoding: undefined }));
    const old = await vscode.workspace.openTextDocument(uriFor(chat, path, { hunk: hunk.id, path }), { encoding });
    const at = new vscode.Position(hunk.live.start, 0);
    await vscode.commands.executeCommand(
      'editor.action.peekLocations',
      fileOf(chat, path),
      at,
      [new vscode.Location(old.uri, new vscode.Position(0, 0))],
      'peek',
    );
  }

  async openPending(chat: Chat): Promise<void> {
    this.listedChat = chat.id;
    await this.openAll(chat, await this.review.diffOf(chat), t('Pending Changes'));
  }

  async openTurn(chat: Chat, turnId: string): Promise<void> {
    await this.openAll(chat, await this.review.diffOf(chat, turnId), t('Changes of a Turn'));
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: this.mtime, size: (await this.readFile(uri)).length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const source = sourceOf(uri);
    const chat = this.chats.get(source?.chat);
    if (!source || !chat) throw vscode.FileSystemError.FileNotFound(uri);
    if (source.isBinary) return Buffer.from(t('A picture or another binary file. Open it from the Changes view.'));
    return this.review.read(chat, source);
  }

  private async openAll(chat: Chat, files: DiffRow[], title: string): Promise<void> {
    const rows = [];
    for (const { path, from, toolIds, hasCopy, hasLines, before, after } of files) {
      const sides = [
        before && uriFor(chat, from, before),
        after === 'live' ? fileOf(chat, path) : after && uriFor(chat, path, after),
      ];
      // The multi-file diff would leave a binary file out without a word.
      const standIn = hasCopy
        ? !hasLines && (await isBinary(sides.findLast(Boolean))) && { isBinary: true }
        : { toolIds, path };
      rows.push([fileOf(chat, path), ...(standIn ? [undefined, uriFor(chat, `${path}.diff`, standIn)] : sides)]);
    }
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  private refresh(): void {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    this.mtime = Math.max(this.mtime + 1, Date.now());
    if (open.length > 0) this.changed.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
  }
}

async function isBinary(uri: vscode.Uri | undefined): Promise<boolean> {
  const bytes = uri && (await vscode.workspace.fs.readFile(uri).then(undefined, () => undefined));
  return vscode.workspace.decode(bytes?.subarray(0, SNIFFED_BYTES) ?? Buffer.alloc(0)).then(
    () => false,
    () => true,
  );
}

/** Once a created or deleted file is no longer pending, a diff with a side that is not there would go on showing it. */
async function closeSpentDiffs(chat: Chat, files: Changes['files']): Promise<void> {
  for (const tab of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
    const { input, isDirty } = tab;
    if (isDirty || !(input instanceof vscode.TabInputTextDiff) || input.original.scheme !== SCHEME) continue;
    const source = sourceOf(input.original);
    if (source?.chat !== chat.id || source.pending === undefined || files.has(source.pending)) continue;
    if (input.modified.scheme === SCHEME || !(await statOrUndefined(input.modified.fsPath))) {
      await vscode.window.tabGroups.close(tab, true).then(undefined, () => undefined);
    }
  }
}

/** The stable API tells such a tab by its label alone. */
function isAllFilesDiff({ label, input }: vscode.Tab): boolean {
  return label.startsWith(t('Pending Changes')) && !(input && typeof input === 'object' && 'uri' in input);
}

/** Its rows cannot be changed. */
async function closeAllFilesDiff(): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) =>
    group.tabs.filter((tab) => isAllFilesDiff(tab) && !tab.isDirty),
  );
  await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
}

/** The image preview replaces the query. In the path, a multi-file diff would take the source for a rename. */
function uriFor(chat: Chat, path: string, source: Omit<Source, 'chat'>): vscode.Uri {
  const file = fileOf(chat, path).with({ scheme: SCHEME });
  const json = JSON.stringify({ chat: chat.id, ...source });
  return file.with(
    IMAGE_NAME.test(path) ? { path: `/${Buffer.from(json).toString('hex')}/${basename(path)}` } : { query: json },
  );
}

/** The chat whose diff has this document as a side. */
export function chatIdOf(uri: vscode.Uri): string | undefined {
  const source = uri.scheme === SCHEME ? sourceOf(uri) : undefined;
  return source?.hunk === undefined ? source?.chat : undefined;
}

function sourceOf({ path, query }: vscode.Uri): Source | undefined {
  return parseJson(
    sourceSchema,
    IMAGE_NAME.test(path) ? Buffer.from(path.split('/')[1] ?? '', 'hex').toString() : query,
  );
}
