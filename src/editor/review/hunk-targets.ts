import type * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { ChangedFile, Hunk, Review } from '../../api/review';
import type { ChangeNode } from './changes-tree';

export interface HunkTarget extends ChangeNode {
  path: string;
  hunkId?: string;
}

/** A chat's pending change to a file, if it has one. */
export function pendingIn(review: Review, chat: Chat | undefined, uri: vscode.Uri | undefined): HunkTarget | undefined {
  const path = chat && uri?.scheme === 'file' ? review.changedNameOf(chat, uri.fsPath) : undefined;
  return chat && path !== undefined ? { chat, path } : undefined;
}

export function hunksOf(review: Review, { chat, path }: HunkTarget): Promise<Hunk[]> {
  return review.hunksOf(chat, path).catch(() => []);
}

export function changeOf(review: Review, { chat, path }: HunkTarget): ChangedFile | undefined {
  return review.changesOf(chat).files.get(path);
}

/** Those whose changes show in the editor: the active one, and those that work aside. */
export function markedChats(chats: Conversations): Chat[] {
  return [chats.active ?? [], chats.all.filter(({ status }) => status.identity.isAside)].flat();
}

export function markedIn(review: Review, chats: Conversations, uri: vscode.Uri | undefined): HunkTarget[] {
  return markedChats(chats).flatMap((chat) => pendingIn(review, chat, uri) ?? []);
}
