import { randomUUID } from 'node:crypto';
import { extname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { MASK } from '../../base/mask';
import { revealHidden } from '../../base/text';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { showsEnd } from '../../model/abridge';
import type { Attachment, ToolEntry } from '../../model/entries';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp';

/**
 * Parts of a chat as documents, at `/<chat>/<entry or decision>/<name>`. A plan can be edited, and saving it writes
 * to the chat; a tool call in full is read-only.
 */
export class ChatDocuments extends ReadOnlyFiles {
  /** By address, the texts that are held for as long as they are open. */
  private readonly texts = new Map<string, string>();

  constructor(private readonly chats: Chats) {
    super();
  }

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        // A change of language closes a document, and opens it again.
        setImmediate(
          () =>
            vscode.workspace.textDocuments.some((open) => open.uri.path === uri.path) || this.texts.delete(uri.path),
        );
      }),
    );
  }

  /** One in the draft as it would be sent now, and one in the transcript as it was sent. */
  async openAttachment(chat: Chat, id: string): Promise<void> {
    const isIt = (attachment: Attachment): boolean => attachment.id === id;
    const waiting = chat.status.draft.attachments.find(isIt);
    const sent = chat.timeline.state.undeferred().flatMap((entry) => (entry.kind === 'user' ? entry.attachments : []));
    const attachment = waiting ? await chat.asSentNow(waiting) : sent.findLast(isIt);
    if (attachment?.kind !== 'text') return;
    const extension =
      attachment.source === 'changes' || attachment.source === 'branch' ? '.diff' : extname(attachment.path ?? '.txt');
    const [key, name] = [randomUUID(), attachment.label.replace(/[\\/:]/g, ' ') + extension];
    this.texts.set(`/${chat.id}/${key}/${name}`, chat.timeline.mask.text(attachment.text));
    await show(chat, key, name);
  }

  async openPlan(chat: Chat, id: string): Promise<void> {
    const name = chat.timeline.mask.deep(chat.plans.get(id)?.name)?.replace(/[^\p{L}\p{N}]+/gu, '-');
    if (name !== undefined) await show(chat, id, `${name.slice(0, 60)}.plan.md`);
  }

  /** Takes unsaved edits into the plan, so that what the user sees is what gets built. False if that failed. */
  async savePlan(chat: Chat, id: string): Promise<boolean> {
    const document = vscode.workspace.textDocuments.find(
      ({ uri, isDirty }) => isDirty && uri.scheme === SCHEME && uri.path.startsWith(`/${chat.id}/${id}/`),
    );
    return document?.save() ?? true;
  }

  /** A plan that has lost a secret is opened for editing instead. */
  async buildPlan(chat: Chat, id: string): Promise<void> {
    if (!(await this.savePlan(chat, id))) return;
    chat.plans.build(id);
    if (!chat.plans.holdsMask(id)) return;
    await this.openPlan(chat, id);
    void vscode.window.showWarningMessage(
      t('Secrets are not stored, so this plan has {0} in place of one. Edit and save it, then build it.', MASK),
    );
  }

  async openInFull(chat: Chat, id: string): Promise<void> {
    const tool = toolOf(chat, id);
    if (!tool) return;
    const editor = await show(chat, id, tool.diffs.length > 0 ? `${t('Changes')}.diff` : `${t('Tool call')}.txt`);
    if (!tool.output || !showsEnd(tool)) return;
    const { end } = editor.document.lineAt(editor.document.lineCount - 1).range;
    editor.selection = new vscode.Selection(end, end);
    editor.revealRange(editor.selection);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const times = { ctime: 0, mtime: 0 };
    if (uri.path.split('/').length < 4) return { ...times, type: vscode.FileType.Directory, size: 0 };
    const { chat, id } = this.locate(uri);
    const permissions = chat.plans.isEditable(id) ? undefined : vscode.FilePermission.Readonly;
    return { ...times, type: vscode.FileType.File, size: this.readFile(uri).length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const text = this.texts.get(uri.path);
    if (text !== undefined) return Buffer.from(text);
    const { chat, id } = this.locate(uri);
    // Text that can be edited is never masked, or saving it would lose the secret.
    const plan = chat.plans.isEditable(id) ? chat.plans.get(id) : chat.timeline.mask.deep(chat.plans.get(id));
    const tool = toolOf(chat, id);
    if (plan) return Buffer.from(plan.edited ?? plan.text);
    if (tool) return Buffer.from(inFull(tool));
    throw vscode.FileSystemError.FileNotFound(uri);
  }

  override readonly writeFile = (uri: vscode.Uri, content: Uint8Array): void => {
    const { chat, id } = this.locate(uri);
    if (!chat.plans.isEditable(id)) throw vscode.FileSystemError.NoPermissions(uri);
    chat.plans.edit(id, new TextDecoder().decode(content));
  };

  private locate(uri: vscode.Uri): { chat: Chat; id: string } {
    const [, chatId = '', id = ''] = uri.path.split('/');
    const chat = this.chats.get(chatId);
    if (!chat) throw vscode.FileSystemError.FileNotFound(uri);
    return { chat, id };
  }
}

async function show(chat: Chat, id: string, name: string): Promise<vscode.TextEditor> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${chat.id}/${id}/${name}` });
  // The user's default encoding is for their files; these are always UTF-8.
  return vscode.window.showTextDocument(await vscode.workspace.openTextDocument(uri, { encoding: 'utf8' }));
}

function toolOf(chat: Chat, id: string): ToolEntry | undefined {
  const entry = chat.decisions.subjectOf(id) ?? chat.timeline.state.get(id);
  return entry?.kind === 'tool' ? entry : undefined;
}

function inFull({ title, command, input, diffs, output }: ToolEntry): string {
  const patches = diffs.map(({ path, patch }) => revealHidden(`--- ${path}\n+++ ${path}\n`) + patch);
  return [revealHidden(command ?? title), revealHidden(input ?? ''), ...patches, output].filter(Boolean).join('\n\n');
}
