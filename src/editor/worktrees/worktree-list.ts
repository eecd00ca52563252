import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Listed, Stakes } from '../../chat/worktrees/worktrees';
import { sizeOf } from '../../checkout/worktrees/size';
import { isOnDisk, type Worktree } from '../../checkout/worktrees/records';
import type { Core } from '../../core';
import { plain } from '../ui/plain';
import { heading } from '../ui/rows';

type Item = vscode.QuickPickItem & { listed?: Listed };

/** Lists our worktrees at once, and fills in the state and size of each. Resolves to the one that is chosen. */
export async function pickWorktree({ worktrees, hasFolder }: Core, title: string): Promise<Listed | undefined> {
  const all = await worktrees.list();
  if (all.length === 0) {
    void vscode.window.showInformationMessage(t('There are no worktrees. New Chat in Worktree makes one.'));
    return undefined;
  }
  const isHere = ({ worktree }: Listed): boolean => hasFolder(worktree.projectRoot);
  const facts = new Map<Listed, string[]>(all.map((listed) => [listed, []]));
  const itemOf = (listed: Listed): Item => ({
    listed,
    label: plain(listed.label),
    description: [!isHere(listed) && plain(basename(listed.worktree.projectRoot)), madeOn(listed.worktree)]
      .filter(Boolean)
      .join(' · '),
    detail: plain(facts.get(listed)?.join(' · ') || '…'),
    iconPath: new vscode.ThemeIcon(listed.chats[0] && isOnDisk(listed.worktree) ? 'git-branch' : 'warning'),
  });
  const pick = vscode.window.createQuickPick<Item>();
  const show = (): void => {
    const active = pick.activeItems[0]?.listed;
    const others = all.filter((listed) => !isHere(listed)).map(itemOf);
    pick.items = [
      ...all.filter(isHere).map(itemOf),
      ...(others.length > 0 ? [heading(t('other projects')), ...others] : []),
    ];
    if (active) pick.activeItems = pick.items.filter(({ listed }) => listed === active);
  };
  const closed = new AbortController();
  const fill = async (): Promise<void> => {
    for (const listed of all) {
      // Git is not run in a project that this window does not trust.
      facts
        .get(listed)
        ?.push(stateOf(listed.worktree, isHere(listed) ? await worktrees.stakesOf(listed.worktree) : undefined));
      closed.signal.throwIfAborted();
      show();
    }
    for (const listed of all.filter(({ worktree }) => isOnDisk(worktree))) {
      facts.get(listed)?.push(sizeLabel(await sizeOf(listed.worktree, closed.signal)));
      show();
    }
  };
  Object.assign(pick, { title, matchOnDescription: true, keepScrollPosition: true, busy: true });
  show();
  void Promise.allSettled([fill()]).then(() => (pick.busy = false));
  const chosen = await new Promise<Listed | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems[0]?.listed));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  closed.abort();
  pick.dispose();
  return chosen;
}

function stateOf(worktree: Worktree, stakes: Stakes | undefined): string {
  if (worktree.unfinished) return t('Being made or removed');
  if (!isOnDisk(worktree)) return t('Its folder is gone');
  if (!stakes) return t('Its project is not open');
  if (stakes.problem !== undefined) return t('Cannot be read');
  if (stakes.isWorking) return t('Working');
  if (stakes.branch !== undefined) return t('On the branch {0}', stakes.branch);
  return stakes.unapplied.length > 0 ? t('Files not applied: {0}', stakes.unapplied.length) : t('Nothing new to apply');
}

function madeOn({ createdAt }: Worktree): string {
  return new Date(createdAt).toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });
}

function sizeLabel(bytes: number): string {
  const [unit, power] = bytes >= 1e9 ? ['gigabyte', 9] : bytes >= 1e6 ? ['megabyte', 6] : ['kilobyte', 3];
  return (bytes / 10 ** power).toLocaleString(vscode.env.language, { style: 'unit', unit, maximumFractionDigits: 1 });
}
