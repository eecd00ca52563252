import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../api/conversation';
import { projectOf } from '../model/status/status';
import { titleOf } from '../model/status/summary';
import { perform, type ActionTargets } from './chat-view/actions';
import { mostUrgent } from './chat-view/activity-item';
import { changeOption, cycleMode } from './chat-view/option-pick';
import { askForCheck } from './chat-view/run-input';
import type { AddToChat } from './context/add-to-chat';
import { HistoryPick } from './history/history-pick';
import type { EditSelection } from './in-editor/edit-selection';
import type { LineAuthorHover } from './in-editor/line-author';
import { reviewChanges } from './in-editor/review-changes';
import { pickLevel } from './requests/level-pick';
import type { PendingRequests } from './requests/pending-requests';
import type { CommentThreads } from './review/comment-threads';
import { fillCommitMessage, stageChanges } from './review/to-commit';
import { openSettings, saveSetting } from './settings';
import { addAgent } from './setup/add-agent';
import { pickAgent } from './setup/agent-pick';
import { showSetupCheck } from './setup/check-setup';
import { showInstructions } from './setup/instructions-pick';
import { openWalkthrough } from './setup/walkthrough';
import { offer, reportingErrors } from './ui/errors';
import { plain } from './ui/plain';

type ChatCommand = (chat: Chat) => Promise<unknown>;

interface CommandTargets extends ActionTargets {
  addToChat: AddToChat;
  requests: PendingRequests;
  comments: CommentThreads;
  edits: EditSelection;
  authors: LineAuthorHover;
}

