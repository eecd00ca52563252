import { basename, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { lengthOf } from '../../base/diff/differences';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { isUncaptured, readContent } from '../../checkout/disk';
import { hashOf } from '../../checkout/packs/batch';
import { hashSchema } from '../../checkout/version';
import type { PendingFile } from '../../review/pending/pending-file';
import { changesOfTurn } from '../../review/pending/turn-changes';
import { IMAGE_NAME } from '../ui/images';
import { existing } from '../ui/links';
import { ReadOnlyFiles } from '../ui/read-only-files';
import { nameOf, recodingOf } from './labels';

const SCHEME = 'cursor-acp-change';
const SNIFFED_BYTES = 4096;

/** A stored copy, a pending file without its change, the agent's own diffs, a note, or with none an empty file. */
const sourceSchema = z.object({
  chat: z.string(),
  hash: hashSchema.optional(),
  pending: z.string().optional(),
  /** With `path`, the file without this turn's work. */
  turn: z.string().optional(),
  toolIds: z.array(z.string()).optional(),
  path: z.string().optional(),
  isBinary: z.boolean().optional(),
});

type Source = z.infer<typeof sourceSchema>;

/** A file in a multi-file diff. */
interface Row {
  path: string;
  toolIds: string[];
  hasCopy: boolean;
  hasLines: boolean;
  sides: (vscode.Uri | undefined)[];
}

export function fileOf({ status }: Chat, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(status.identity.folder ?? '', path));
}

/** The left sides of diffs. They are bytes, so the editor decodes them as it does the file, and shows pictures. */
export class ChangeDocuments extends ReadOnlyFiles {
  private mtime = Date.now();
  /** The chat whose pending changes were last opened in one diff. */
  private listedChat?: string;

  constructor(private readonly chats: Chats) {
    super();
    chats.onPendingChange((chat) => {
      this.refresh();
      void closeSpentDiffs(chat);
      if (chat.changes.pending.size === 0 && chat.id === this.listedChat) void closeAllFilesDiff();
    });
  }

