import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import type { QueueEvent } from '../../chat/conversation/states';
import { answerQuestion } from '../../chat/requests/questions';
import type { Action } from '../../model/actions';
import { projectOf } from '../../model/status';
import { answerBefore } from '../../model/summary';
import type { FileAttacher } from '../context/attachments';
import type { Mentions } from '../context/mentions';
import type { EditorOffer } from '../context/offer';
import type { ProjectFiles } from '../context/project-files';
import type { ChatManagement } from '../history/chat-management';
import { pickLevel } from '../requests/level-pick';
import type { ChangeDocuments } from '../review/change-documents';
import type { ReviewActions } from '../review/review-actions';
import { openSettings } from '../settings';
import type { BuiltInSetup } from '../setup/built-in-setup';
import type { Setup } from '../setup/setup';
import { runInTerminal } from '../setup/terminal';
import { openWalkthrough } from '../setup/walkthrough';
import { openFile, openLink } from '../ui/links';
import { insertAtCursor, insertInTerminal } from '../workspace';
import type { WorktreeActions } from '../worktrees/worktree-actions';
import type { ChatDocuments } from './chat-documents';
import type { ChatViews } from './chat-views';
import { pickOption } from './option-pick';

export interface ActionTargets {
  chats: Chats;
  management: ChatManagement;
  files: FileAttacher;
  mentions: Mentions;
  projectFiles: ProjectFiles;
  offer: EditorOffer;
  review: ReviewActions;
  changeDocuments: ChangeDocuments;
  setup: Setup;
  builtIn: BuiltInSetup;
  views: ChatViews;
  documents: ChatDocuments;
  worktrees: WorktreeActions;
  showLogs: () => void;
}

type Effects = { [Type in Action['type']]: (action: Action & { type: Type }) => unknown };

/** All that can be done with a chat that another window has. */
const READ_ONLY: Action['type'][] = [
  'takeOver',
  // It refuses, and says why.
  'trySeveralModels',
  'switchChat',
  'closeChat',
  'copy',
  'copyAnswer',
  'insert',
  'insertInTerminal',
  'openLink',
  'openFile',
  'openInFull',
  'openAttachment',
  'openChanges',
];

