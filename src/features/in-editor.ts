import { t } from '@vscode/l10n';
import type { Providers } from '../agent/providers';
import type { InEditor } from '../api/in-editor';
import type { Language } from '../api/language';
import { editInline } from '../chat/aside/inline-edit';
import { reviewChanges } from '../chat/aside/second-opinion';
import type { LineAuthors } from '../chat/authors/line-authors';
import type { Chats } from '../chat/chats';
import type { HiddenChats } from '../chat/hidden-chats';
import type { Git } from '../files/git';
import type { TextFiles } from '../files/text-files';
import { candidatesFor } from './candidates';
import { own, writable } from './own-chat';
import { prepareCommit } from './review/commit';

interface Parts {
  chats: Chats;
  hidden: HiddenChats;
  providers: Providers;
  authors: LineAuthors;
  git: Git;
  files: TextFiles;
  language: Language;
  /** The open folder, or the worktree, that a file is in. */
  folderOf: (file: string) => string | undefined;
}

export function inEditorOf(parts: Parts): InEditor {
  const { chats, providers, authors, language, folderOf } = parts;
  return {
    beginEdit(file) {
      const folder = folderOf(file);
      if (folder === undefined) throw new Error(t('This file is outside the open folders.'));
      const agentName = chats.active?.status.identity.agentName;
      const chat = chats.createInBackground({ folder, isAside: true, ...(agentName && { agentName }) });
      chat.changes.tracker.warmUp();
      void chat.connect();
      return chat;
    },
    edit: (chat, request) => editInline(writable(chat), request, language).finally(() => chats.closeIfSpent(own(chat))),
    authorOf: (file, line) => authors.of(file, line),
    reviewersFor: (chat) => candidatesFor(own(chat), providers),
    review: async (chat, request, stop) => reviewChanges(writable(chat), request, stop, parts),
    prepareCommit: async (chat, user) => prepareCommit(writable(chat), user, parts),
  };
}