export function registerCommands(targets: CommandTargets): vscode.Disposable {
  const { features, management, addToChat, views, requests, signIn, builtIn, showLogs } = targets;
  const { conversations: chats, history, review, setup, log } = features;
  const current = (): Chat => chats.activeOrNew();
  /** They ask with a pick, and resolve to something falsy if that is left. */
  const asking: Record<string, ChatCommand> = {
    chatHistory: async () => {
      const { chat, match } = (await new HistoryPick(chats, history, management).choose()) ?? {};
      if (chat) await views.reveal(chat);
      if (chat && match) views.post(chat, { type: 'find', text: match });
    },
    renameChat: ({ id, status }) => management.rename(id, status.identity.title),
    exportChat: ({ id }) => management.export(id),
    mcpServers: (chat) => builtIn.showMcpServers(chat),
    instructions: (chat) => showInstructions(setup, chat),
    savedPermissions: (chat) => builtIn.showSavedPermissions(chat),
  };
  const chatCommands: Record<string, ChatCommand> = {
    ...asking,
    findInChat: async (chat) => {
      await views.reveal(chat);
      views.post(chat, { type: 'find' });
    },
    signIn: async (chat) => {
      await views.reveal(chat);
      await chats.act(chat, { type: 'offerSignIn' });
    },
    restartAgent: (chat) => chats.act(chat, { type: 'restart' }),
  };
  const neighbour = (by: number): Promise<void> =>
    views.reveal(chats.listed.at((chats.listed.indexOf(current()) + by) % chats.listed.length) ?? current());
  /** An agent that was added on the way gets a first question, and is offered as the default. */
  const startWith = async (choose: () => Promise<string | undefined>): Promise<void> => {
    const { builtIn: provided, configured } = setup.agents();
    const agentName = await choose();
    if (agentName === undefined) return;
    const chat = chats.create({ agentName });
    if (![...provided, ...configured].some(({ name }) => name === agentName)) {
      const added = vscode.window.showInformationMessage(
        t('{0} has been added.', plain(agentName)),
        t('Use It for New Chats'),
      );
      offer(log, added, () => saveSetting('defaultAgent', agentName));
      await chats.act(chat, { type: 'draft', text: t('Tell me in a few sentences what this project does.') });
    }
    await views.reveal(chat);
  };

  const commands: Record<string, (...args: never[]) => unknown> = {
    ...targets.review.commands,
    ...targets.comments.commands,
    ...targets.worktrees.commands,
    ...targets.edits.commands,
    ...targets.authors.commands,
    reviewChanges: () => reviewChanges(features, views, current()),
    commitChanges: () => perform(current(), { type: 'commit' }, targets),
    acceptCommitMessage: (uri?: vscode.Uri) => targets.messages.accept(uri),
    trySeveralModels: () => {
      const chat = current();
      if (!views.isShown(chat)) return perform(chat, { type: 'trySeveralModels' }, targets);
      views.post(chat, { type: 'askForAttempts' });
      return undefined;
    },
    sendComments: async () => {
      const chat = current();
      await chats.act(chat, { type: 'sendComments' });
      await views.reveal(chat);
    },
    stageChanges: () => stageChanges(review, current()),
    writeCommitMessage: (from?: { rootUri?: vscode.Uri }) => fillCommitMessage(review, current(), from),
    openChat: () => views.reveal(current()),
    newChat: () => views.reveal(chats.create()),
    newChatLikeThis: () => {
      const { identity } = current().status;
      return views.reveal(chats.create({ agentName: identity.agentName, folder: projectOf(identity) }));
    },
    continueInNewChat: () => views.reveal(chats.continueFrom(current())),
    changeMode: () => changeOption(chats, current(), 'mode', views),
    changeModel: () => changeOption(chats, current(), 'model', views),
    changeApprovals: () => pickLevel(chats, current()),
    runUntilPassing: async () => {
      const chat = current();
      if (await chats.runUntilPassing(chat, askForCheck)) await views.reveal(chat);
    },
    cycleMode: () => cycleMode(chats, current()),
    showActivity: () => {
      const chat = mostUrgent(chats);
      return chat?.status.decisions.pending.length ? requests.review() : views.reveal(chat ?? current());
    },
    newChatWith: () => startWith(() => pickAgent(t('New Chat With'), setup, 'all')),
    addAgent: () => startWith(() => addAgent(setup)),
    showOpenChats: async () => {
      const chat = views.sidebarChat;
      await views.reveal(chat);
      views.post(chat, { type: 'listChats' });
    },
    nextChat: () => neighbour(1),
    previousChat: () => neighbour(-1),
    openInEditor: () => views.openInTab(views.sidebarChat),
    closeChat: () => management.close(current()),
    deleteChat: () => management.delete(current().id, titleOf(current().status.identity)),
    addToChat: () => addToChat.fromEditor(),
    addFilesToChat: (clicked?: vscode.Uri, selected?: unknown) =>
      clicked
        ? addToChat.fromExplorer(Array.isArray(selected) ? (selected as vscode.Uri[]) : [clicked])
        : addToChat.fromEditor(),
    addTerminalSelectionToChat: () => addToChat.fromTerminal(),
    fixProblems: (uri: vscode.Uri, problems: vscode.Diagnostic[]) => addToChat.fix(uri, problems),

    stop: () => chats.act(current(), { type: 'stop' }),
    reviewPendingRequest: (from?: { chat?: Chat }) => requests.review(from?.chat),
    setApiKey: () => builtIn.setCredential('apiKey'),
    setAuthToken: () => builtIn.setCredential('authToken'),
    setAgentSecret: async () => signIn.setAgentSecret(await pickAgent(t('Set Agent Secret'), setup, 'added')),
    signOut: () => signIn.signOut(current()),
    clearCredentials: () => signIn.clearCredentials(),
    closePick: () => views.focusLoan.escape(),
    checkSetup: () => showSetupCheck(setup, current(), builtIn),
    openWalkthrough,
    showLogs,
    openSettings: () => openSettings(),
  };
  for (const [name, run] of Object.entries(chatCommands)) {
    // The menu of an editor tab passes the tab's address. That of a view passes nothing, so it has commands of its own.
    commands[name] = (tab?: unknown) => run((tab instanceof vscode.Uri && views.activeTabChat) || current());
    commands[`sidebar.${name}`] = () => {
      const chat = views.sidebarChat;
      return name in asking ? views.borrowFocus(chat, () => run(chat)) : run(chat);
    };
  }
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`cursorAcp.${name}`, (...args: never[]) =>
        reportingErrors(log, () => run(...args)),
      ),
    ),
  );
}
