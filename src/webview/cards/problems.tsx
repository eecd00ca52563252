import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lastName, oneLine } from '../../base/text';
import type { EndEntry } from '../../model/entries';
import { useChat } from '../chat-view';
import { Button, Icon, Link } from '../controls';
import { Toggle } from '../toggle';

const OPEN_UP_TO = 5;

/** What the editor's checkers say of a turn. It claims nothing of a file that none has answered for. */
export function TurnProblems({
  id,
  problems,
}: {
  id: string;
  problems: NonNullable<EndEntry['problems']>;
}): VNode | null {
  const chat = useChat();
  const { fresh, count, doubtful, checked, unchecked } = problems;
  if (chat.status('problems', 'checking').includes(id)) return <div class="facts">{t('Checking for problems…')}</div>;
  const choice = chat.openChoice(id);
  const open = choice.value ?? count <= OPEN_UP_TO;
  const names = oneLine(unchecked.map(lastName).join(', '), 80);
  const remarks = [
    count === 0 &&
      doubtful === 0 &&
      checked > 0 &&
      (unchecked.length === 0
        ? t('No new problems')
        : t('Checked {0} of {1} files', checked, checked + unchecked.length)),
    doubtful > 0 && t('Problems that may be older: {0}', doubtful),
    unchecked.length > 0 && (checked === 0 ? t('Problems not checked') : t('{0} not checked', names)),
  ].filter(Boolean);
  return (
    <div class="problems">
      {count > 0 && (
        <div class="summary">
          <Toggle open={open} onToggle={(wanted) => (choice.value = wanted)}>
            <Icon name={fresh.some(({ level }) => level === 'error') ? 'error' : 'warning'} />
            <span class="title">{count === 1 ? t('1 new problem') : t('{0} new problems', count)}</span>
          </Toggle>
          <Button
            label={t('Fix')}
            inert={chat.isSetAside(id)}
            onClick={() => chat.conclude({ type: 'fixProblems', id })}
          />
        </div>
      )}
      {count > 0 && open && (
        <ul>
          {fresh.map(({ path, line, message }) => (
            <li title={message}>
              <Link
                title={path}
                onOpen={() => chat.act({ type: 'openFile', path, line })}
              >{`${lastName(path)}:${line}`}</Link>{' '}
              {oneLine(message, 200)}
            </li>
          ))}
          {count > fresh.length && <li>{t('and {0} more', count - fresh.length)}</li>}
        </ul>
      )}
      {remarks.length > 0 && (
        <div
          class="facts"
          title={unchecked.length > 0 ? t('No language server or linter answered for {0}.', names) : undefined}
        >
          {remarks.join(' · ')}
        </div>
      )}
    </div>
  );
}
