import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

export function Icon({ name, spin }: { name: string; spin?: boolean }): VNode {
  return <i class={`codicon codicon-${name}${spin ? ' codicon-modifier-spin' : ''}`} aria-hidden="true" />;
}

interface ButtonProps {
  label: string;
  onClick: () => void;
  /** The button keeps its place in the tab order, and does nothing. */
  inert?: boolean;
}

/** The second half of a double click would send again, or land on what took the button's place, such as Stop. */
export function once(onClick: () => void): (event: MouseEvent) => void {
  return ({ detail }) => detail < 2 && onClick();
}

export function Button({
  label,
  onClick,
  inert,
  primary,
  hint,
}: ButtonProps & { primary?: boolean; hint?: string }): VNode {
  return (
    <button
      class={primary ? 'button primary' : 'button'}
      title={hint}
      aria-disabled={inert}
      onClick={inert ? undefined : once(onClick)}
    >
      {label}
    </button>
  );
}

export function IconButton({
  label,
  onClick,
  inert,
  icon,
  hint,
  repeats,
  tabIndex,
}: ButtonProps & { icon: string; hint?: string; repeats?: boolean; tabIndex?: number }): VNode {
  return (
    <button
      class="icon-button"
      tabIndex={tabIndex}
      title={hint ? `${label}\n${hint}` : label}
      aria-label={label}
      aria-disabled={inert}
      onClick={inert ? undefined : repeats ? onClick : once(onClick)}
    >
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ label, onClick }: ButtonProps): VNode {
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    onClick();
    setCopied(true);
    setTimeout(setCopied, 1500, false);
  };
  return <IconButton icon={copied ? 'check' : 'copy'} label={label} onClick={copy} />;
}

interface LinkProps {
  onOpen: () => void;
  title?: string;
  children?: ComponentChildren;
}

/** Has no `href`, which VS Code would follow by itself. */
export function Link({ onOpen, title, children }: LinkProps): VNode {
  return (
    <a
      role="link"
      tabIndex={0}
      title={title}
      onClick={once(onOpen)}
      onKeyDown={(event) => event.key === 'Enter' && !event.repeat && onOpen()}
    >
      {children}
    </a>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <>
      <span class="count-added">+{added}</span> <span class="count-removed">−{removed}</span>{' '}
    </>
  );
}