/** Does what the user asked for in the page. */
export function perform(chat: Chat, action: Action, targets: ActionTargets): unknown {
  if (chat.status.storage.elsewhere && !READ_ONLY.includes(action.type)) return undefined;
  const { chats, management, files, mentions, offer, setup, builtIn, views, documents, showLogs } = targets;
  const toConversation = (event: QueueEvent): void => chat.conversation.dispatch(event);
  const effects: Effects = {
    draft: ({ text }) => chat.draft.write(text),
    send: ({ text, offerId }) => mentions.send(chat, text, offer.take(offerId)),
    stop: () => chat.stop(),
    retry: () => chat.retry(),
    continueTurn: () => chat.continueTurn(),
    pickLevel: () => views.borrowFocus(chat, () => pickLevel(chat)),
    restart: () => chat.restart(),
    continueInNewSession: () => chat.continueInNewSession(),
    continueWithoutMode: () => chat.continueWithoutMode(),
    removeQueued: toConversation,
    editQueued: toConversation,
    cancelEdit: toConversation,
    moveQueued: toConversation,
    sendQueuedNow: toConversation,
    resumeQueue: toConversation,
    pickOption: ({ id }) => pickOption(chat, id, views),

    attachMention: ({ mention, text }) =>
      chat.draft.attach(async () => ({ ...(await mentions.resolve(chat, mention)), mention: text })),
    attachImage: ({ name, base64 }) => files.attachImage(chat, name, Buffer.from(base64, 'base64')),
    attachUris: ({ text }) =>
      files.attachUris(chat, text.match(/^[^#\s].*/gm)?.map((uri) => vscode.Uri.parse(uri)) ?? []),
    pickAttachments: () => views.borrowFocus(chat, () => files.pick(chat)),
    refuseAttachment: ({ text }) => chat.draft.attach(() => Promise.reject(new Error(text))),
    detach: ({ id }) => chat.draft.detach(id),
    dismissDraftProblem: () => chat.draft.dismissProblem(),

    skipSnapshot: () => chat.changes.tracker.skip(),
    openChanges: ({ id }) => targets.changeDocuments.openTurn(chat, id),
    rewind: ({ id }) => views.borrowFocus(chat, () => targets.review.rewind(chat, id, { conversation: false })),
    restore: (wanted) => views.borrowFocus(chat, () => targets.review.restore(chat, wanted)),
    resend: async ({ id, text }) => {
      const message = chat.timeline.original(id);
      if (message?.kind !== 'user') return;
      const implied = await mentions.implied(chat, { text, attachments: message.attachments });
      await views.borrowFocus(chat, () => targets.review.rewind(chat, id, { conversation: true, text, implied }));
    },
    fixProblems: ({ id }) => chat.fixProblems(id),
    sendComments: () => chat.sendComments(),
    showComments: () => vscode.commands.executeCommand('workbench.action.focusCommentsPanel'),

    switchChat: ({ id }) => views.reveal(chats.get(id) ?? chat),
    closeChat: ({ id }) => management.close(chats.get(id)),
    trySeveralModels: async ({ offerId }) => {
      const offered = offer.take(offerId);
      await targets.worktrees.trySeveral(chat, [...(await mentions.implied(chat, chat.status.draft)), ...offered]);
    },
    applyWorktree: () => targets.worktrees.applyOf(chat),
    worktreeMenu: () => targets.worktrees.menuOf(chat),
    runSetUp: () => targets.worktrees.setUpOf(chat),
    startFromHead: () => targets.worktrees.startFromHead(chat),
    takeOver: () => chats.takeOver(chat.id),
    pickFolder: () => views.borrowFocus(chat, () => management.pickFolder(chat)),
    openChatFolder: () =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(projectOf(chat.status.identity) ?? ''), {
        forceNewWindow: true,
      }),

    answerPermission: ({ id, optionId }) => chat.decisions.answerPermission(id, optionId),
    allowByRule: ({ id, scope, nth }) => chat.decisions.allowByRule(id, scope, nth),
    rejectWithReason: ({ id, text }) => chat.rejectWithReason(id, text),
    keepUnsent: ({ unsent }) => chat.unsent.keep(unsent),
    answerQuestion: ({ id, answers }) => answerQuestion(chat, id, answers),
    skipQuestion: ({ id }) => answerQuestion(chat, id),
    cancelQuestion: ({ id }) => {
      chat.unsent.discard(id);
      chat.decisions.cancel(id);
    },
    approvePlan: async ({ id }) => {
      if (await documents.savePlan(chat, id)) chat.plans.approve(id);
    },
    buildPlan: ({ id }) => documents.buildPlan(chat, id),
    rejectPlan: ({ id, text }) => chat.plans.reject(id, text),
    editPlan: ({ id }) => documents.openPlan(chat, id),

    copy: ({ text }) => vscode.env.clipboard.writeText(text),
    copyAnswer: ({ id }) => vscode.env.clipboard.writeText(answerBefore(chat.timeline.state, id)),
    insert: ({ text }) => insertAtCursor(text),
    insertInTerminal: ({ text }) => insertInTerminal(text, chat),
    openLink: ({ text }) => openLink(chat.status.identity.folder, text, targets.projectFiles),
    openFile: (target) => openFile(chat.status.identity.folder, [target]),
    openInFull: ({ id }) => documents.openInFull(chat, id),

    openAttachment: ({ id }) => documents.openAttachment(chat, id),
    continueInNewChat: () => views.reveal(chats.continueFrom(chat)),
    compact: () => chat.compact(),
    signIn: () => chat.signIn.offer(true),
    authenticate: ({ id }) => chat.signIn.authenticate(id),
    signInTerminal: () => chat.signIn.inTerminal(runInTerminal),
    authenticateInTerminal: ({ id }) => chat.signIn.inTerminal(runInTerminal, id),
    cancelSignIn: () => chat.signIn.cancel(),
    setApiKey: () => views.borrowFocus(chat, () => builtIn.setCredential('apiKey')),
    setAuthToken: () => views.borrowFocus(chat, () => builtIn.setCredential('authToken')),
    removeApiKey: () => builtIn.removeCredential('apiKey'),
    removeAuthToken: () => builtIn.removeCredential('authToken'),
    setAgentSecret: () => views.borrowFocus(chat, () => setup.setAgentSecret(chat.status.identity.agentName)),
    judgeProjectRules: ({ rules, accepted }) => builtIn.judgeProjectRules(chat, rules, accepted),
    mcpServers: () => views.borrowFocus(chat, () => builtIn.showMcpServers(chat)),
    clearCredentials: () => setup.clearCredentials(),
    approveEndpoint: ({ text }) => builtIn.approveEndpoint(chat, text),
    locateCli: () => views.borrowFocus(chat, () => builtIn.locateCli()),
    openInstallGuide: () => builtIn.openInstallGuide(),
    openWalkthrough,
    openFolder: () => vscode.commands.executeCommand('vscode.openFolder'),
    openSettings: () => openSettings(),
    showLogs,
  };
  return (effects[action.type] as (action: Action) => unknown)(action);
}
