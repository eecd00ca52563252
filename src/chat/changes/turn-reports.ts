// What the chat says of a turn's changes.
import { t } from '@vscode/l10n';
import { oneLine } from '../../base/text';
import type { GitEvent } from '../../review/attribution/activity';
import type { Journal } from '../../review/journal/journal';
import type { FileViews } from '../../review/pending/file-views';
import { changesOfTurn, countsOf } from '../../review/pending/turn-changes';
import type { Timeline } from '../timeline';

/** What to call the command that a tool call ran, masked. */
export function commandOf(timeline: Timeline, toolId: string): string {
  const call = timeline.state.get(toolId);
  return (call?.kind === 'tool' && oneLine(call.command ?? call.title, 60)) || t('A command');
}

export function gitNotice(event: GitEvent, command: string): string {
  return {
    commit: t(
      'HEAD moved to another commit while the agent ran "{0}". Undo and Rewind do not take that back, nor the changes that the commit holds.',
      command,
    ),
    checkout: t(
      'Another branch was checked out while the agent ran "{0}". Undo and Rewind do not switch back, nor take back what that changed.',
      command,
    ),
    stash: t(
      'The stash changed while the agent ran "{0}". Undo and Rewind do not touch the stash, nor take back what went into it or came out of it.',
      command,
    ),
    removal: t(
      'The git repository (.git) was deleted while the agent ran "{0}". Its commits, branches and stashes cannot be brought back from here. The changes to files can still be undone.',
      command,
    ),
  }[event];
}

/** Adds the line that sums up a turn, or brings it up to date. */
export async function sumUp(timeline: Timeline, journal: Journal, views: FileViews, id: string): Promise<void> {
  const changes = changesOfTurn(journal, id);
  const sum = { files: changes.length, unreported: 0, added: 0, removed: 0 };
  for (const change of changes) {
    const { added, removed } = await countsOf(views, change);
    sum.added += added;
    sum.removed += removed;
    if (change.records.every(({ author }) => author === 'unknown')) sum.unreported++;
  }
  if (changes.length > 0 || timeline.state.get(id)) timeline.put({ id, kind: 'changes', ...sum });
}
