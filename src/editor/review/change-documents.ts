import { basename, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { gapOf, hashSchema, isSameVersion, type Version } from '../../checkout/version';
import type { Change } from '../../review/ledger';
import { IMAGE_NAME } from '../ui/images';
import { existing } from '../ui/links';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-change';
const SNIFFED_BYTES = 4096;

/** A stored copy, a pending file without its change, the agent's own diffs, a note, or with none an empty file. */
const sourceSchema = z.object({
  chat: z.string(),
  hash: hashSchema.optional(),
  pending: z.string().optional(),
  toolIds: z.array(z.string()).optional(),
  path: z.string().optional(),
  isBinary: z.boolean().optional(),
});

type Source = z.infer<typeof sourceSchema>;

export function fileOf({ status }: Chat, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(status.identity.folder ?? '', path));
}

/** The left sides of diffs. They are bytes, so the editor decodes them as it does the file, and shows pictures. */
export class ChangeDocuments extends ReadOnlyFiles {
  private mtime = Date.now();

  constructor(private readonly chats: Chats) {
    super();
    chats.onLedgerChange((chat) => {
      this.refresh();
      void closeSpentDiffs(chat);
    });
  }

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true, isReadonly: true }),
      vscode.workspace.onDidSaveTextDocument(() => this.refresh()),
    );
  }

  /** Opens a pending file in a diff whose right side is the file itself. */
  async open(chat: Chat, change: Change, line?: number): Promise<void> {
    const { path, toolIds } = change;
    if (gapOf(change)) {
      const report = uriFor(chat, `${path}.diff`, { toolIds, path });
      await vscode.commands.executeCommand('vscode.open', toolIds.length > 0 ? report : fileOf(chat, path));
      return;
    }
    const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
    // From the tree, the next keys are meant for the tree.
    const options = { selection, preserveFocus: line === undefined };
    const left = uriFor(chat, path, { pending: path });
    const file = (await existing(fileOf(chat, path).fsPath)) ? fileOf(chat, path) : undefined;
    if (IMAGE_NAME.test(path) && (!file || change.before.is === 'absent')) {
      // An empty side would be shown as a broken picture.
      await vscode.commands.executeCommand('vscode.open', file ?? left, options);
      return;
    }
    const title = t('{0} (Changes)', basename(path));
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

  openPending(chat: Chat): Promise<void> {
    return this.openAll(
      chat,
      [...chat.changes.ledger.pending.values()].sort((a, b) => a.path.localeCompare(b.path)),
      t('Pending Changes'),
      ({ path, before, after }) => [
        before.is === 'absent' ? undefined : uriFor(chat, path, { pending: path }),
        after.is === 'absent' ? undefined : fileOf(chat, path),
      ],
    );
  }

  /** The right side is the file itself for as long as this turn's is the pending change. */
  openTurn(chat: Chat, stepId: string): Promise<void> {
    const { steps, pending } = chat.changes.ledger;
    const changes = steps.find(({ id }) => id === stepId)?.changes ?? [];
    return this.openAll(chat, changes, t('Changes of a Turn'), ({ path, before, after }) => {
      const copy = (version: Version): vscode.Uri | undefined =>
        version.is === 'present' ? uriFor(chat, path, { hash: version.hash }) : undefined;
      const isCurrent = after.is === 'present' && isSameVersion(after, pending.get(path)?.after ?? { is: 'absent' });
      return [copy(before), isCurrent ? fileOf(chat, path) : copy(after)];
    });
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
    if (source.pending !== undefined) return (await chat.changes.view.original(source.pending)) ?? Buffer.alloc(0);
    const diffs = (source.toolIds ?? [])
      .map((id) => chat.timeline.state.get(id))
      .flatMap((entry) => (entry?.kind === 'tool' ? entry.diffs : []));
    const own = diffs.filter(({ path }) => basename(path) === basename(source.path ?? ''));
    return Buffer.from(
      (own.length > 0 ? own : diffs).map(({ path, patch }) => `--- ${path}\n+++ ${path}\n${patch}\n`).join('\n'),
    );
  }

  private async openAll(
    chat: Chat,
    changes: Change[],
    title: string,
    sides: (change: Change) => (vscode.Uri | undefined)[],
  ): Promise<void> {
    const rows = [];
    for (const change of changes) {
      const { path, toolIds } = change;
      // The multi-file diff would leave a binary file out without a word.
      const standIn = gapOf(change) ? { toolIds, path } : (await isBinary(chat, change)) && { isBinary: true };
      rows.push([
        fileOf(chat, path),
        ...(standIn ? [undefined, uriFor(chat, `${path}.diff`, standIn)] : sides(change)),
      ]);
    }
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  private refresh(): void {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    this.mtime = Math.max(this.mtime + 1, Date.now());
    if (open.length > 0) this.changed.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
  }
}

async function isBinary({ changes }: Chat, { before, after, added, removed }: Change): Promise<boolean> {
  if (added + removed > 0) return false;
  const content = await changes.blobs.load(after.is === 'present' ? after : before).catch(() => null);
  return vscode.workspace.decode(content?.bytes.subarray(0, SNIFFED_BYTES) ?? Buffer.alloc(0)).then(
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
    if (source?.chat !== chat.id || source.pending === undefined || chat.changes.ledger.pending.has(source.pending))
      continue;
    if (input.modified.scheme === SCHEME || !(await existing(input.modified.fsPath))) {
      await vscode.window.tabGroups.close(tab, true).then(undefined, () => undefined);
    }
  }
}

/** The image preview replaces the query. In the path, a multi-file diff would take the source for a rename. */
function uriFor(chat: Chat, path: string, source: Omit<Source, 'chat'>): vscode.Uri {
  const file = fileOf(chat, path).with({ scheme: SCHEME });
  const json = JSON.stringify({ chat: chat.id, ...source });
  return file.with(
    IMAGE_NAME.test(path) ? { path: `/${Buffer.from(json).toString('hex')}/${basename(path)}` } : { query: json },
  );
}

function sourceOf({ path, query }: vscode.Uri): Source | undefined {
  return parseJson(
    sourceSchema,
    IMAGE_NAME.test(path) ? Buffer.from(path.split('/')[1] ?? '', 'hex').toString() : query,
  );
}
