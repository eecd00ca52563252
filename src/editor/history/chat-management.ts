import { homedir } from 'node:os';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { History } from '../../api/history';
import { existsSync } from '../../base/fs';
import { oneLine } from '../../base/text';
import { resolveLinks } from '../../files/paths';
import { writeWhole } from '../../files/whole-file';
import { plain } from '../ui/plain';
import { currentFolder, folders } from '../workspace';

/** What the user does to a whole chat, with the questions that go with it. */
export class ChatManagement {
  constructor(
    private readonly chats: Conversations,
    private readonly history: History,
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
    const confirm = async (warning: string): Promise<boolean> =>
      (await vscode.window.showWarningMessage(warning, { modal: true }, t('Close Chat'))) !== undefined;
    if (chat) await this.chats.close(chat, confirm);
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
    if (chosen) await this.chats.act(chat, { type: 'moveTo', folder: chosen.path });
    return chosen !== undefined;
  }
}
