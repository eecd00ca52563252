import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lostFileLabel, lostIgnoredLabel, lostWorkLabel } from '../../model/labels/labels';
import type { LossesEntry, LostFiles } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Button, Icon, IconButton } from '../controls/controls';
import { Toggle } from '../controls/toggle';

const OPEN_UP_TO = 8;

export function LossesCard({ losses: { id, work, ignored } }: { losses: LossesEntry }): VNode {
  return (
    <>
      {work.count > 0 && <Group id={id} files={work} isIgnored={false} />}
      {ignored.count > 0 && <Group id={id} files={ignored} isIgnored />}
    </>
  );
}

/** Ignored files are mostly a build's, so their group starts closed and shows no button until it is opened. */
function Group({ id, files, isIgnored }: { id: string; files: LostFiles; isIgnored: boolean }): VNode {
  const chat = useChat();
  const { rows, count, restorable } = files;
  const choice = chat.openChoice(isIgnored ? `${id} ignored` : id);
  const open = choice.value ?? (!isIgnored && count <= OPEN_UP_TO);
  const isBack = restorable === 0 && rows.every(({ status }) => status === 'restored');
  const label = isIgnored ? lostIgnoredLabel(count) : lostWorkLabel(count);
  const hint = isIgnored
    ? t('Git ignores these, and this turn deleted or rewrote them.')
    : t('These files lost uncommitted work, and it is in no commit or stash.');
  return (
    <div class="losses">
      <div class="summary">
        <Toggle open={open} onToggle={(wanted) => (choice.value = wanted)}>
          <Icon name={isBack ? 'check' : isIgnored ? 'diff-ignored' : 'warning'} />
          <span class="title" title={hint}>
            {label}
          </span>
        </Toggle>
        {restorable > 0 && !chat.isReadOnly && (open || !isIgnored) && (
          <Button label={t('Restore')} onClick={() => chat.act({ type: 'restore', id, isIgnored })} />
        )}
      </div>
      {open && (
        <ul>
          {rows.map((row) => (
            <li key={row.id}>
              <span class="name">{row.path}</span>
              <span class="fate">{lostFileLabel(row)}</span>
              {row.status === 'restorable' && count > 1 && !chat.isReadOnly && (
                <IconButton
                  icon="discard"
                  label={t('Restore {0}', row.path)}
                  onClick={() => chat.act({ type: 'restore', id, rowId: row.id })}
                />
              )}
            </li>
          ))}
          {count > rows.length && <li>{t('and {0} more', count - rows.length)}</li>}
        </ul>
      )}
    </div>
  );
}
