import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, ChatDocument, Conversations } from '../../api/conversation';
import { MASK } from '../../base/mask';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp';

/**
 * Parts of a chat as documents, at `/<chat>/<entry or decision>/<name>`. A plan or a paste can be edited, and saving it writes
 * to the chat; a tool call in full is read-only.
 */
export class ChatDocuments extends ReadOnlyFiles {
  /** By address, the texts that are held for as long as they are open. */
  private readonly texts = new Map<string, string>();

  constructor(private readonly chats: Conversations) {
    super();
  }

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.noteUnsaved(document.uri, document.isDirty)),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.noteUnsaved(uri, false)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.noteUnsaved(uri, false);
        // A change of language closes a document, and opens it again.
        setImmediate(
          () =>
            vscode.workspace.textDocuments.some((open) => open.uri.path === uri.path) || this.texts.delete(uri.path),
        );
      }),
    );
  }

  /** Unless it can be edited, it shows the text as it is now, and does not follow the attachment. */
  async openAttachment(chat: Chat, id: string): Promise<void> {
    const document = await this.chats.documentOf(chat, id);
    if (!document) return;
    const key = document.isEditable ? id : randomUUID();
    if (!document.isEditable) this.texts.set(`/${chat.id}/${key}/${document.name}`, document.text);
    await show(chat, key, document.name);
  }

  /** A plan, a tool call or a request. */
  async open(chat: Chat, id: string): Promise<void> {
    const document = await this.chats.documentOf(chat, id);
    const editor = document && (await show(chat, id, document.name));
    if (!editor || !document.showsEnd) return;
    const { end } = editor.document.lineAt(editor.document.lineCount - 1).range;
    editor.selection = new vscode.Selection(end, end);
    editor.revealRange(editor.selection);
  }

  /** Runs a task once the chat has all that its documents show. With nothing to save, that is at once. */
  afterSaving(chat: Chat, task: () => unknown): unknown {
    const unsaved = vscode.workspace.textDocuments.filter(
      ({ uri, isDirty }) => isDirty && uri.scheme === SCHEME && uri.path.startsWith(`/${chat.id}/`),
    );
    if (unsaved.length === 0) return task();
    return Promise.all(unsaved.map(async (document) => document.save())).then((results) => {
      if (results.every(Boolean)) return task();
      throw new Error(t('A document of this chat could not be saved. Save or close it, and try again.'));
    });
  }

  async buildPlan(chat: Chat, id: string): Promise<void> {
    await this.chats.act(chat, { type: 'buildPlan', id });
    if (!(await this.chats.documentOf(chat, id))?.hasLostSecret) return;
    await this.open(chat, id);
    void vscode.window.showWarningMessage(
      t('Secrets are not stored, so this plan has {0} in place of one. Edit and save it, then build it.', MASK),
    );
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const times = { ctime: 0, mtime: 0 };
    if (uri.path.split('/').length < 4) return { ...times, type: vscode.FileType.Directory, size: 0 };
    const { text, isEditable } = await this.documentAt(uri);
    const permissions = isEditable ? undefined : vscode.FilePermission.Readonly;
    return { ...times, type: vscode.FileType.File, size: Buffer.byteLength(text), permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from((await this.documentAt(uri)).text);
  }

  override readonly writeFile = async (uri: vscode.Uri, content: Uint8Array): Promise<void> => {
    if (!(await this.documentAt(uri)).isEditable) throw vscode.FileSystemError.NoPermissions(uri);
    const { chat, id } = this.locate(uri);
    await this.chats.act(chat, { type: 'saveDocument', id, text: new TextDecoder().decode(content) });
  };

  private noteUnsaved({ scheme, path }: vscode.Uri, isUnsaved: boolean): void {
    const [, chatId = '', id = ''] = path.split('/');
    const chat = scheme === SCHEME ? this.chats.get(chatId) : undefined;
    if (chat && chat.status.plans.unsaved.includes(id) !== isUnsaved)
      void this.chats.act(chat, { type: 'noteUnsaved', id, isUnsaved });
  }

  private async documentAt(uri: vscode.Uri): Promise<Omit<ChatDocument, 'name'>> {
    const text = this.texts.get(uri.path);
    if (text !== undefined) return { text };
    const { chat, id } = this.locate(uri);
    const document = await this.chats.documentOf(chat, id);
    if (!document) throw vscode.FileSystemError.FileNotFound(uri);
    return document;
  }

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
