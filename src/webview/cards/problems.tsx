import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lastName, oneLine } from '../../base/text';
import type { EndEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Button, Icon, Link } from '../controls/controls';
import { Toggle } from '../controls/toggle';

const OPEN_UP_TO = 5;

interface Props {
  id: string;
  problems: NonNullable<EndEntry['problems']>;
}

export function NewProblems({ id, problems: { fresh, count } }: Props): VNode | null {
  const chat = useChat();
  if (count === 0 || chat.status('problems', 'checking').includes(id)) return null;
  const choice = chat.openChoice(id);
  const open = choice.value ?? count <= OPEN_UP_TO;
  return (
    <div class="problems">
      <div class="summary">
        <Toggle open={open} onToggle={(wanted) => (choice.value = wanted)}>
          <Icon name={fresh.some(({ level }) => level === 'error') ? 'error' : 'warning'} />
          <span class="title">{count === 1 ? t('1 new problem') : t('{0} new problems', count)}</span>
        </Toggle>
        <Button
          label={t('Fix')}
          inert={chat.isSetAside(id) || chat.isReadOnly}
          onClick={() => chat.conclude({ type: 'fixProblems', id })}
        />
      </div>
      {open && (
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
    </div>
  );
}

/** How far the editor's checkers got with a turn. It claims nothing of a file that none has answered for. */
export function CheckRemarks({ id, problems: { count, doubtful, checked, unchecked } }: Props): VNode | null {
  if (useChat().status('problems', 'checking').includes(id))
    return <span class="remarks">{t('Checking for problems…')}</span>;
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
  if (remarks.length === 0) return null;
  return (
    <span
      class="remarks"
      title={unchecked.length > 0 ? t('No language server or linter answered for {0}.', names) : undefined}
    >
      {remarks.join(' · ')}
    </span>
  );
}
