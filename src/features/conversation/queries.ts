import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import type { History } from '../../chat/history';
import { resolvePath } from '../../files/paths';
import type { Query, Replies } from '../../model/page/messages';
import { projectOf } from '../../model/status/status';
import { titleOf } from '../../model/status/summary';
import { linkKind } from '../../model/text/links';
import { findIn } from '../../model/text/search';
import { loadImage } from './images';
import type { Mentions } from './mentions';
import { anyExists, type ProjectFiles } from './project-files';

const MAX_RECALLED = 100;
const MAX_RECENT_CHATS = 5;

interface Parts {
  chats: Chats;
  history: History;
  mentions: Mentions;
  projectFiles: ProjectFiles;
}

/** Answers what the page asks. */
export async function answer(
  chat: Chat,
  query: Query,
  { chats, history, mentions, projectFiles }: Parts,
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
    case 'recentChats':
      return (await history.list())
        .filter((one) => one.id !== chat.id && one.title && projectOf(one) === projectOf(chat.status.identity))
        .slice(0, MAX_RECENT_CHATS)
        .map((one) => ({ id: one.id, title: titleOf(one), updatedAt: one.updatedAt }));
    case 'prompts': {
      const texts = [chat, ...chats.recent].flatMap(({ rewinds }) => rewinds.messages.map(({ text }) => text));
      return [...new Set(texts.filter(Boolean))].slice(0, MAX_RECALLED);
    }
  }
}
