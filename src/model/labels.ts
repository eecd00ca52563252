import { t } from '@vscode/l10n';
import type { Todo, ToolEntry, ToolStatus } from './entries';

export function toolStatusLabel(status: ToolStatus): string {
  return {
    running: t('Running'),
    completed: t('Done'),
    failed: t('Failed'),
    rejected: t('Rejected'),
    denied: t('Denied'),
    cancelled: t('Cancelled'),
    unknown: t('No result'),
  }[status];
}

export function todoStatusLabel(status: Todo['status']): string {
  return { pending: t('To do'), in_progress: t('In progress'), completed: t('Done'), cancelled: t('Cancelled') }[
    status
  ];
}

export function changedFilesLabel(count: number): string {
  return count === 1 ? t('1 file changed') : t('{0} files changed', count);
}

const toolIcons = new Map([
  ['read', 'file'],
  ['edit', 'edit'],
  ['delete', 'trash'],
  ['move', 'arrow-right'],
  ['search', 'search'],
  ['execute', 'terminal'],
  ['think', 'lightbulb'],
  ['fetch', 'globe'],
  ['switch_mode', 'arrow-swap'],
]);

/** The name of a codicon. */
export function toolIcon({ toolKind, mcp, subagent }: ToolEntry): string {
  if (subagent) return 'hubot';
  return mcp ? 'plug' : (toolIcons.get(toolKind) ?? 'tools');
}
