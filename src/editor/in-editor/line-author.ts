import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Features } from '../../api/features';
import type { LineAuthor } from '../../api/in-editor';
import { fenced } from '../../base/text';
import type { ChatViews } from '../chat-view/chat-views';
import { isEnabled } from '../settings';
import { plain } from '../ui/plain';

const OPEN_TURN = 'cursorAcp.openTurn';

type Turn = Pick<LineAuthor, 'chatId' | 'entryId'>;

/** Which Chat Wrote This Line, as a command and as a hover. */
export class LineAuthorHover implements vscode.HoverProvider {
  constructor(
    private readonly features: Features,
    private readonly views: ChatViews,
  ) {}

  get commands(): Record<string, (...args: never[]) => unknown> {
    return { whichChatWroteThisLine: () => this.openForCursor(), openTurn: (turn: Turn) => this.open(turn) };
  }

  register(): vscode.Disposable {
    return vscode.languages.registerHoverProvider({ scheme: 'file' }, this);
  }

  async provideHover({ uri }: vscode.TextDocument, { line }: vscode.Position): Promise<vscode.Hover | undefined> {
    const author = isEnabled('lineAuthorHover')
      ? await this.features.inEditor.authorOf(uri.fsPath, line).catch(() => undefined)
      : undefined;
    if (!author) return undefined;
    const { chatId, entryId, title, request, model, date, isByCommand } = author;
    const facts = [model, date.toLocaleDateString(vscode.env.language, { dateStyle: 'medium' })].join(' · ');
    const whose = isByCommand ? t('Written by a command in the chat {0}', title) : t('Written in the chat {0}', title);
    // As code, since the hover would make a link of an address in plain text.
    const lines = [whose, request.trim() !== title && request, facts].flatMap((part) => (part ? plain(part, 100) : []));
    const said = new vscode.MarkdownString(fenced(lines.join('\n'), 'plaintext'));
    const link = new vscode.MarkdownString(
      `[${t('Open the Turn')}](command:${OPEN_TURN}?${encodeURIComponent(JSON.stringify([{ chatId, entryId }]))})`,
    );
    link.isTrusted = { enabledCommands: [OPEN_TURN] };
    return new vscode.Hover([said, link]);
  }

  private async openForCursor(): Promise<void> {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    if (!selection || document?.uri.scheme !== 'file') throw new Error(t('Open a saved file first.'));
    const author = await this.features.inEditor.authorOf(document.uri.fsPath, selection.active.line);
    if (author) await this.open(author);
    else void vscode.window.showInformationMessage(t('No chat is known to have written this line as it is now.'));
  }

  private async open({ chatId, entryId }: Turn): Promise<void> {
    await this.views.reveal(await this.features.conversations.load(chatId), entryId);
  }
}
