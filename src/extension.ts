import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { version } from '../package.json';
import { createCore } from './core';
import { perform, type ActionTargets } from './editor/chat-view/actions';
import { ActivityItem } from './editor/chat-view/activity-item';
import { ChatDocuments } from './editor/chat-view/chat-documents';
import { ChatViews } from './editor/chat-view/chat-views';
import { offerToContinue } from './editor/chat-view/cut-off-chats';
import { announceFinishedChats, soundForHiddenChats } from './editor/chat-view/finished-chats';
import { answer } from './editor/chat-view/queries';
import { TodosTree } from './editor/chat-view/todos-tree';
import { registerCommands } from './editor/commands';
import { AddToChat } from './editor/context/add-to-chat';
import { FileAttacher } from './editor/context/attachments';
import { LastCommands } from './editor/context/last-command';
import { Mentions } from './editor/context/mentions';
import { EditorOffer } from './editor/context/offer';
import { ProjectFiles } from './editor/context/project-files';
import { Credentials } from './editor/cursor/credentials';
import { CursorSetup } from './editor/cursor/cursor-setup';
import { projectVerdicts } from './editor/cursor/project-verdicts';
import { gitPaths } from './editor/git-extension';
import { ChatManagement } from './editor/history/chat-management';
import { logTo } from './editor/log';
import { PendingRequests } from './editor/requests/pending-requests';
import { ChangeDocuments } from './editor/review/change-documents';
import { ChangesTree } from './editor/review/changes-tree';
import { CommentThreads } from './editor/review/comment-threads';
import { HunkMarks } from './editor/review/hunk-marks';
import { ReviewActions } from './editor/review/review-actions';
import { EditorLanguage } from './editor/tools/language';
import { unsavedFiles } from './editor/review/unsaved-files';
import { followUserWrites } from './editor/review/user-writes';
import { defaultAgent, idleMs, isEnabled, launchSettings, onSettingChange, worktreeRoot } from './editor/settings';
import { AgentSecrets } from './editor/setup/agent-secrets';
import { Setup } from './editor/setup/setup';
import { tickWalkthrough } from './editor/setup/walkthrough';
import { textFiles } from './editor/text-files';
import { reportingErrors } from './editor/ui/errors';
import { plain } from './editor/ui/plain';
import { currentFolder, folders, hasFolder, saveFiles, workspaceId } from './editor/workspace';
import { WorktreeActions } from './editor/worktrees/worktree-actions';
import { thisMachine } from './files/executables';

let shutDown: (() => Promise<unknown>) | undefined;

/** Returns its parts for the tests that run in the extension host. That is not an API for other extensions. */
export async function activate(context: vscode.ExtensionContext): Promise<ActionTargets | undefined> {
  l10n.config({ contents: vscode.l10n.bundle ?? {} });
  const channel = vscode.window.createOutputChannel('Cursor ACP', { log: true });
  const credentials = new Credentials(context.secrets, context.globalState);
  const agentSecrets = new AgentSecrets(context.secrets);
  const language = new EditorLanguage();
  const core = createCore({
    version,
    log: logTo(channel),
    storage: context.globalStorageUri.fsPath,
    workspaceId: workspaceId(),
    machine: thisMachine,
    settings: launchSettings,
    credentials,
    agentSecrets: () => agentSecrets.read(),
    projectVerdicts: projectVerdicts(context.globalState),
    files: textFiles,
    unsaved: unsavedFiles,
    hasFolder,
    saveFiles,
    language,
    offersTools: () => isEnabled('editorTools'),
    copiesIgnoredFiles: () => isEnabled('copyIgnoredFiles'),
    currentFolder,
    gitPaths,
    worktreeRoot,
    defaultAgent,
    idleMs,
    answerTimeoutMs: 60_000,
    patience: { silenceMs: 60_000, stopMs: 5000, questionMs: 50_000, aftermathMs: 2000 },
    runLimits: { rounds: 5, ms: 60 * 60_000 },
  });
  const { chats, history, store, attributors, pruner, lister } = core;
  const { log } = core.services;
  shutDown = () => core.dispose();
  for (const problem of await chats.restore()) void vscode.window.showWarningMessage(plain(problem, 500));

  const changeDocuments = new ChangeDocuments(chats);
  const setup = new Setup(core, agentSecrets, credentials);
  const builtIn = new CursorSetup(core, setup, credentials, core.projectVerdicts);
  const views: ChatViews = new ChatViews(chats, context.extensionUri, {
    log,
    chat: (id) => chats.get(id),
    act: (chat, action) => void reportingErrors(log, () => perform(chat, action, targets)),
    answer: (chat, query) => answer(chat, query, targets),
  });
  const [projectFiles, lastCommands] = [new ProjectFiles(lister, core.hasFolder), new LastCommands()];
  const targets: ActionTargets = {
    chats,
    views,
    setup,
    builtIn,
    documents: new ChatDocuments(chats),
    management: new ChatManagement(chats, history, () => void pruner.run()),
    changeDocuments,
    review: new ReviewActions(chats, changeDocuments, log),
    files: new FileAttacher(store),
    projectFiles,
    mentions: new Mentions(projectFiles, history, lastCommands),
    offer: new EditorOffer((offer) =>
      views.surround({ offer: offer && { ...offer, worktree: core.worktrees.folderHolding(offer.path) } }),
    ),
    worktrees: new WorktreeActions(core, views, context.extensionUri),
    showLogs: () => channel.show(),
  };
  const comments = new CommentThreads(chats, changeDocuments);
  const addToChat = new AddToChat(chats, views, targets.files);
  const requests = new PendingRequests(chats, views, targets.documents);
  const showFolders = (): void => views.surround({ multiRoot: folders().length > 1 });
  showFolders();
  announceFinishedChats(chats, views, log);
  soundForHiddenChats(chats, views);
  offerToContinue(chats, log);
  tickWalkthrough(chats);

  context.subscriptions.push(
    requests,
    comments,
    builtIn,
    language,
    projectFiles,
    lastCommands,
    new ActivityItem(chats),
    targets.offer,
    targets.worktrees,
    new TodosTree(chats, views, context.workspaceState),
    new ChangesTree(chats, views, context.workspaceState),
    new HunkMarks(chats, changeDocuments),
    changeDocuments.register(),
    followUserWrites(chats, attributors),
    pruner.schedule(),
    onSettingChange('copyIgnoredFiles', () => void core.checkIgnoredCopies()),
    setup.watch(context.secrets),
    targets.documents.register(),
    views.register(),
    addToChat.registerQuickFix(),
    vscode.workspace.onDidChangeWorkspaceFolders(showFolders),
    registerCommands({ ...targets, core, addToChat, requests, comments }),
  );
  return context.extensionMode === vscode.ExtensionMode.Test ? targets : undefined;
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
