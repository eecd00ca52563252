import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import type { EditorChoice } from '../../api/conversation';
import type { TerminalRunner } from '../../api/ports';
import { oneLine } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { Chats } from '../../chat/chats';
import type { QueueEvent } from '../../chat/conversation/states';
import { compact, fixProblems, rejectWithReason, sendComments } from '../../chat/messages';
import { answerQuestion } from '../../chat/requests/questions';
import { ChatStore } from '../../chat/store/chat-store';
import { textAttachment } from '../../model/message/attached';
import type { ChatAction } from '../../model/page/actions';
import { imageAttachment } from './file-attachments';
import { Mentions } from './mentions';
import { Pages } from './pages';

const PASTE_LABEL_LENGTH = 24;

export interface ActionParts {
  chats: Chats;
  store: ChatStore;
  mentions: Mentions;
  pages: Pages;
  runInTerminal: TerminalRunner;
}

type AnyAction = ChatAction | EditorChoice;
type Effects = { [Type in AnyAction['type']]: (action: AnyAction & { type: Type }) => unknown };

/** Hands what the user did to the part of the chat that owns it. */
export function act(
  chat: Chat,
  action: AnyAction,
  { chats, store, mentions, pages, runInTerminal }: ActionParts,
): unknown {
  const { draft, decisions, plans, signIn, unsent, turns } = chat;
  const toConversation = (event: QueueEvent): void => chat.conversation.dispatch(event);
  const effects: Effects = {
    draft: ({ text }) => mentions.write(chat, text, chats.recent),
    recall: ({ text }) => {
      const sent = [chat, ...chats.recent].flatMap(({ rewinds }) => rewinds.messages).filter((one) => one.text);
      const [message, before] = [text, chat.status.draft.text].map((said) => sent.find((one) => one.text === said));
      mentions.write(chat, text, chats.recent);
      draft.recallPastes(message, before);
    },
    send: ({ text, offerId }) => chat.sendDraft(text, ...pages.offered(offerId)),
    sendMessage: ({ text, attachments }) => chat.send({ id: randomUUID(), text, attachments }),
    fixProblems: ({ id }) => fixProblems(chat, id),
    sendComments: () => sendComments(chat),
    compact: () => compact(chat),
    stop: () => chat.stop(),
    retry: () => chat.retry(),
    restart: () => chat.restart(),
    continueTurn: () => turns.continueTurn(),
    continueInNewSession: () => turns.continueInNewSession(),
    continueWithoutMode: () => chat.continueWithoutMode(),
    removeQueued: toConversation,
    editQueued: toConversation,
    editSent: ({ id }) => chat.rewinds.beginEdit(id),
    cancelEdit: (event) => (chat.status.draft.resendId === null ? toConversation(event) : draft.endEdit()),
    moveQueued: toConversation,
    sendQueuedNow: toConversation,
    resumeQueue: toConversation,

    attachMention: ({ mention, text }) => draft.attachMentioned(text, () => mentions.resolve(chat, mention)),
    attachImage: ({ name, base64 }) =>
      draft.attach(() => imageAttachment(store, chat, name, Buffer.from(base64, 'base64'))),
    attachPaste: ({ text }) =>
      draft.attach(() => ({
        ...textAttachment(t('Pasted: {0}', oneLine(chat.timeline.mask.text(text), PASTE_LABEL_LENGTH)), text),
        isPaste: true,
      })),
    refuseAttachment: ({ text }) => draft.attach(() => Promise.reject(new Error(text))),
    detach: ({ id }) => draft.detach(id),
    dismissDraftProblem: () => draft.dismissProblem(),

    setOption: ({ id, value }) => chat.setOption(id, value),
    setLevel: ({ level, isRemembered }) => decisions.setLevel(level, isRemembered),
    moveTo: ({ folder }) => chat.moveTo(folder),
    mark: ({ unseen }) => (unseen ? chat.attention.mark(unseen) : chat.attention.clear()),
    skipSnapshot: () => chat.changes.tracker.skip(),
    takeOver: () => chats.takeOver(chat.id),

    answerPermission: ({ id, optionId }) => decisions.answerPermission(id, optionId),
    allowByRule: async ({ id, scope, nth }) => {
      await decisions.allowByRule(id, scope, nth);
      // So that no pick opens for a request that the new rule is about to settle.
      await Promise.all(chats.all.map((other) => other.decisions.applyRules()));
    },
    rejectWithReason: ({ id, text }) => rejectWithReason(chat, id, text),
    keepUnsent: (given) => unsent.keep(given.unsent),
    answerQuestion: ({ id, answers }) => answerQuestion(chat, id, answers),
    skipQuestion: ({ id }) => answerQuestion(chat, id),
    cancelQuestion: ({ id }) => {
      unsent.discard(id);
      decisions.cancel(id);
    },
    approvePlan: ({ id }) => plans.approve(id),
    buildPlan: ({ id }) => plans.build(id),
    rejectPlan: ({ id, text }) => plans.reject(id, text),
    saveDocument: ({ id, text }) => (plans.get(id) ? plans.edit(id, text) : draft.rewrite(id, text)),
    noteUnsaved: ({ id, isUnsaved }) => plans.noteUnsaved(id, isUnsaved),
    dropPlanEdit: ({ id }) => plans.dropEdit(id),

    offerSignIn: () => signIn.offer(),
    signIn: () => signIn.offer(true),
    authenticate: ({ id }) => signIn.authenticate(id),
    signInTerminal: () => signIn.inTerminal(runInTerminal),
    authenticateInTerminal: ({ id }) => signIn.inTerminal(runInTerminal, id),
    cancelSignIn: () => signIn.cancel(),
  };
  return (effects[action.type] as (action: AnyAction) => unknown)(action);
}
