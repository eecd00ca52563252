import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { waitingLabel } from '../../model/labels/labels';
import { reasonNote } from '../../model/labels/rule-labels';
import type { Decision } from '../../model/status/status';
import type { ChatDocuments } from '../chat-view/chat-documents';
import type { ChatViews } from '../chat-view/chat-views';
import { setContextKey } from '../ui/context-key';
import { plain } from '../ui/plain';
import { PermissionPick, subjectLine } from './permission-pick';

interface Request {
  chat: Chat;
  decision: Decision;
}

/** Brings waiting decisions to the user's attention without ever taking the focus from their work. */
export class PendingRequests implements vscode.Disposable {
  /** Oldest first, across all chats. */
  private readonly waiting = new Map<string, Request>();
  private pick?: PermissionPick;

  constructor(
    private readonly chats: Conversations,
    private readonly views: ChatViews,
    private readonly documents: ChatDocuments,
  ) {
    chats.onStatus(({ chat, change }) => {
      if (change.decisions) this.update(chat, chat.status.decisions.pending);
    });
  }

  /** Opens the oldest request, of one chat or of any. */
  async review(of?: Chat): Promise<void> {
    const request = [...this.waiting.values()].find(({ chat }) => !of || chat === of);
    if (!request) void vscode.window.showInformationMessage(t('No request is waiting for an answer.'));
    else if (request.decision.kind === 'permission') await this.ask(request.chat);
    else await this.views.reveal(request.chat, request.decision.entryId);
  }

  dispose(): void {
    this.pick?.close();
  }

  private update(chat: Chat, decisions: readonly Decision[]): void {
    const arrived = decisions.filter(({ id }) => !this.waiting.has(id));
    for (const [id, request] of this.waiting) {
      if (request.chat === chat && !decisions.some((decision) => decision.id === id)) this.waiting.delete(id);
    }
    for (const decision of arrived) this.waiting.set(decision.id, { chat, decision });
    if (this.pick && !this.waiting.has(this.pick.decision.id)) this.pick.close();
    this.showCount();
    for (const decision of arrived) void this.announce({ chat, decision });
  }

  private showCount(): void {
    const count = this.waiting.size;
    this.views.setBadge(count, waitingLabel(count));
    void setContextKey('hasPendingRequest', count > 0);
  }

  private async announce({ chat, decision }: Request): Promise<void> {
    const free = decision.kind === 'permission' && !this.pick && (await this.views.hasFreeFocus(chat));
    // An open pick leads on to the next request by itself.
    if (!this.waiting.has(decision.id) || (this.pick && decision.kind === 'permission')) return;
    if (free) {
      await this.views.borrowFocus(chat, () => this.ask(chat));
    } else if (decision.kind === 'permission' || !this.views.isVisible(chat)) {
      const isFirst = chat.status.decisions.pending[0]?.id === decision.id;
      if (isFirst && (await vscode.window.showWarningMessage(summary(chat, decision), t('Review'))))
        await this.review(chat);
    }
  }

  /**
   * Shows the chat's permission requests one after another, and then the other chats'. Resolves to false if the
   * user went elsewhere.
   */
  private async ask(first: Chat): Promise<boolean> {
    const permissions = [...this.waiting.values()].filter(({ decision }) => decision.kind === 'permission');
    const { chat, decision } = permissions.find((request) => request.chat === first) ?? permissions[0] ?? {};
    if (!chat || decision?.kind !== 'permission') return true;
    const pick = new PermissionPick(decision, chat.status);
    this.pick = pick;
    const result = await pick.result;
    if (this.pick === pick) this.pick = undefined;

    switch (result.kind) {
      case 'answered':
        await this.chats.act(chat, { type: 'answerPermission', id: decision.id, optionId: result.optionId });
        return this.ask(chat);
      case 'allowByRule':
        await this.chats.act(chat, { type: 'allowByRule', id: decision.id, scope: result.scope, nth: result.nth });
        return this.ask(chat);
      case 'giveReason':
        return askForReason(this.chats, chat, decision);
      case 'showInFull':
        await this.documents.open(chat, decision.id);
        return false;
      default:
        if (result.typed) await this.chats.act(chat, { type: 'draft', text: chat.status.draft.text + result.typed });
        return result.kind === 'closed';
    }
  }
}

async function askForReason(chats: Conversations, chat: Chat, { id }: Decision): Promise<boolean> {
  const reason = await vscode.window.showInputBox({
    title: t('Reject with a reason…'),
    prompt: reasonNote(),
    placeHolder: t('What should the agent do instead?'),
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : t('Give a reason, or press Escape.')),
  });
  if (reason) await chats.act(chat, { type: 'rejectWithReason', id, text: reason });
  return true;
}

function summary({ status }: Chat, decision: Decision): string {
  const title = plain(status.identity.title ?? status.identity.agentName, 40);
  if (decision.kind === 'permission') {
    return t('"{0}" needs your permission: {1}', title, plain(subjectLine(decision, status.identity.folder), 80));
  }
  return decision.kind === 'plan' ? t('"{0}" has a plan for you to review.', title) : t('"{0}" has a question.', title);
}
