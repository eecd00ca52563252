import * as l10n from '@vscode/l10n';
import { render } from 'preact';
import type { HostMessage } from '../model/messages';
import { ChatContext, ChatView } from './chat-view';
import { Footer } from './footer/footer';
import { deliverReply, post } from './host';
import { focusComposer, guardComposition, hasFreeFocus } from './keyboard';
import { Transcript } from './transcript';

let chat: ChatView | undefined;

function show(view: ChatView): void {
  const hadFocus = document.hasFocus();
  chat = view;
  render(null, document.body);
  render(
    <ChatContext.Provider value={view}>
      <Transcript />
      <Footer />
    </ChatContext.Provider>,
    document.body,
  );
  if (hadFocus) focusComposer();
}

function receive(message: HostMessage): void {
  switch (message.type) {
    case 'snapshot':
      show(new ChatView(message));
      break;
    case 'events':
      chat?.apply(message.events);
      break;
    case 'rows':
      chat?.fill(message.range);
      break;
    case 'reply':
      deliverReply(message.queryId, message.reply);
      break;
    case 'reveal':
      void chat?.reveal(message.entryId);
      break;
    case 'probeFocus':
      post({ type: 'focus', free: hasFreeFocus() });
      break;
    case 'focusComposer':
      focusComposer();
      break;
  }
}

l10n.config({ contents: document.getElementById('translations')?.textContent ?? '{}' });
guardComposition();
window.addEventListener('message', (event: MessageEvent<HostMessage>) => receive(event.data));
post({ type: 'ready' });
