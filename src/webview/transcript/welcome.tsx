import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lastName } from '../../base/text';
import { useChat } from '../chat-view';
import { Icon, Link } from '../controls/controls';

export function Welcome(): VNode {
  const chat = useChat();
  const folder = chat.status('identity', 'folder');
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h1>{t('Work with {0}', chat.status('identity', 'agentName'))}</h1>
      {folder && !chat.status('conversation', 'blocker') && (
        <>
          <p title={folder}>
            {t(
              'Describe a task below. The agent edits the files in {0}, and you keep or undo each change.',
              lastName(folder),
            )}
          </p>
          <p>{t('Type @ to add context, or / for a command.')}</p>
        </>
      )}
      <p>
        <Link onOpen={() => chat.act({ type: 'openWalkthrough' })}>{t('Get Started')}</Link>
      </p>
    </div>
  );
}
