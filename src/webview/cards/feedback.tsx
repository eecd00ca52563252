import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useChat } from '../chat-view';
import { Button } from '../controls/controls';
import { useCardField } from '../controls/use-card-field';
import { focusComposer, isPlainEnter } from '../input/keyboard';

interface Props {
  /** That of the card's entry. */
  id: string;
  label: string;
  placeholder: string;
  isRequired?: boolean;
  onReject: (text: string) => void;
}

/** The words that go with a rejection. */
export function Feedback({ id, label, placeholder, isRequired, onReject }: Props): VNode {
  const chat = useChat();
  const text = (): string => chat.unsent(id).feedback ?? '';
  const isMissing = (): boolean => isRequired === true && !text().trim();
  const field = useCardField();
  const close = (): void => {
    chat.enter(id, { rejecting: false });
    focusComposer();
  };
  const reject = (): void => {
    if (!isMissing()) onReject(text());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') close();
    if (!isPlainEnter(event)) return;
    event.preventDefault();
    reject();
  };
  return (
    <>
      <textarea
        ref={field}
        class="field"
        dir="auto"
        aria-label={label}
        placeholder={placeholder}
        value={text()}
        onInput={(event) => chat.enter(id, { feedback: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class="buttons">
        <Button primary label={t('Reject')} inert={isMissing()} onClick={reject} />
        <Button label={t('Cancel')} onClick={close} />
      </div>
    </>
  );
}
