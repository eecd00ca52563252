import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { compactCommand } from '../../model/status/summary';
import { useChat } from '../chat-view';
import { Icon, Link } from '../controls/controls';

const NEARLY_FULL = 0.85;

/** The ways on, once the agent says that its context is nearly full. */
export function FullContext(): VNode | null {
  const chat = useChat();
  const { used = 0, size = 0 } = chat.status('connection', 'usage') ?? {};
  if (size <= 0 || used / size < NEARLY_FULL || chat.isBusy) return null;
  return (
    <div class="notice warning banner" role="status">
      <Icon name="warning" />
      <p>
        {t('The context is nearly full.')}{' '}
        <Link onOpen={() => chat.act({ type: 'continueInNewChat' })}>{t('Continue in New Chat')}</Link>
        {compactCommand(chat.status('connection', 'commands')) && (
          <>
            {' · '}
            <Link
              title={t('Asks the agent to summarize this chat, to make room.')}
              onOpen={() => chat.act({ type: 'compact' })}
            >
              {t('Compact')}
            </Link>
          </>
        )}
      </p>
    </div>
  );
}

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
