import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { resolvePath } from '../../files/paths';
import type { Query, Replies } from '../../model/page/messages';
import { linkKind } from '../../model/text/links';
import { findIn } from '../../model/text/search';
import { loadImage } from './images';
import type { Mentions } from './mentions';
import { anyExists, type ProjectFiles } from './project-files';

const MAX_RECALLED = 100;

/** Answers what the page asks. */
export async function answer(
  chat: Chat,
  query: Query,
  { chats, mentions, projectFiles }: { chats: Chats; mentions: Mentions; projectFiles: ProjectFiles },
): Promise<Replies[keyof Replies]> {
  const { state } = chat.timeline;
  const { folder } = chat.status.identity;
  switch (query.type) {
    case 'image':
      return loadImage(resolvePath(folder, query.path));
    case 'sentImage': {
      const entry = state.get(query.id);
      const sent = entry?.kind === 'image' ? entry.sent : undefined;
      return sent?.base64 && `data:${sent.mimeType};base64,${sent.base64}`;
    }
    case 'place':
      return { row: state.rowOf(query.id), lineage: state.lineageOf(query.id) };
    case 'find':
      return query.text ? findIn(state.range().entries, query.text) : [];
    case 'mentions':
      return mentions.complete(chat, query.text);
    case 'isFile':
      return linkKind(query.text) === 'file' && anyExists(folder, await projectFiles.targetsOf(folder, query.text));
    case 'prompts': {
      const texts = [chat, ...chats.recent].flatMap(({ rewinds }) => rewinds.messages.map(({ text }) => text));
      return [...new Set(texts.filter(Boolean))].slice(0, MAX_RECALLED);
    }
  }
}
