import { homedir } from 'node:os';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { existsSync } from '../../base/fs';
import { oneLine } from '../../base/text';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import type { History } from '../../chat/history';
import { resolveLinks } from '../../files/paths';
import { writeWhole } from '../../files/whole-file';
import { isBusy } from '../../model/status';
import { plain } from '../ui/plain';
import { currentFolder, folders } from '../workspace';

/** What the user does to a whole chat, with the questions that go with it. */
export class ChatManagement {
  constructor(
    private readonly chats: Chats,
    private readonly history: History,
    private readonly onDeleted: () => void,
  ) {}

  /** Resolves to whether the user went through with it. */
  async rename(id: string, title: string | null): Promise<boolean> {
    const entered = await vscode.window.showInputBox({ title: t('Rename Chat'), value: oneLine(title ?? '', 200) });
    if (entered?.trim()) await this.history.rename(id, entered.trim());
    return entered !== undefined;
  }

  async delete(id: string, title: string): Promise<void> {
    const facts = t(
      "This cannot be undone. Your files stay as they are and can no longer be rewound. The agent's copy of the session is deleted if it offers that; Cursor does not.",
    );
    const hasWorktree = (await this.history.list()).some(
      (stored) => stored.id === id && stored.projectRoot && existsSync(stored.folder ?? ''),
    );
    const detail = hasWorktree ? `${facts}\n\n${t('Its worktree stays, and is listed in Worktrees.')}` : facts;
    const question = t('Delete the chat "{0}"?', plain(title, 60));
    if (await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Delete'))) {
      await this.history.delete(id);
      this.onDeleted();
    }
  }

  async export(id: string): Promise<void> {
    const { title, text } = await this.history.markdown(id);
    const name =
      title
        .replace(/[^\p{L}\p{N}]+/gu, ' ')
        .trim()
        .slice(0, 60) || 'chat';
    const target = await vscode.window.showSaveDialog({
      title: t('Export Chat'),
      defaultUri: vscode.Uri.file(join(currentFolder() ?? homedir(), `${name}.md`)),
      filters: { Markdown: ['md'] },
    });
    if (!target) return;
    if (target.scheme === 'file') await writeWhole(resolveLinks(target.fsPath), text);
    else await vscode.workspace.fs.writeFile(target, Buffer.from(text));
    await vscode.window.showTextDocument(target);
  }

  /** The chat stays in the history. */
  async close(chat: Chat | undefined): Promise<void> {
    if (!chat) return;
    await this.chats.flush();
    const { conversation, storage } = chat.status;
    const warning = storage.saveProblem
      ? t('This chat could not be saved, so closing it loses its latest part.')
      : isBusy(conversation) && t('This chat is still working. Closing it stops the agent.');
    if (warning && !(await vscode.window.showWarningMessage(warning, { modal: true }, t('Close Chat')))) return;
    await this.chats.close(chat);
  }

  /** Resolves to whether the user chose one. */
  async pickFolder(chat: Chat): Promise<boolean> {
    const items = folders().map(({ name, path }) => ({
      label: plain(name),
      description: plain(path),
      iconPath: new vscode.ThemeIcon(path === chat.status.identity.folder ? 'check' : 'blank'),
      path,
    }));
    const chosen = await vscode.window.showQuickPick(items, { title: t('Folder for This Chat') });
    if (chosen) chat.moveTo(chosen.path);
    return chosen !== undefined;
  }
}
