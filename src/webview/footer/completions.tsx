import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { namedSources } from '../../model/labels/labels';
import { CHAT_PREFIX, SYMBOL_PREFIX, type Trigger } from '../../model/message/trigger';
import type { Mention } from '../../model/page/actions';
import type { Replies } from '../../model/page/messages';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';

export const COMPLETIONS_ID = 'completions';
const ASK_AGAIN_MS = 100;
const MAX_WORD_LENGTH = 40;

export interface Completion {
  icon: string;
  label: string;
  detail: string;
  /** Replaces the trigger. */
  text: string;
  mention?: Mention;
  /** The text is the start of a mention, and the list stays open. */
  goesOn?: boolean;
}

export interface Offered {
  items: Completion[];
  /** What to say if there are none. */
  note: string;
  /** The items are those of an earlier keystroke. */
  outdated: boolean;
}

export function useCompletions(trigger: Trigger | undefined): Offered {
  const chat = useChat();
  const wanted = trigger?.sign === '@' ? trigger.text : undefined;
  const [reply, setReply] = useState<(Replies['mentions'] & { text: string }) | undefined>(undefined);
  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let current = true;
    const ask = async (text: string): Promise<void> => {
      const answer = await chat.ask({ type: 'mentions', text });
      if (!current) return;
      setReply({ ...answer, text });
      if (answer.partial) timer = setTimeout(() => void ask(text), ASK_AGAIN_MS);
    };
    if (wanted === undefined) setReply(undefined);
    else void ask(wanted);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [chat, wanted]);

  if (trigger?.sign === '/') {
    const typed = trigger.text.toLowerCase();
    const commands = chat.status('connection', 'commands');
    const items = commands
      .filter(({ name }) => name.toLowerCase().includes(typed))
      .sort((a, b) => a.name.toLowerCase().indexOf(typed) - b.name.toLowerCase().indexOf(typed))
      .map(({ name, description }) => ({
        icon: 'symbol-event',
        label: `/${name}`,
        detail: description,
        text: `/${name}`,
      }));
    return { items, note: commands.length > 0 ? '' : t('The agent has not listed any commands yet'), outdated: false };
  }
  if (!trigger) return { items: [], note: '', outdated: false };
  const items = reply?.mentions.map(fromMention) ?? [];
  const outdated = !reply || reply.text !== wanted || (reply.partial && items.length === 0);
  return { items, note: !reply ? '' : reply.partial ? t('Listing the files…') : noMatch(trigger.text), outdated };
}

function noMatch(text: string): string {
  if (text.startsWith(SYMBOL_PREFIX))
    return t('No matching symbols. A language is searched once a file of it is open.');
  return text.startsWith(CHAT_PREFIX) ? t('No matching chats') : t('No matching files');
}

function fromMention(mention: Mention): Completion {
  const { kind, path, name = '', line } = mention;
  const source = namedSources().find((named) => named.kind === kind);
  // A file that is named like a source is told from it by the quotes.
  const needsQuotes = /\s|^#|^chat:/.test(path) || (!source && namedSources().some((named) => named.kind === path));
  const text = needsQuotes ? `@"${path}"` : `@${path}`;
  const word = name.replace(/[\s@"]+/g, '-').slice(0, MAX_WORD_LENGTH);
  if (source)
    return kind === 'symbols' || kind === 'chats'
      ? { ...source, text: source.detail, goesOn: true }
      : { ...source, text };
  if (kind === 'symbol')
    return {
      icon: 'symbol-method',
      label: name,
      detail: `${path}:${line ?? 1}`,
      text: `@${SYMBOL_PREFIX}${word}`,
      mention,
    };
  if (kind === 'chat') return { icon: 'comment', label: name, detail: '', text: `@${CHAT_PREFIX}${word}`, mention };
  const names = path.split('/').filter(Boolean);
  return { icon: kind, label: names.pop() ?? path, detail: names.join('/'), text, mention };
}

export function optionId(index: number): string {
  return `${COMPLETIONS_ID}-${index}`;
}

interface ListProps {
  offered: Offered;
  selected: number;
  onChoose: (completion: Completion) => void;
}

/** The focus stays in the composer, which names the selected option. */
export function CompletionList({ offered: { items, note }, selected, onChoose }: ListProps): VNode | null {
  useEffect(() => {
    document.getElementById(optionId(selected))?.scrollIntoView({ block: 'nearest' });
  }, [selected]);
  if (items.length === 0) {
    return note ? (
      <div class="completions facts" role="status">
        <p>{note}</p>
      </div>
    ) : null;
  }
  return (
    <ul
      id={COMPLETIONS_ID}
      class="completions"
      role="listbox"
      aria-label={t('Suggestions')}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, index) => (
        <li
          key={`${index} ${item.text}`}
          id={optionId(index)}
          role="option"
          aria-selected={index === selected}
          title={item.detail}
          onClick={() => onChoose(item)}
        >
          <Icon name={item.icon} />
          <span class="title">{item.label}</span> <span class="title facts">{item.detail}</span>
        </li>
      ))}
    </ul>
  );
}
