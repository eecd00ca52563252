import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { version } from '../package.json';
import type { Ports } from './api/ports';
import { createCore, type Core } from './core';
import { perform, type ActionTargets } from './editor/chat-view/actions';
import { ActivityItem } from './editor/chat-view/activity-item';
import { ChatDocuments } from './editor/chat-view/chat-documents';
import { ChatViews } from './editor/chat-view/chat-views';
import { offerToContinue } from './editor/chat-view/cut-off-chats';
import { announceFinishedChats, soundForHiddenChats } from './editor/chat-view/finished-chats';
import { TodosTree } from './editor/chat-view/todos-tree';
import { followCommandStates } from './editor/command-states';
import { registerCommands } from './editor/commands';
import { AddToChat } from './editor/context/add-to-chat';
import { editorContext } from './editor/context/editor-context';
import { LastCommands } from './editor/context/last-command';
import { EditorOffer } from './editor/context/offer';
import { Credentials } from './editor/cursor/credentials';
import { CursorActions } from './editor/cursor/cursor-actions';
import { projectVerdicts } from './editor/cursor/project-verdicts';
import { ChatManagement } from './editor/history/chat-management';
import { CommitMessages } from './editor/in-editor/commit-messages';
import { EditSelection } from './editor/in-editor/edit-selection';
import { LineAuthorHover } from './editor/in-editor/line-author';
import { logTo } from './editor/log';
import { PendingRequests } from './editor/requests/pending-requests';
import { ChangeDocuments } from './editor/review/change-documents';
import { ChangesTree } from './editor/review/changes-tree';
import { CommentThreads } from './editor/review/comment-threads';
import { HunkMarks } from './editor/review/hunk-marks';
import { ReviewActions } from './editor/review/review-actions';
import { unsavedFiles } from './editor/review/unsaved-files';
import { followUserWrites } from './editor/review/user-writes';
import { settings } from './editor/settings';
import { AgentSecrets } from './editor/setup/agent-secrets';
import { SignInActions } from './editor/setup/sign-in-actions';
import { runInTerminal } from './editor/setup/terminal';
import { tickWalkthrough } from './editor/setup/walkthrough';
import { textFiles } from './editor/text-files';
import { EditorLanguage } from './editor/tools/language';
import { reportingErrors } from './editor/ui/errors';
import { plain } from './editor/ui/plain';
import { folders, thisWorkspace } from './editor/workspace';
import { WorktreeActions } from './editor/worktrees/worktree-actions';
import { thisMachine } from './files/executables';

let shutDown: (() => Promise<unknown>) | undefined;

/** Returns its parts for the tests that run in the extension host. That is not an API for other extensions. */
export async function activate(context: vscode.ExtensionContext): Promise<Core['parts'] | undefined> {
  l10n.config({ contents: vscode.l10n.bundle ?? {} });
  const channel = vscode.window.createOutputChannel('Cursor ACP', { log: true });
  const credentials = new Credentials(context.secrets, context.globalState);
  const agentSecrets = new AgentSecrets(context.secrets);
  const [language, lastCommands] = [new EditorLanguage(), new LastCommands()];
  const ports: Ports = {
    version,
    log: logTo(channel),
    storage: context.globalStorageUri.fsPath,
    machine: thisMachine,
    settings,
    workspace: thisWorkspace(),
    files: textFiles,
    decode: (bytes) => vscode.workspace.decode(bytes),
    unsaved: unsavedFiles,
    language,
    context: editorContext(lastCommands, context.subscriptions),
    agentSecrets: () => agentSecrets.read(),
    runInTerminal,
  };
  const core = createCore(ports, { credentials, projectVerdicts: projectVerdicts(context.globalState) });
  const { features } = core;
  const { conversations: chats, review, history, log } = features;
  shutDown = () => core.dispose();
  for (const problem of await core.start()) void vscode.window.showWarningMessage(plain(problem, 500));

  const changeDocuments = new ChangeDocuments(chats, review);
  const messages = new CommitMessages();
  const signIn = new SignInActions(features.setup, agentSecrets, credentials);
  const views: ChatViews = new ChatViews(chats, context.extensionUri, (chat, action) => {
    void reportingErrors(log, () => perform(chat, action, targets));
  });
  const targets: ActionTargets = {
    features,
    views,
    signIn,
    builtIn: new CursorActions(features, core.cursorSetup, signIn, credentials),
    documents: new ChatDocuments(chats),
    todos: new TodosTree(chats, views, context.workspaceState),
    management: new ChatManagement(chats, history),
    changeDocuments,
    messages,
    review: new ReviewActions(chats, review, changeDocuments, log),
    worktrees: new WorktreeActions(features, views, messages, context.extensionUri),
    showLogs: () => channel.show(),
  };
  const comments = new CommentThreads(chats, review, changeDocuments);
  const [edits, authors] = [new EditSelection(features, views, changeDocuments), new LineAuthorHover(features, views)];
  const addToChat = new AddToChat(chats, views);
  const requests = new PendingRequests(chats, views, targets.documents);
  const showFolders = (): void => chats.surround({ multiRoot: folders().length > 1 });
  showFolders();
  announceFinishedChats(chats, views, log);
  soundForHiddenChats(chats, views);
  offerToContinue(chats, log);
  tickWalkthrough(chats);
  followCommandStates(features);

  context.subscriptions.push(
    requests,
    comments,
    edits,
    authors.register(),
    messages.register(),
    language,
    lastCommands,
    new ActivityItem(chats),
    new EditorOffer((offer) => chats.surround({ offer })),
    targets.worktrees,
    targets.todos,
    new ChangesTree(chats, review),
    new HunkMarks(chats, review, changeDocuments),
    changeDocuments.register(),
    followUserWrites(features),
    signIn.watch(context.secrets),
    targets.documents.register(),
    views.register(),
    addToChat.registerQuickFix(),
    vscode.workspace.onDidChangeWorkspaceFolders(showFolders),
    registerCommands({ ...targets, addToChat, requests, comments, edits, authors }),
  );
  return context.extensionMode === vscode.ExtensionMode.Test ? core.parts : undefined;
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
