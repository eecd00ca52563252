import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useChat } from '../chat-view';

/** How full the context is, and the cost so far, for agents that say. */
export function UsageMeter(): VNode | null {
  const usage = useChat().status('connection', 'usage');
  if (!usage) return null;
  const { used, size, cost } = usage;
  const format = (value: number, options?: Intl.NumberFormatOptions): string =>
    value.toLocaleString(document.documentElement.lang, options);
  const share = size > 0 && format(used / size, { style: 'percent' });
  const price =
    cost &&
    (/^[A-Z]{3}$/i.test(cost.currency)
      ? format(cost.amount, { style: 'currency', currency: cost.currency })
      : `${format(cost.amount)} ${cost.currency}`);
  const description = [
    share && t('{0} of {1} tokens of context used', format(used), format(size)),
    price && t('Cost: {0}', price),
  ]
    .filter(Boolean)
    .join('\n');
  return (
    <span class="usage facts" role="img" title={description} aria-label={description}>
      {[share, price].filter(Boolean).join(' · ')}
    </span>
  );
}
