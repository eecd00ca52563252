import * as vscode from 'vscode';
import type { History } from '../chat/history';
import type { Log } from '../model/log';
import { titleOf } from '../model/summary';
import type { ActionTargets } from './actions';
import type { AddToChat } from './context/add-to-chat';
import { reportingErrors } from './errors';
import { HistoryPick } from './history-pick';
import type { PendingRequests } from './pending-requests';
import { openSettings } from './settings';

interface CommandTargets extends ActionTargets {
  history: History;
  addToChat: AddToChat;
  requests: PendingRequests;
  log: Log;
}

export function registerCommands(targets: CommandTargets): vscode.Disposable {
  const { chats, history, management, addToChat, views, requests, setup, showLogs, log } = targets;
  const commands: Record<string, (...args: never[]) => unknown> = {
    ...targets.review.commands,
    openChat: () => views.reveal(chats.active),
    newChat: () => views.reveal(chats.create()),
    chatHistory: async () => {
      const chat = await new HistoryPick(chats, history, management).choose();
      if (chat) await views.reveal(chat);
    },
    openInEditor: () => views.openInTab(views.sidebarChat),
    renameChat: () => management.rename(chats.active.id, chats.active.status.title),
    exportChat: () => management.export(chats.active.id),
    closeChat: () => management.close(chats.active),
    deleteChat: () => management.delete(chats.active.id, titleOf(chats.active.status)),
    findInChat: async () => {
      await views.reveal(chats.active);
      views.post(chats.active, { type: 'find' });
    },
    addToChat: () => addToChat.fromEditor(),
    addFilesToChat: (clicked?: vscode.Uri, selected?: unknown) =>
      clicked
        ? addToChat.fromExplorer(Array.isArray(selected) ? (selected as vscode.Uri[]) : [clicked])
        : addToChat.fromEditor(),
    addTerminalSelectionToChat: () => addToChat.fromTerminal(),
    fixProblems: (uri: vscode.Uri, problems: vscode.Diagnostic[]) => addToChat.fix(uri, problems),

    stop: () => chats.active.stop(),
    reviewPendingRequest: () => requests.review(),
    signIn: async () => {
      await views.reveal(chats.active);
      await chats.active.signIn.offer();
    },
    setApiKey: () => setup.setCredential('apiKey'),
    setAuthToken: () => setup.setCredential('authToken'),
    clearCredentials: () => setup.clearCredentials(),
    restartAgent: () => chats.active.restart(),
    closePick: () => views.focusLoan.escape(),
    showLogs,
    openSettings,
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`cursorAcp.${name}`, (...args: never[]) =>
        reportingErrors(log, () => run(...args)),
      ),
    ),
  );
}
