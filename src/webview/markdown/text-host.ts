import { createContext } from 'preact';
import type { ChatView } from '../chat-view';

/**
 * The chat that opens a text's links and takes its code. Without one, the text is only to be read.
 * It is not `ChatContext`, whose module acquires the editor's API: a page can do that once, and Compare Attempts does it itself.
 */
export const TextHost = createContext<Pick<ChatView, 'act' | 'ask' | 'isBusy'> | undefined>(undefined);
