import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { version } from '../package.json';
import { Launcher } from './agent/launch/launcher';
import { Redactor } from './base/redactor';
import { Chats } from './chat/chats';
import { History } from './chat/history';
import { Pruner } from './chat/pruner';
import { ChatStore } from './chat/store/chat-store';
import { Snapshots } from './checkout/snapshots';
import { perform, type ActionTargets } from './editor/chat-view/actions';
import { ChatDocuments } from './editor/chat-view/chat-documents';
import { ChatViews } from './editor/chat-view/chat-views';
import { announceFinishedChats } from './editor/chat-view/finished-chats';
import { answer } from './editor/chat-view/queries';
import { TodosTree } from './editor/chat-view/todos-tree';
import { registerCommands } from './editor/commands';
import { AddToChat } from './editor/context/add-to-chat';
import { FileAttacher } from './editor/context/attachments';
import { Mentions } from './editor/context/mentions';
import { EditorOffer } from './editor/context/offer';
import { Credentials } from './editor/cursor/credentials';
import { McpServers } from './editor/cursor/mcp-servers';
import { McpWatch } from './editor/cursor/mcp-watch';
import { projectVerdicts } from './editor/cursor/project-verdicts';
import { SavedPermissions } from './editor/cursor/saved-permissions';
import { ChatManagement } from './editor/history/chat-management';
import { redactedLog } from './editor/log';
import { PendingRequests } from './editor/requests/pending-requests';
import { ChangeDocuments } from './editor/review/change-documents';
import { ChangesTree } from './editor/review/changes-tree';
import { HunkMarks } from './editor/review/hunk-marks';
import { ReviewActions } from './editor/review/review-actions';
import { unsavedFiles } from './editor/review/unsaved-files';
import { followUserWrites } from './editor/review/user-writes';
import { defaultAgent, idleMs, launchSettings } from './editor/settings';
import { AgentSecrets } from './editor/setup/agent-secrets';
import { showSetupCheck } from './editor/setup/check-setup';
import { Setup } from './editor/setup/setup';
import { tickWalkthrough } from './editor/setup/walkthrough';
import { textFiles } from './editor/text-files';
import { reportingErrors } from './editor/ui/errors';
import { plain } from './editor/ui/plain';
import { currentFolder, folders, hasFolder, saveFiles, workspaceId } from './editor/workspace';
import { thisMachine } from './files/executables';
import { FileLister } from './files/file-lister';
import { Git } from './files/git';

let shutDown: (() => Promise<unknown>) | undefined;

/** Returns its parts for the tests that run in the extension host. That is not an API for other extensions. */
export async function activate(context: vscode.ExtensionContext): Promise<ActionTargets | undefined> {
  l10n.config({ contents: vscode.l10n.bundle ?? {} });
  const redactor = new Redactor();
  const channel = vscode.window.createOutputChannel('Cursor ACP', { log: true });
  const log = redactedLog(channel, redactor);
  const services = { log, redactor, files: textFiles, version, answerTimeoutMs: 60_000 };
  const credentials = new Credentials(context.secrets, context.globalState, redactor);
  const agentSecrets = new AgentSecrets(context.secrets, redactor);
  const verdicts = projectVerdicts(context.globalState);
  // A key can be pasted into a restored chat, and so be stored, before any agent has needed it.
  Promise.all([credentials.read(), agentSecrets.read()]).catch(() => log.warn('Could not read the secret storage'));
  redactor.addFromEnvironment({
    CURSOR_API_KEY: process.env.CURSOR_API_KEY,
    CURSOR_AUTH_TOKEN: process.env.CURSOR_AUTH_TOKEN,
  });
  const storage = context.globalStorageUri.fsPath;
  const store = new ChatStore(storage);
  const git = new Git(thisMachine);
  const lister = new FileLister(git, join(storage, 'empty-repository'));
  const snapshots = new Snapshots(storage, git, lister);
  const launcher = new Launcher(
    {
      machine: thisMachine,
      settings: launchSettings,
      credentials,
      secretsOf: (name) => agentSecrets.of(name),
      projectVerdicts: verdicts,
    },
    services,
  );

  const chats = new Chats({
    services,
    launcher,
    store,
    snapshots,
    unsaved: unsavedFiles,
    workspaceId: workspaceId(),
    hasFolder,
    saveFiles,
    idleMs,
    patience: { silenceMs: 60_000, stopMs: 5000 },
    defaults: () => ({ agentName: defaultAgent(), folder: currentFolder() }),
  });
  shutDown = () => Promise.all([chats.dispose(), launcher.dispose()]);
  for (const problem of await chats.restore()) void vscode.window.showWarningMessage(plain(problem, 500));

  const history = new History(chats, store, redactor, launcher);
  const changeDocuments = new ChangeDocuments(chats);
  const pruner = new Pruner(chats, store, snapshots, log);
  const mcpWatch = new McpWatch(chats, launcher, services);
  const savedPermissions = new SavedPermissions(chats, launcher, verdicts);
  const views: ChatViews = new ChatViews(chats, context.extensionUri, {
    log,
    chat: (id) => chats.get(id),
    act: (chat, action) => void reportingErrors(log, () => perform(chat, action, targets)),
    answer: (chat, query) => answer(chat, query, targets),
  });
  const targets: ActionTargets = {
    chats,
    views,
    setup: new Setup(chats, credentials, agentSecrets, verdicts),
    mcpServers: new McpServers(launcher, mcpWatch, services),
    documents: new ChatDocuments(chats),
    management: new ChatManagement(chats, history, () => void pruner.run()),
    changeDocuments,
    review: new ReviewActions(chats, changeDocuments, log),
    files: new FileAttacher(store),
    mentions: new Mentions(git, lister),
    offer: new EditorOffer((offer) => views.surround({ offer })),
    showLogs: () => channel.show(),
  };
  const addToChat = new AddToChat(chats, views, targets.files);
  const requests = new PendingRequests(chats, views, targets.documents);
  const checkSetup = (): Promise<void> => showSetupCheck(chats, { launcher, services, hasFolder }, git);
  const showFolders = (): void => views.surround({ multiRoot: folders().length > 1 });
  showFolders();
  announceFinishedChats(chats, views, log);
  tickWalkthrough(chats);

  context.subscriptions.push(
    requests,
    mcpWatch,
    targets.mentions,
    targets.offer,
    new TodosTree(chats),
    new ChangesTree(chats),
    new HunkMarks(chats, changeDocuments),
    changeDocuments.register(),
    followUserWrites(chats, snapshots),
    pruner.schedule(),
    targets.setup.watchSettings(),
    targets.documents.register(),
    views.register(),
    addToChat.registerQuickFix(),
    vscode.workspace.onDidChangeWorkspaceFolders(showFolders),
    registerCommands({ ...targets, history, addToChat, requests, savedPermissions, checkSetup, log }),
  );
  return context.extensionMode === vscode.ExtensionMode.Test ? targets : undefined;
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
