import type { ComponentChildren, VNode } from 'preact';
import { useChat } from '../chat-view';
import { Icon } from './controls';

interface ToggleProps {
  open: boolean;
  onToggle: (open: boolean) => void;
  children: ComponentChildren;
}

/** The line that opens and closes a card. */
export function Toggle({ open, onToggle, children }: ToggleProps): VNode {
  const chat = useChat();
  const toggle = (): void => {
    // Following would push what was just opened out from under the pointer.
    if (!open) chat.following.value = false;
    onToggle(!open);
  };
  return (
    <button class="headline" aria-expanded={open} onClick={toggle}>
      {children}
      <Icon name={open ? 'chevron-down' : 'chevron-right'} />
    </button>
  );
}
