import * as vscode from 'vscode';
import type { Chat } from '../chat/chat';
import { answerQuestion } from '../chat/questions';
import type { Action, Query, Replies } from '../model/messages';
import type { ChatDocuments } from './chat-documents';
import type { ChatViews } from './chat-views';
import { loadImage } from './images';
import { openFile, openLink, resolvePath } from './links';
import { pickOption } from './option-pick';
import { openSettings } from './settings';
import { runInTerminal, type Setup } from './setup';
import { insertAtCursor } from './workspace';

export interface ActionTargets {
  setup: Setup;
  views: ChatViews;
  documents: ChatDocuments;
  showLogs: () => void;
}

type Effects = { [Type in Action['type']]: (action: Action & { type: Type }) => unknown };

/** Does what the user asked for in the page. */
export function perform(chat: Chat, action: Action, { setup, views, documents, showLogs }: ActionTargets): unknown {
  const effects: Effects = {
    draft: ({ text }) => chat.timeline.patch({ draft: text }),
    send: ({ text }) => chat.sendDraft(text),
    stop: () => chat.stop(),
    retry: () => chat.retry(),
    restart: () => chat.restart(),
    continueInNewSession: () => chat.continueInNewSession(),
    removeQueued: ({ id }) => chat.removeQueued(id),
    resumeQueue: () => chat.resumeQueue(),
    pickOption: ({ id }) => pickOption(chat, id, views),

    answerPermission: ({ id, optionId }) => chat.decisions.answerPermission(id, optionId),
    answerQuestion: ({ id, answers }) => answerQuestion(chat, id, answers),
    skipQuestion: ({ id }) => answerQuestion(chat, id),
    approvePlan: async ({ id }) => {
      if (await documents.savePlan(chat, id)) chat.plans.approve(id);
    },
    buildPlan: async ({ id }) => {
      if (await documents.savePlan(chat, id)) chat.plans.build(id);
    },
    rejectPlan: ({ id, text }) => chat.plans.reject(id, text),
    editPlan: ({ id }) => documents.openPlan(chat, id),

    copy: ({ text }) => vscode.env.clipboard.writeText(text),
    insert: ({ text }) => insertAtCursor(text),
    openLink: ({ text }) => openLink(chat.status.folder, text),
    openFile: (target) => openFile(chat.status.folder, [target]),
    openInFull: ({ id }) => documents.openInFull(chat, id),

    signIn: () => chat.signIn.offer(),
    authenticate: ({ id }) => chat.signIn.authenticate(id),
    signInTerminal: () => chat.signIn.inTerminal(runInTerminal),
    cancelSignIn: () => chat.signIn.cancel(),
    setApiKey: () => views.borrowFocus(chat, () => setup.setCredential('apiKey')),
    setAuthToken: () => views.borrowFocus(chat, () => setup.setCredential('authToken')),
    clearCredentials: () => setup.clearCredentials(),
    approveEndpoint: ({ text }) => setup.approveEndpoint(chat, text),
    locateCli: () => views.borrowFocus(chat, () => setup.locateCli()),
    openInstallGuide: () => setup.openInstallGuide(),
    openFolder: () => vscode.commands.executeCommand('vscode.openFolder'),
    openSettings,
    showLogs,
  };
  return (effects[action.type] as (action: Action) => unknown)(action);
}

export async function answer(chat: Chat, query: Query): Promise<Replies[keyof Replies]> {
  switch (query.type) {
    case 'image':
      return loadImage(resolvePath(chat.status.folder, query.path));
    case 'rowOf':
      return chat.timeline.state.rowOf(query.id);
  }
}
