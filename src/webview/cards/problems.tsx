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

/** Those that may be older are listed only if there are no others. */
export function NewProblems({ id, problems }: Props): VNode | null {
  const chat = useChat();
  const isSure = problems.count > 0;
  const [listed, count] = isSure ? [problems.fresh, problems.count] : [problems.unsure ?? [], problems.doubtful];
  const title = !isSure
    ? count === 1
      ? t('1 problem that may be new')
      : t('{0} problems that may be new', count)
    : count === 1
      ? t('1 new problem')
      : t('{0} new problems', count);
  if (listed.length === 0 || chat.status('problems', 'checking').includes(id)) return null;
  const choice = chat.openChoice(id);
  const open = choice.value ?? count <= OPEN_UP_TO;
  return (
    <div class="problems">
      <div class="summary">
        <Toggle open={open} onToggle={(wanted) => (choice.value = wanted)}>
          <Icon name={listed.some(({ level }) => level === 'error') ? 'error' : 'warning'} />
          <span class="title">{title}</span>
        </Toggle>
        <Button
          label={t('Fix')}
          inert={chat.isSetAside(id) || chat.isReadOnly}
          onClick={() => chat.conclude({ type: 'fixProblems', id })}
        />
      </div>
      {open && (
        <ul>
          {listed.map(({ path, line, message }) => (
            <li title={message}>
              <Link
                title={path}
                onOpen={() => chat.act({ type: 'openFile', path, line })}
              >{`${lastName(path)}:${line}`}</Link>{' '}
              {oneLine(message, 200)}
            </li>
          ))}
          {count > listed.length && <li>{t('and {0} more', count - listed.length)}</li>}
        </ul>
      )}
    </div>
  );
}

/** How far the editor's checkers got with a turn. It claims nothing of a file that none has answered for. */
export function CheckRemarks({ id, problems }: Props): VNode | null {
  const { count, doubtful, unsure, checked, checkedFiles = [], unchecked } = problems;
  if (useChat().status('problems', 'checking').includes(id))
    return <span class="remarks">{t('Checking for problems…')}</span>;
  const namesOf = (paths: string[]): string => oneLine(paths.map(lastName).join(', '), 80);
  const isClean = count === 0 && doubtful === 0 && checked > 0;
  const remarks = [
    isClean && unchecked.length > 0 && t('Checked {0} of {1} files', checked, checked + unchecked.length),
    isClean &&
      unchecked.length === 0 &&
      (checked === 1 ? t('No new problems in 1 file') : t('No new problems in {0} files', checked)),
    doubtful > 0 &&
      (count > 0 || !unsure) &&
      (doubtful === 1 ? t('1 problem that may be older') : t('{0} problems that may be older', doubtful)),
    unchecked.length > 0 && (checked === 0 ? t('Problems not checked') : t('{0} not checked', namesOf(unchecked))),
  ].filter(Boolean);
  const hints = [
    checkedFiles.length > 0 &&
      t('Checked: {0}', [...checkedFiles, ...(checked > checkedFiles.length ? ['…'] : [])].join(', ')),
    unchecked.length > 0 &&
      t('No language server or linter answered for {0}, or it has unsaved changes.', namesOf(unchecked)),
  ];
  if (remarks.length === 0) return null;
  return (
    <span class="remarks" title={hints.filter(Boolean).join('\n')}>
      {remarks.join(' · ')}
    </span>
  );
}
