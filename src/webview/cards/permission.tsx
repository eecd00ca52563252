import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealHidden, withoutFolder } from '../../base/text';
import type { PermissionDecision } from '../../model/status';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls';
import { focusComposer } from '../keyboard';
import { useArmed } from '../use-armed';
import { ToolDetails } from './tool-details';

export function PermissionCard({ decision }: { decision: PermissionDecision }): VNode {
  const chat = useChat();
  const armed = useArmed();
  const { id, subject, reason, options } = decision;
  const title = subject.mcp
    ? t('MCP tool {0}', subject.mcp)
    : withoutFolder(subject.title, chat.status('identity', 'folder')).replaceAll('`', '') || t('Use a tool');
  const answer = (optionId: string): void => {
    chat.act({ type: 'answerPermission', id, optionId });
    focusComposer();
  };
  return (
    <article class="panel asking permission" aria-label={t('Permission request')}>
      <header>
        <Icon name="shield" />
        <h2>{subject.command === undefined ? revealHidden(title) : t('Run this command?')}</h2>
      </header>
      <ToolDetails tool={subject} fullId={id} />
      {reason && <p class="reason">{revealHidden(reason.replace(/^```\w*\n|\n```\s*$/g, ''))}</p>}
      <div class="buttons">
        {options.map((option) => (
          <Button
            label={option.label}
            primary={option === options[0] && option.allows && !option.always}
            inert={!armed}
            onClick={() => answer(option.id)}
          />
        ))}
      </div>
      {options.map(({ label, note }) => note && <p class="facts">{t('{0}: {1}', label, note)}</p>)}
    </article>
  );
}