  register(): vscode.Disposable {
    const showTitleButtons = (): unknown =>
      vscode.commands.executeCommand('setContext', 'cursorAcp.allChangesShown', this.listed !== undefined);
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true, isReadonly: true }),
      vscode.workspace.onDidSaveTextDocument(() => this.refresh()),
      vscode.window.tabGroups.onDidChangeTabs(showTitleButtons),
      vscode.window.tabGroups.onDidChangeTabGroups(showTitleButtons),
    );
  }

  /** Opens a pending file in a diff whose right side is the file itself. */
  async open(chat: Chat, change: PendingFile, line?: number): Promise<void> {
    const { path, toolIds } = change;
    if (change.gap) {
      const report = uriFor(chat, `${path}.diff`, { toolIds, path });
      await vscode.commands.executeCommand('vscode.open', toolIds.length > 0 ? report : fileOf(chat, path));
      return;
    }
    const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
    // From the tree, the next keys are meant for the tree.
    const options = { selection, preserveFocus: line === undefined };
    const left = uriFor(chat, path, { pending: path });
    const file = (await existing(fileOf(chat, path).fsPath)) ? fileOf(chat, path) : undefined;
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

  /** Shows the old file inside the editor, at the lines that a hunk took out. */
  async peekRemoved({ chat, path, hunkId }: { chat: Chat; path: string; hunkId?: string }): Promise<void> {
    const hunks = await chat.changes.hunksOf(path);
    const nth = hunks.findIndex(({ id }) => id === hunkId);
    const hunk = hunks[nth];
    if (!hunk?.removedLines) throw new Error(t('This change removed no lines.'));
    const start = hunks
      .slice(0, nth)
      .reduce((line, { live, removedLines }) => line + removedLines - lengthOf(live), hunk.live.start);
    const old = await vscode.workspace.openTextDocument(uriFor(chat, path, { pending: path }));
    const removed = old.validateRange(
      new vscode.Range(start, 0, start + hunk.removedLines - 1, Number.MAX_SAFE_INTEGER),
    );
    const at = new vscode.Position(hunk.live.start, 0);
    await vscode.commands.executeCommand(
      'editor.action.peekLocations',
      fileOf(chat, path),
      at,
      [new vscode.Location(old.uri, removed)],
      'peek',
    );
  }

  openPending(chat: Chat): Promise<void> {
    const files = [...chat.changes.pending.values()].sort((a, b) => a.path.localeCompare(b.path));
    const rows = files.map(({ path, from = path, kind, toolIds, gap, added, removed }): Row => {
      const sides = [
        kind === 'created' ? undefined : uriFor(chat, from, { pending: path }),
        kind === 'deleted' ? undefined : fileOf(chat, path),
      ];
      return { path, toolIds, hasCopy: !gap, hasLines: added + removed > 0, sides };
    });
    this.listedChat = chat.id;
    return this.openAll(chat, rows, t('Pending Changes'));
  }

  /** The right side is the file itself for as long as it is as the turn left it. */
  async openTurn(chat: Chat, turn: string): Promise<void> {
    const rows: Row[] = [];
    for (const { path, records, isCreated, after, gap } of changesOfTurn(chat.changes.journal, turn)) {
      const copy = after.is === 'present' ? uriFor(chat, path, { hash: after.hash }) : undefined;
      const live = copy && chat.changes.pending.has(path) ? readContent(fileOf(chat, path).fsPath) : null;
      const isCurrent = after.is === 'present' && live && !isUncaptured(live) && hashOf(live.bytes) === after.hash;
      const from = records.find((record) => record.from !== undefined)?.from ?? path;
      rows.push({
        path,
        toolIds: records.flatMap(({ toolIds }) => toolIds),
        hasCopy: !gap,
        hasLines: records.some(({ added, removed }) => added + removed > 0),
        sides: [isCreated ? undefined : uriFor(chat, from, { turn, path }), isCurrent ? fileOf(chat, path) : copy],
      });
      await nextTurn();
    }
    await this.openAll(chat, rows, t('Changes of a Turn'));
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: this.mtime, size: (await this.readFile(uri)).length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const source = sourceOf(uri);
    const chat = this.chats.get(source?.chat);
    if (!source || !chat) throw vscode.FileSystemError.FileNotFound(uri);
    if (source.isBinary) return Buffer.from(t('A picture or another binary file. Open it from the Changes view.'));
    if (source.hash) return chat.changes.blobs.read(source.hash);
    if (source.turn) return (await chat.changes.turns.original(source.turn, source.path ?? '')) ?? Buffer.alloc(0);
    if (source.pending !== undefined) return (await chat.changes.original(source.pending)) ?? Buffer.alloc(0);
    const diffs = (source.toolIds ?? [])
      .map((id) => chat.timeline.state.get(id))
      .flatMap((entry) => (entry?.kind === 'tool' ? entry.diffs : []));
    const own = diffs.filter(({ path }) => basename(path) === basename(source.path ?? ''));
    return Buffer.from(
      (own.length > 0 ? own : diffs).map(({ path, patch }) => `--- ${path}\n+++ ${path}\n${patch}\n`).join('\n'),
    );
  }

  private async openAll(chat: Chat, files: Row[], title: string): Promise<void> {
    const rows = [];
    for (const { path, toolIds, hasCopy, hasLines, sides } of files) {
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
async function closeSpentDiffs(chat: Chat): Promise<void> {
  for (const tab of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
    const { input, isDirty } = tab;
    if (isDirty || !(input instanceof vscode.TabInputTextDiff) || input.original.scheme !== SCHEME) continue;
    const source = sourceOf(input.original);
    if (source?.chat !== chat.id || source.pending === undefined || chat.changes.pending.has(source.pending)) continue;
    if (input.modified.scheme === SCHEME || !(await existing(input.modified.fsPath))) {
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
  return uri.scheme === SCHEME ? sourceOf(uri)?.chat : undefined;
}

function sourceOf({ path, query }: vscode.Uri): Source | undefined {
  return parseJson(
    sourceSchema,
    IMAGE_NAME.test(path) ? Buffer.from(path.split('/')[1] ?? '', 'hex').toString() : query,
  );
}
