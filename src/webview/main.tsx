import * as l10n from '@vscode/l10n';
import { render } from 'preact';
import type { HostMessage } from '../model/page/messages';
import { ChatContext, ChatView } from './chat-view';
import { chime } from './chime';
import { FindBar, openFind } from './find/find-bar';
import { currentOffer } from './footer/draft-attachments';
import { Footer } from './footer/footer';
import { ChatsHeader, isListOpen } from './header/chat-list';
import { WorktreeBar } from './header/worktree-bar';
import { deliverReply, pageHeight, post, rememberChat, surroundings } from './host';
import { acceptDroppedFiles } from './input/file-transfer';
import { reportFocus } from './input/focus-report';
import { focusComposer, guardChords, guardComposition, hasFreeFocus, onFindKey } from './input/keyboard';
import { TextHost } from './markdown/text-host';
import { Announcer } from './transcript/announcer';
import { goTo } from './transcript/go-to';
import { holdInView } from './transcript/hold-in-view';
import { Transcript } from './transcript/transcript';

let chat: ChatView | undefined;

function show(view: ChatView): void {
  const hadFocus = document.hasFocus();
  chat = view;
  rememberChat(view.id);
  render(null, document.body);
  render(
    <ChatContext.Provider value={view}>
      <ChatsHeader />
      <WorktreeBar />
      <FindBar />
      <TextHost.Provider value={view}>
        <Transcript />
      </TextHost.Provider>
      <Footer />
      <Announcer />
    </ChatContext.Provider>,
    document.body,
  );
  if (hadFocus && !isListOpen.peek()) focusComposer();
}

function receive(message: HostMessage): void {
  switch (message.type) {
    case 'snapshot':
      show(new ChatView(message));
      break;
    case 'events':
      if (message.wantsReceipt) post({ type: 'applied' });
      if (chat && !chat.following.peek() && message.events.some((event) => 'entry' in event)) holdInView(chat);
      chat?.apply(message.events);
      if (chat && message.events.some((event) => event.type === 'status' && event.change.rewound))
        chat.following.value = true;
      break;
    case 'rows':
      chat?.fill(message.range);
      break;
    case 'reply':
      deliverReply(message.queryId, message.reply);
      break;
    case 'reveal':
      if (chat) void goTo(chat, message.entryId);
      break;
    case 'surroundings':
      surroundings.value = { ...surroundings.value, ...message.patch };
      break;
    case 'find':
      if (chat) openFind(chat, message.text);
      break;
    case 'probeFocus':
      post({ type: 'focus', free: hasFreeFocus() });
      break;
    case 'askForAttempts':
      chat?.act({ type: 'trySeveralModels', offerId: currentOffer(chat)?.id });
      break;
    case 'listChats':
      isListOpen.value = true;
      break;
    case 'chime':
      chime();
      break;
    case 'focusComposer':
      isListOpen.value = false;
      focusComposer();
      break;
  }
}

l10n.config({ contents: document.getElementById('translations')?.textContent ?? '{}' });
guardComposition();
guardChords();
onFindKey(() => chat && openFind(chat));
acceptDroppedFiles(() => chat);
reportFocus();
window.addEventListener('message', (event: MessageEvent<HostMessage>) => receive(event.data));
post({ type: 'ready' });
pageHeight.subscribe((height) => post({ type: 'resized', height }));
