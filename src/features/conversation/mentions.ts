import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { EditorContext } from '../../api/ports';
import { existsSync, statSync } from '../../base/fs';
import type { Mask } from '../../base/mask';
import type { Chat } from '../../chat/chat';
import type { History } from '../../chat/history';
import { isInside, nameIn } from '../../files/paths';
import type { TextFiles } from '../../files/text-files';
import { namedSources } from '../../model/labels/labels';
import { linkAttachment, textAttachment } from '../../model/message/attached';
import { MAX_ATTACHMENTS } from '../../model/message/limits';
import { mentionRanges, touchedMentions } from '../../model/message/mentions';
import { CHAT_PREFIX, SYMBOL_PREFIX } from '../../model/message/trigger';
import type { Mention } from '../../model/page/actions';
import type { Replies } from '../../model/page/messages';
import { titleOf } from '../../model/status/summary';
import { pauseText } from '../../model/text/pause';
import type { Attachment } from '../../model/transcript/entries';
import type { Instructions } from '../instructions';
import type { ProjectFiles } from './project-files';

const MAX_RESULTS = 30;
const TAKEN_WHEN_SENT = ['problems', 'changes', 'branch'] as const;
const LINES = /^(.+?)(?::|#L)(\d+)(?:-L?(\d+)|:\d+)?$/;

/** What `@` completes to, and what it then attaches. */
export class Mentions {
  constructor(
    private readonly files: ProjectFiles,
    private readonly instructions: Instructions,
    private readonly history: History,
    private readonly context: EditorContext,
    private readonly hasFolder: (folder: string) => boolean,
    private readonly texts: TextFiles,
    private readonly mask: Mask,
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
    if (kind === 'debug') return this.pause(folder);
    if (kind === 'symbol') return this.context.symbolAttachment(resolve(folder, path), name, line);
    if (kind === 'chat') return textAttachment(t('Chat: {0}', name), await this.history.recapOf(path));
    return takenWhenSent(kind) ?? linkAttachment(kind === 'folder' ? kind : 'file', resolve(folder, path));
  }

  /** Takes the text that the user has typed, pasted or recalled, and gives a chip to each mention that this has made. */
  write(chat: Chat, text: string, others: Chat[]): void {
    const { draft, status } = chat;
    const { folder } = status.identity;
    const touched = touchedMentions(status.draft.text, text).slice(0, MAX_ATTACHMENTS);
    draft.write(text);
    if (folder === null || touched.length === 0 || !this.hasFolder(folder)) return;
    for (const { start, readings } of touched) {
      const known = mentionRanges(chat.status.draft).find((range) => range.start === start)?.mention ?? '';
      for (const mention of readings.filter(({ length }) => length > known.length)) {
        const meaning = mention.startsWith('/')
          ? this.skillNamed(mention.slice(1), folder, chat)
          : this.meaningOf(mention, folder, [chat, ...others]);
        if (!meaning) continue;
        if (typeof meaning === 'function') void draft.attachMentioned(mention, meaning);
        else draft.adopt({ ...meaning, mention });
        break;
      }
    }
  }

  /** A function stands for what takes time to get, and can fail. */
  private meaningOf(
    mention: string,
    folder: string,
    chats: Chat[],
  ): Attachment | (() => Promise<Attachment>) | undefined {
    const isQuoted = mention.startsWith('@"');
    const name = isQuoted ? mention.slice(2, -1) : mention.slice(1);
    if (!isQuoted && name === 'terminal') return () => this.context.lastCommand();
    if (!isQuoted && name === 'debug') return () => this.pause(folder);
    if (!isQuoted && (name.startsWith(SYMBOL_PREFIX) || name.startsWith(CHAT_PREFIX)))
      return sentBefore(mention, folder, chats);
    const whole = (isQuoted ? undefined : takenWhenSent(name)) ?? fileNamed(folder, name);
    const [, file = '', first = '', last = first] = LINES.exec(name) ?? [];
    const part = !whole && file ? fileNamed(folder, file) : undefined;
    return part?.kind === 'file' ? () => this.lines(part.path, Number(first), Number(last)) : whole;
  }

  /** Cursor lists a skill among its commands, but does not read it when it is called. */
  private skillNamed(name: string, folder: string, { status }: Chat): (() => Promise<Attachment>) | undefined {
    const isListed = status.connection.commands.some((command) => command.name === name);
    const path = isListed ? this.instructions.skillFile(folder, name) : undefined;
    if (path === undefined) return undefined;
    return async () => {
      const { saved, unsaved = saved } = await this.texts.read(path);
      return { ...textAttachment(`${name}/${basename(path)}`, unsaved), path };
    };
  }

  private async pause(folder: string): Promise<Attachment> {
    const nameOf = (path: string): string => (isInside(folder, path) ? nameIn(folder, path) : path);
    return textAttachment(t('Debugger'), pauseText(await this.context.pause(), nameOf, this.mask));
  }

  private async lines(path: string, from: number, to: number): Promise<Attachment> {
    const { saved, unsaved = saved } = await this.texts.read(path);
    const all = unsaved.replace(/\r?\n$/, '').split(/\r?\n/);
    const [first, last] = [Math.max(1, Math.min(from, to)), Math.min(all.length, Math.max(from, to))];
    if (first > last) throw new Error(t('{0} has no line {1}.', basename(path), first));
    const label = `${basename(path)}:${first === last ? first : `${first}-${last}`}`;
    return { ...textAttachment(label, all.slice(first - 1, last).join('\n')), path, line: first };
  }

  private async chats(own: Chat, text: string): Promise<Mention[]> {
    const words = text.toLowerCase().split(/\s+/);
    return (await this.history.list())
      .filter(({ id, title }) => id !== own.id && words.every((word) => title?.toLowerCase().includes(word)))
      .slice(0, MAX_RESULTS)
      .map((stored) => ({ kind: 'chat', path: stored.id, name: titleOf(stored) }));
  }
}

/** Only the list can tell which symbol or chat a word means, so a recalled message gets what it had before. */
function sentBefore(mention: string, folder: string, chats: Chat[]): Attachment | undefined {
  const chip = chats
    .flatMap(({ rewinds }) => rewinds.messages)
    .flatMap(({ attachments }) => attachments)
    .find((one) => one.mention === mention && isInside(folder, one.path ?? folder));
  return chip && { ...chip, id: randomUUID() };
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
