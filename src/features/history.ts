import type { History as HistoryFeature } from '../api/history';
import { Chats } from '../chat/chats';
import type { History } from '../chat/history';
import { Pruner } from '../chat/pruner';
import { titleOf } from '../model/status/summary';
import { findableIn, patternFor } from '../model/text/search';

interface Parts {
  chats: Chats;
  history: History;
  pruner: Pruner;
  openFolders: () => string[];
}

export function historyOf({ chats, history, pruner, openFolders }: Parts): HistoryFeature {
  return {
    list: () => history.list(),
    snippet: (id, text) => history.snippet(id, text),
    agentSessions(mayStart) {
      const through = mayStart ? chats.activeOrNew() : chats.recent.find(({ link }) => link.running);
      return through && history.foreignSessions(through, openFolders());
    },
    async open(chosen, searched) {
      if (!('id' in chosen)) return { chat: history.adopt(chosen) };
      const chat = await chats.load(chosen.id);
      // One that was found by its title is wanted as a whole.
      const isByTitle = patternFor(searched).test(titleOf(chosen));
      return { chat, match: isByTitle ? undefined : findableIn(chat.timeline.state.range().entries, searched) };
    },
    rename: (id, title) => history.rename(id, title),
    async delete(id) {
      await history.delete(id);
      void pruner.run();
    },
    markdown: (id) => history.markdown(id),
  };
}
