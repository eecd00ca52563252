import { t } from '@vscode/l10n';
import { CHAT_PREFIX, SYMBOL_PREFIX } from '../message/trigger';
import type { Mention } from '../page/actions';
import type { SEVERITIES } from '../status/status';
import type { EndEntry, ImageEntry, LostFile, Todo, ToolEntry, ToolStatus } from '../transcript/entries';

export function toolStatusLabel(status: ToolStatus): string {
  return {
    running: t('Running'),
    completed: t('Done'),
    failed: t('Failed'),
    rejected: t('Rejected'),
    denied: t('Denied'),
    cancelled: t('Cancelled'),
    stopped: t('Stopped'),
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

export function filesLabel(count: number): string {
  return count === 1 ? t('1 file') : t('{0} files', count);
}

export function looksLabel({ files, searches }: { files: number; searches: number }): string {
  const read = files === 1 ? t('Read 1 file') : t('Read {0} files', files);
  const searched = searches === 1 ? t('1 search') : t('{0} searches', searches);
  return files > 0 && searches > 0 ? t('{0}, {1}', read, searched) : files > 0 ? read : searched;
}

export function durationLabel(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return t('{0} h {1} min', Math.floor(minutes / 60), minutes % 60);
  return minutes > 0 ? t('{0} min {1} s', minutes, seconds % 60) : t('{0} s', seconds);
}

/** How long a turn took, and with which model. */
export function endLabel({ ms, model }: EndEntry): string {
  return [ms < 1000 ? t('Under 1 s') : durationLabel(ms), model].filter(Boolean).join(' · ');
}

/** For what came as data, and is not shown. */
export function sentLabel({ type, mimeType, bytes }: NonNullable<ImageEntry['sent']>): string {
  const facts = [mimeType, bytes > 0 && t('{0} KB', Math.ceil(bytes / 1024))].filter(Boolean).join(', ') || type;
  if (type === 'audio') return t('The agent sent audio ({0}), which cannot be played here.', facts);
  if (type !== 'image') return t('The agent sent data ({0}), which cannot be shown here.', facts);
  return bytes > 0
    ? t('The agent sent a picture ({0}), which cannot be shown here.', facts)
    : t('The agent sent only the address of a picture, which is not loaded.');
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

/** What `@` offers besides files. */
export function namedSources(): { kind: Mention['kind']; icon: string; label: string; detail: string }[] {
  return [
    { kind: 'problems', icon: 'error', label: t('Problems'), detail: t('Errors and warnings') },
    { kind: 'changes', icon: 'git-compare', label: t('Git Changes'), detail: t('Not yet committed') },
    { kind: 'branch', icon: 'git-branch', label: t('Branch Changes'), detail: t('Against its base') },
    { kind: 'terminal', icon: 'terminal', label: t('Last Command'), detail: t('With its output') },
    { kind: 'debug', icon: 'debug', label: t('Debugger'), detail: t('Where it is paused') },
    { kind: 'symbols', icon: 'symbol-method', label: t('Symbols…'), detail: `@${SYMBOL_PREFIX}` },
    { kind: 'chats', icon: 'comment-discussion', label: t('Chats…'), detail: `@${CHAT_PREFIX}` },
  ];
}

export function severityLabel(severity: (typeof SEVERITIES)[number]): string {
  return { high: t('High'), medium: t('Medium'), low: t('Low') }[severity];
}

export function waitingLabel(count: number): string {
  return count === 1 ? t('1 request waiting') : t('{0} requests waiting', count);
}

export function lostWorkLabel(count: number): string {
  return count === 1 ? t('1 file lost work') : t('{0} files lost work', count);
}

export function lostIgnoredLabel(count: number): string {
  return count === 1 ? t('1 ignored file changed') : t('{0} ignored files changed', count);
}

export function lostFileLabel({ change, status }: LostFile): string {
  const what = {
    deleted: t('Deleted'),
    rewritten: t('Rewritten'),
    thinned: t('Partly deleted'),
    unstashed: t('Its stash was dropped'),
  }[change];
  return { restorable: what, restored: t('Restored'), uncopied: t('{0}, no copy', what) }[status];
}

export function describeTodo(status: Todo['status']): { icon: string; label: string } {
  return {
    pending: { icon: 'circle-large-outline', label: t('To do') },
    in_progress: { icon: 'record', label: t('In progress') },
    completed: { icon: 'pass', label: t('Done') },
    cancelled: { icon: 'circle-slash', label: t('Cancelled') },
  }[status];
}
