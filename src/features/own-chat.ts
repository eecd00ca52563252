import { t } from '@vscode/l10n';
import type { Chat as ChatHandle } from '../api/conversation';
import { Chat } from '../chat/chat';

/** The editor sees a small part of a chat, and hands it back. */
export function own(handle: ChatHandle): Chat {
  if (!(handle instanceof Chat)) throw new Error('This is not a chat of the core.');
  return handle;
}

/** The same, for what changes it. */
export function writable(handle: ChatHandle): Chat {
  if (handle.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
  return own(handle);
}
