import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { NoticeEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls/controls';

export function NoticeCard({ notice: { id, level, text, detail, remedy, isCutOff } }: { notice: NoticeEntry }): VNode {
  const chat = useChat();
  const canRetry = chat.status('conversation', 'retryId') === id && !chat.isReadOnly;
  const isUnused = chat.status('identity', 'title') === null;
  const remedies = {
    signIn: t('Sign In'),
    openSettings: t('Open Settings'),
    showLogs: t('Show Logs'),
    mcpServers: t('MCP Servers'),
    runSetUp: t('Run Set-up'),
    startFromHead: t('Start from the Last Commit Instead'),
  };
  const standsAlone = remedy === 'mcpServers' || remedy === 'runSetUp' || (remedy === 'startFromHead' && isUnused);
  return (
    <div class={`notice ${level}`} role={canRetry ? 'alert' : undefined}>
      <Icon name={level} />
      <div>
        <p>{text}</p>
        {detail && <pre tabIndex={0}>{detail}</pre>}
        {(canRetry || (standsAlone && !chat.isReadOnly)) && (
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
