import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Features } from '../../api/features';
import { isChatAction, type Action, type EditorAction } from '../../model/page/actions';
import { projectOf } from '../../model/status/status';
import { attachUris, pickAttachments } from '../context/attachments';
import type { ChatManagement } from '../history/chat-management';
import { commitChanges } from '../in-editor/commit-changes';
import type { CommitMessages } from '../in-editor/commit-messages';
import { pickLevel } from '../requests/level-pick';
import type { ChangeDocuments } from '../review/change-documents';
import type { ReviewActions } from '../review/review-actions';
import { openSettings } from '../settings';
import type { BuiltInSetup } from '../setup/built-in-setup';
import { SignInActions } from '../setup/sign-in-actions';
import { openWalkthrough } from '../setup/walkthrough';
import { openFile, openLink } from '../ui/links';
import { insertAtCursor, insertInTerminal } from '../workspace';
import type { WorktreeActions } from '../worktrees/worktree-actions';
import type { ChatDocuments } from './chat-documents';
import type { ChatViews } from './chat-views';
import { pickOption } from './option-pick';
import type { TodosTree } from './todos-tree';

export interface ActionTargets {
  features: Features;
  management: ChatManagement;
  review: ReviewActions;
  changeDocuments: ChangeDocuments;
  signIn: SignInActions;
  builtIn: BuiltInSetup;
  views: ChatViews;
  documents: ChatDocuments;
  messages: CommitMessages;
  todos: TodosTree;
  worktrees: WorktreeActions;
  showLogs: () => void;
}

/** These use a plan or a chip, whose document may have unsaved text. */
const SAVE_FIRST: Action['type'][] = [
  'send',
  'resend',
  'sendQueuedNow',
  'resumeQueue',
  'retry',
  'sendComments',
  'fixProblems',
  'trySeveralModels',
  'approvePlan',
  'buildPlan',
  'rejectPlan',
  'dropPlanEdit',
  'detach',
];

/** The core does the rest by itself. */
type Effects = {
  [Type in EditorAction['type'] | 'buildPlan']: (action: Action & { type: Type }) => unknown;
};

/** Does what the user asked for in the page. */
export function perform(chat: Chat, action: Action, targets: ActionTargets): unknown {
  const { management, review, signIn, builtIn, views, documents, worktrees, showLogs } = targets;
  const chats = targets.features.conversations;
  const asking = (ask: () => Promise<unknown>): Promise<unknown> => views.borrowFocus(chat, ask);
  const effects: Effects = {
    pickLevel: () => asking(() => pickLevel(chats, chat)),
    pickOption: ({ id }) => pickOption(chats, chat, id, views),
    attachUris: ({ text }) =>
      attachUris(chats, chat, text.match(/^[^#\s].*/gm)?.map((uri) => vscode.Uri.parse(uri)) ?? []),
    pickAttachments: () => asking(() => pickAttachments(chats, chat)),

    openChanges: ({ id }) => targets.changeDocuments.openTurn(chat, id),
    rewind: ({ id }) => asking(() => review.rewind(chat, { promptId: id, files: true, conversation: false })),
    resend: ({ id }) =>
      asking(() => review.rewind(chat, { promptId: id, files: true, conversation: true, resends: true })),
    restore: (wanted) => asking(() => review.restore(chat, wanted)),
    showComments: () => vscode.commands.executeCommand('workbench.action.focusCommentsPanel'),

    showTodos: () => targets.todos.reveal(),
    showChanges: () => vscode.commands.executeCommand('cursorAcp.changes.focus'),
    // A worktree is on no branch.
    commit: () =>
      chat.status.identity.projectRoot
        ? worktrees.branchOf(chat)
        : commitChanges(targets.features.inEditor, targets.messages, chat),
    keepAll: () => review.keepAll(chat),
    undoAll: () => review.undoAll(chat, true),

    showHistory: () => vscode.commands.executeCommand('cursorAcp.sidebar.chatHistory'),
    pickAgent: () => vscode.commands.executeCommand('cursorAcp.newChatWith'),
    newChatInWorktree: () => vscode.commands.executeCommand('cursorAcp.newChatInWorktree'),
    switchChat: async ({ id }) => views.reveal(await chats.load(id)),
    closeChat: ({ id }) => management.close(chats.get(id)),
    continueInNewChat: () => views.reveal(chats.continueFrom(chat)),
    trySeveralModels: ({ offerId }) => worktrees.trySeveral(chat, offerId),
    applyWorktree: () => worktrees.applyOf(chat),
    worktreeMenu: () => worktrees.menuOf(chat),
    runSetUp: () => worktrees.setUpOf(chat),
    startFromHead: () => worktrees.startFromHead(chat),
    pickFolder: () => asking(() => management.pickFolder(chat)),
    openChatFolder: () =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(projectOf(chat.status.identity) ?? ''), {
        forceNewWindow: true,
      }),

    buildPlan: ({ id }) => documents.buildPlan(chat, id),
    editPlan: ({ id }) => documents.open(chat, id),
    openInFull: ({ id }) => documents.open(chat, id),
    openAttachment: ({ id }) => documents.openAttachment(chat, id),
    copy: ({ text }) => vscode.env.clipboard.writeText(text),
    copyAnswer: async ({ id }) => vscode.env.clipboard.writeText((await chats.documentOf(chat, id))?.text ?? ''),
    insert: ({ text }) => insertAtCursor(text),
    insertInTerminal: ({ text }) => insertInTerminal(text, chat),
    openLink: ({ text }) => openLink(chats, chat, text),
    openFile: (target) => openFile(chat.status.identity.folder, [target]),

    setApiKey: () => asking(() => builtIn.setCredential('apiKey')),
    setAuthToken: () => asking(() => builtIn.setCredential('authToken')),
    removeApiKey: () => builtIn.removeCredential('apiKey'),
    removeAuthToken: () => builtIn.removeCredential('authToken'),
    setAgentSecret: () => asking(() => signIn.setAgentSecret(chat.status.identity.agentName)),
    judgeProjectRules: ({ rules, accepted }) => builtIn.judgeProjectRules(chat, rules, accepted),
    mcpServers: () => asking(() => builtIn.showMcpServers(chat)),
    clearCredentials: () => signIn.clearCredentials(),
    approveEndpoint: ({ text }) => builtIn.approveEndpoint(chat, text),
    locateCli: () => asking(() => builtIn.locateCli()),
    openInstallGuide: () => builtIn.openInstallGuide(),
    openWalkthrough,
    openFolder: () => vscode.commands.executeCommand('vscode.openFolder'),
    openSettings: () => openSettings(),
    showLogs,
  };
  const run = (): unknown =>
    isChatAction(action) && !(action.type in effects)
      ? chats.act(chat, action)
      : (effects[action.type as keyof Effects] as (action: Action) => unknown)(action);
  return SAVE_FIRST.includes(action.type) ? documents.afterSaving(chat, run) : run();
}
