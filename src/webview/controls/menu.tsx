import type { VNode } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { moveFocus } from './arrow-keys';
import { Icon } from './controls';

const MARGIN_PIXELS = 4;

export interface MenuItem {
  label: string;
  onChoose: () => void;
}

/** The browser puts a popover above all else, and closes it on Escape or a click elsewhere. */
export function Menu({ label, items }: { label: string; items: MenuItem[] }): VNode {
  const id = useId();
  const [button, list] = [useRef<HTMLButtonElement>(null), useRef<HTMLUListElement>(null)];
  const open = (): void => {
    const [from, menu] = [button.current?.getBoundingClientRect(), list.current];
    if (!from || !menu) return;
    menu.showPopover();
    const { width, height } = menu.getBoundingClientRect();
    const within = (wanted: number, most: number): string =>
      `${Math.max(MARGIN_PIXELS, Math.min(wanted, most - MARGIN_PIXELS))}px`;
    Object.assign(menu.style, {
      left: within(from.left, innerWidth - width),
      top: within(from.bottom + MARGIN_PIXELS, innerHeight - height),
    });
    menu.querySelector('button')?.focus();
  };
  const close = (): void => list.current?.hidePopover();
  return (
    <>
      <button
        ref={button}
        class="button menu-button"
        title={label}
        aria-label={label}
        aria-haspopup="menu"
        popoverTarget={id}
        onClick={(event) => {
          if (list.current?.matches(':popover-open')) return;
          event.preventDefault();
          open();
        }}
      >
        <Icon name="chevron-down" />
      </button>
      <ul
        ref={list}
        id={id}
        class="menu"
        role="menu"
        aria-label={label}
        popover="auto"
        onKeyDown={(event) => (event.key === 'Tab' ? close() : moveFocus(event, 'button'))}
      >
        {items.map((item) => (
          <li role="none">
            <button
              role="menuitem"
              tabIndex={-1}
              onClick={({ detail }) => {
                // The second half of a double click on the button, under which the menu can have opened.
                if (detail > 1) return;
                close();
                item.onChoose();
              }}
            >
              {item.label}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
