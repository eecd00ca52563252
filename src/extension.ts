import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { version } from '../package.json';
import { thisMachine } from './agent/executables';
import { Launcher } from './agent/launcher';
import { Redactor } from './agent/redactor';
import { Chats } from './chat/chats';
import { answer, perform } from './editor/actions';
import { ChatDocuments } from './editor/chat-documents';
import { ChatViews } from './editor/chat-views';
import { registerCommands } from './editor/commands';
import { Credentials } from './editor/credentials';
import { reportingErrors } from './editor/errors';
import { redactedLog } from './editor/log';
import { PendingRequests } from './editor/pending-requests';
import { defaultAgent, launchSettings } from './editor/settings';
import { Setup } from './editor/setup';
import { TodosTree } from './editor/todos-tree';
import { currentFolder, saveFiles } from './editor/workspace';

let shutDown: (() => Promise<void>) | undefined;

/** Returns the chats for the tests that run in the extension host. That is not an API for other extensions. */
export function activate(context: vscode.ExtensionContext): { chats: Chats } | undefined {
  l10n.config({ contents: vscode.l10n.bundle ?? {} });
  const redactor = new Redactor();
  const channel = vscode.window.createOutputChannel('Cursor ACP', { log: true });
  const log = redactedLog(channel, redactor);
  const services = { log, redactor, version, answerTimeoutMs: 60_000 };
  const credentials = new Credentials(context.secrets, context.globalState, redactor);

  const chats = new Chats({
    services,
    launcher: new Launcher({ machine: thisMachine, settings: launchSettings, credentials }, services),
    saveFiles,
    patience: { silenceMs: 60_000, stopMs: 5000 },
    defaults: () => ({ agentName: defaultAgent(), folder: currentFolder() }),
  });
  shutDown = () => chats.dispose();

  const setup = new Setup(chats, credentials);
  const documents = new ChatDocuments(chats);
  const views: ChatViews = new ChatViews(chats, context.extensionUri, {
    log,
    chat: (id) => chats.get(id),
    act: (chat, action) => void reportingErrors(log, () => perform(chat, action, targets)),
    answer,
  });
  const targets = { setup, views, documents, showLogs: () => channel.show() };
  const requests = new PendingRequests(chats, views, documents);

  context.subscriptions.push(
    requests,
    new TodosTree(chats),
    setup.watchSettings(),
    documents.register(),
    views.register(),
    registerCommands({ ...targets, chats, requests, log }),
  );
  return context.extensionMode === vscode.ExtensionMode.Test ? { chats } : undefined;
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
