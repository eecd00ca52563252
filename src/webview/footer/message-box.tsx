import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { triggerAt } from '../../model/message/trigger';
import { useChat } from '../chat-view';
import { paste } from '../input/file-transfer';
import { COMPOSER_ID, isPlainEnter } from '../input/keyboard';
import { CompletionList, COMPLETIONS_ID, optionId, useCompletions, type Completion } from './completions';
import { Recall } from './recall';

interface Props {
  placeholder: string;
  onEnter: () => void;
  onEscape: () => void;
}

/** The text field, with its completions and its memory of earlier messages. */
export function MessageBox({ placeholder, onEnter, onEscape }: Props): VNode {
  const chat = useChat();
  const field = useRef<HTMLTextAreaElement>(null);
  const recall = useMemo(() => new Recall(chat), [chat]);
  /** Where the user last typed. Completions open for typing, not for a draft that appears or a caret that moves. */
  const [typed, setTyped] = useState<{ text: string; caret: number } | undefined>(undefined);
  const [selection, setSelection] = useState(0);
  /** The key that came before the results did. */
  const [eager, setEager] = useState<string | undefined>(undefined);
  const text = chat.draft.value;
  const attachments = chat.status('draft', 'attachments');
  const trigger = typed?.text === text ? triggerAt({ text, attachments }, typed.caret) : undefined;
  const offered = useCompletions(trigger);
  const { items, outdated } = offered;
  const selected = Math.min(selection, items.length - 1);

  const choose = (completion: Completion | undefined): void => {
    setEager(undefined);
    if (!completion || !trigger || !typed) return;
    field.current?.setSelectionRange(trigger.start, typed.caret);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The only way to insert text that keeps the undo history.
    document.execCommand('insertText', false, completion.goesOn ? completion.text : `${completion.text} `);
    if (!completion.goesOn) setTyped(undefined);
    if (completion.mention) chat.act({ type: 'attachMention', mention: completion.mention, text: completion.text });
  };
  useLayoutEffect(() => {
    if (!eager || outdated) return;
    choose(items[selected]);
    if (items.length === 0 && eager === 'Enter') onEnter();
  });

  const onCompletionKey = (event: KeyboardEvent): boolean => {
    const isOpen = items.length > 0;
    const accepts = isPlainEnter(event) || (event.key === 'Tab' && !event.shiftKey);
    if (event.key === 'Escape') setTyped(undefined);
    else if (accepts && outdated) setEager(event.key);
    else if (accepts && isOpen) choose(items[selected]);
    else if (event.key === 'ArrowDown' && isOpen) setSelection((selected + 1) % items.length);
    else if (event.key === 'ArrowUp' && isOpen) setSelection((selected + items.length - 1) % items.length);
    else return false;
    return true;
  };
  const onRecallKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const caret = field.current?.selectionStart ?? 0;
    const older = key === 'ArrowUp' && recall.isAvailable && !text.slice(0, caret).includes('\n');
    const newer = key === 'ArrowDown' && recall.isShowing && !text.slice(caret).includes('\n');
    if (shiftKey || !(older || newer)) return false;
    void recall.step(older ? 'older' : 'newer');
    return true;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.defaultPrevented) return;
    if ((trigger && onCompletionKey(event)) || onRecallKey(event)) {
      event.preventDefault();
    } else if (isPlainEnter(event)) {
      event.preventDefault();
      onEnter();
    } else if (event.key === 'Escape' && !event.repeat) {
      onEscape();
    }
  };
  const onInput = ({ value, selectionStart }: HTMLTextAreaElement): void => {
    chat.setDraft(value);
    setTyped({ text: value, caret: selectionStart });
    setSelection(0);
    setEager(undefined);
  };
  const closeIfMoved = (): void => {
    if (typed && field.current?.selectionEnd !== typed.caret) setTyped(undefined);
  };

  return (
    <>
      <CompletionList offered={offered} selected={selected} onChoose={choose} />
      <textarea
        dir="auto"
        ref={field}
        id={COMPOSER_ID}
        aria-label={t('Message')}
        aria-autocomplete="list"
        aria-controls={items.length > 0 ? COMPLETIONS_ID : undefined}
        aria-activedescendant={items.length > 0 ? optionId(selected) : undefined}
        placeholder={placeholder}
        rows={1}
        value={text}
        onInput={(event) => onInput(event.currentTarget)}
        onKeyDown={onKeyDown}
        onKeyUp={closeIfMoved}
        onClick={closeIfMoved}
        onBlur={() => setTyped(undefined)}
        onPaste={(event) => paste(chat, event)}
      />
    </>
  );
}
