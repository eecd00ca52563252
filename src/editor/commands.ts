import * as vscode from 'vscode';
import type { Chats } from '../chat/chats';
import type { Log } from '../model/log';
import type { ActionTargets } from './actions';
import { reportingErrors } from './errors';
import type { PendingRequests } from './pending-requests';
import { openSettings } from './settings';

interface CommandTargets extends ActionTargets {
  chats: Chats;
  requests: PendingRequests;
  log: Log;
}

export function registerCommands({ chats, views, requests, setup, showLogs, log }: CommandTargets): vscode.Disposable {
  const commands: Record<string, () => unknown> = {
    openChat: () => views.reveal(chats.active),
    newChat: () => views.reveal(chats.create()),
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
      vscode.commands.registerCommand(`cursorAcp.${name}`, () => reportingErrors(log, run)),
    ),
  );
}
