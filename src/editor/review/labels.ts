import { t } from '@vscode/l10n';
import type { Change, Origin } from '../../review/ledger';

export function explainOrigin(origin: Origin): string | undefined {
  return {
    agent: undefined,
    mixed: t('The agent edited this while you, a command or another chat also changed it.'),
    other: t('This changed during a turn, but the agent reported no edit. It may be your own work.'),
  }[origin];
}

export function lineCounts(added: number, removed: number): string {
  return [added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(' ');
}

/** "New +3", "+2 −1". A binary file, or a mode, has no lines to count. */
export function sizeOf({ before, after, added, removed }: Change): string {
  const kind = before.is === 'absent' ? t('New') : after.is === 'absent' && t('Deleted');
  const size = [kind, lineCounts(added, removed)].filter(Boolean).join(' ');
  const onlyMode = before.is === 'present' && after.is === 'present' && before.hash === after.hash;
  return size || (onlyMode ? t('Permissions changed') : t('Modified'));
}
