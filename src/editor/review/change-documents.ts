import { basename, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { parseJson } from '../../model/json';
import type { Change } from '../../review/ledger';
import { gapOf, hashSchema, isSameVersion, type Version } from '../../review/version';
import { IMAGE_NAME } from '../images';
import { existing } from '../links';
import { ReadOnlyFiles } from '../read-only-files';

const SCHEME = 'cursor-acp-change';

/** A stored copy, a pending file without its change, the agent's own diffs, or with none of those an empty file. */
const sourceSchema = z.object({
  chat: z.string(),
  hash: hashSchema.optional(),
  pending: z.string().optional(),
  toolIds: z.array(z.string()).optional(),
  path: z.string().optional(),
});

type Source = z.infer<typeof sourceSchema>;

export function fileOf({ status }: Chat, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(status.folder ?? '', path));
}

/** The left sides of diffs. They are bytes, so the editor decodes them as it does the file, and shows pictures. */
export class ChangeDocuments extends ReadOnlyFiles {
  private mtime = Date.now();

  constructor(private readonly chats: Chats) {
    super();
    chats.onLedgerChange(() => this.refresh());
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
    const right = (await existing(fileOf(chat, path).fsPath)) ? fileOf(chat, path) : uriFor(chat, path, {});
    const title = t('{0} (Changes)', basename(path));
    await vscode.commands.executeCommand('vscode.diff', uriFor(chat, path, { pending: path }), right, title, {
      selection,
      // From the tree, the next keys are meant for the tree.
      preserveFocus: line === undefined,
    });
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
    if (source.hash) return chat.changes.blobs.read(source.hash);
    if (source.pending !== undefined) return (await chat.changes.view.original(source.pending)) ?? Buffer.alloc(0);
    const diffs = (source.toolIds ?? [])
      .map((id) => chat.timeline.get(id))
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
    const rows = changes.map((change) => {
      const { path, toolIds } = change;
      return [
        fileOf(chat, path),
        ...(gapOf(change) ? [undefined, uriFor(chat, `${path}.diff`, { toolIds, path })] : sides(change)),
      ];
    });
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  private refresh(): void {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    this.mtime = Math.max(this.mtime + 1, Date.now());
    if (open.length > 0) this.changed.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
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
