import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { EditorContext } from '../../api/ports';
import { existsSync, statSync } from '../../base/fs';
import type { Chat } from '../../chat/chat';
import type { History } from '../../chat/history';
import { isInside } from '../../files/paths';
import { namedSources } from '../../model/labels/labels';
import { linkAttachment, textAttachment } from '../../model/message/attached';
import { MAX_ATTACHMENTS } from '../../model/message/limits';
import { CHAT_PREFIX, mentionsIn, SYMBOL_PREFIX } from '../../model/message/trigger';
import type { Mention } from '../../model/page/actions';
import type { Replies } from '../../model/page/messages';
import type { Composed } from '../../model/status/status';
import { titleOf } from '../../model/status/summary';
import type { Attachment } from '../../model/transcript/entries';
import type { ProjectFiles } from './project-files';

const MAX_RESULTS = 30;
const TAKEN_WHEN_SENT = ['problems', 'changes', 'branch'] as const;
const TERMINAL = '@terminal';

type Typed = ReturnType<typeof mentionsIn>[number];

/** What `@` completes to, and what it then attaches. */
export class Mentions {
  constructor(
    private readonly files: ProjectFiles,
    private readonly history: History,
    private readonly context: EditorContext,
    private readonly hasFolder: (folder: string) => boolean,
  ) {}

  async complete(chat: Chat, text: string): Promise<Replies['mentions']> {
    const { folder } = chat.status.identity;
    if (folder === null || !this.hasFolder(folder)) return { mentions: [], partial: false };
    if (text.startsWith(SYMBOL_PREFIX))
      return {
        mentions: (await this.context.symbols(folder, text.slice(SYMBOL_PREFIX.length))).slice(0, MAX_RESULTS),
        partial: false,
      };
    if (text.startsWith(CHAT_PREFIX))
      return { mentions: await this.chats(chat, text.slice(CHAT_PREFIX.length)), partial: false };
    const { paths, partial } = await this.files.search(folder, text, MAX_RESULTS);
    const named = namedSources().filter(({ kind, label }) =>
      [kind, label].some((name) => name.toLowerCase().startsWith(text.toLowerCase())),
    );
    const mentions = [
      ...named.map(({ kind }) => ({ kind, path: kind })),
      ...paths.map((path): Mention => ({ kind: path.endsWith('/') ? 'folder' : 'file', path })),
    ];
    return { mentions, partial };
  }

  async resolve(chat: Chat, { kind, path, name = '', line = 1 }: Mention): Promise<Attachment> {
    const folder = chat.trustedFolder;
    if (folder === undefined) throw new Error(t('The agent needs a folder to work in.'));
    if (kind === 'terminal') return this.context.lastCommand();
    if (kind === 'symbol') return this.context.symbolAttachment(resolve(folder, path), name, line);
    if (kind === 'chat') return textAttachment(t('Chat: {0}', name), await this.history.inBrief(path));
    return takenWhenSent(kind) ?? linkAttachment(kind === 'folder' ? kind : 'file', resolve(folder, path));
  }

  /** Sends the draft, with all whose mentions were typed out, pasted or recalled. */
  send(chat: Chat, text: string, offered: Attachment[]): void {
    const loose = looseIn({ text, attachments: chat.status.draft.attachments });
    // It can fail, which keeps the message in the draft.
    if (loose.some(isTerminal)) void chat.draft.attach(() => this.lastCommand());
    chat.sendDraft(text, ...knownAtOnce(chat, loose), ...offered);
  }

  /** What a message's mentions without a chip stand for. Fails with the reason, if one cannot be had. */
  async implied(chat: Chat, message: Composed): Promise<Attachment[]> {
    const loose = looseIn(message);
    return [...knownAtOnce(chat, loose), ...(loose.some(isTerminal) ? [await this.lastCommand()] : [])];
  }

  private async lastCommand(): Promise<Attachment> {
    return { ...(await this.context.lastCommand()), mention: TERMINAL };
  }

  private async chats(own: Chat, text: string): Promise<Mention[]> {
    return (await this.history.list())
      .filter((stored) => stored.id !== own.id && stored.title?.toLowerCase().includes(text.toLowerCase()))
      .slice(0, MAX_RESULTS)
      .map((stored) => ({ kind: 'chat', path: stored.id, name: titleOf(stored) }));
  }
}

function looseIn({ text, attachments }: Composed): Typed[] {
  return mentionsIn(text)
    .filter(({ mention }) => !attachments.some((chip) => chip.mention === mention))
    .slice(0, MAX_ATTACHMENTS);
}

function isTerminal({ mention }: Typed): boolean {
  return mention === TERMINAL;
}

function knownAtOnce({ trustedFolder: folder }: Chat, loose: Typed[]): Attachment[] {
  if (folder === undefined) return [];
  return loose
    .filter((typed) => !isTerminal(typed))
    .flatMap(({ name, mention }) => {
      const attachment = (mention === `@${name}` ? takenWhenSent(name) : undefined) ?? fileNamed(folder, name);
      return attachment ? { ...attachment, mention } : [];
    });
}

function takenWhenSent(name: string): Attachment | undefined {
  const source = TAKEN_WHEN_SENT.find((known) => known === name);
  const label = namedSources().find(({ kind }) => kind === source)?.label;
  return label === undefined ? undefined : { ...textAttachment(label, ''), source };
}

function fileNamed(folder: string, name: string): Attachment | undefined {
  const path = resolve(folder, name);
  if (path === folder || !isInside(folder, path) || !existsSync(path)) return undefined;
  return linkAttachment(statSync(path).isDirectory() ? 'folder' : 'file', path);
}
