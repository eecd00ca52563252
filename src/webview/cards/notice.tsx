import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { NoticeEntry } from '../../model/entries';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls';

export function NoticeCard({ notice: { id, level, text, detail, remedy, isCutOff } }: { notice: NoticeEntry }): VNode {
  const chat = useChat();
  const canRetry = chat.status('conversation', 'retryId') === id && !chat.status('storage', 'elsewhere');
  const remedies = {
    signIn: t('Sign In'),
    openSettings: t('Open Settings'),
    showLogs: t('Show Logs'),
    mcpServers: t('MCP Servers'),
  };
  return (
    <div class={`notice ${level}`} role={canRetry ? 'alert' : undefined}>
      <Icon name={level} />
      <div>
        <p>{text}</p>
        {detail && <pre tabIndex={0}>{detail}</pre>}
        {(canRetry || remedy === 'mcpServers') && (
          <div class="buttons">
            {canRetry && isCutOff && (
              <Button primary label={t('Continue')} onClick={() => chat.act({ type: 'continueTurn' })} />
            )}
            {canRetry && <Button primary={!isCutOff} label={t('Retry')} onClick={() => chat.act({ type: 'retry' })} />}
            {remedy && <Button label={remedies[remedy]} onClick={() => chat.act({ type: remedy })} />}
          </div>
        )}
      </div>
    </div>
  );
}
