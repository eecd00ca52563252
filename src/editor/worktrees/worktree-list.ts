import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { RemovalCost, Worktree, Worktrees } from '../../api/worktrees';
import { filesLabel } from '../../model/labels/labels';
import { plain } from '../ui/plain';
import { heading } from '../ui/rows';
import { hasFolder } from '../workspace';

type Item = vscode.QuickPickItem & { worktree?: Worktree };

/** Lists our worktrees at once, and fills in the state and size of each. Resolves to the one that is chosen. */
export async function pickWorktree(worktrees: Worktrees, title: string): Promise<Worktree | undefined> {
  const all = await worktrees.list();
  if (all.length === 0) {
    void vscode.window.showInformationMessage(t('There are no worktrees. New Chat in Worktree makes one.'));
    return undefined;
  }
  const isHere = ({ projectRoot }: Worktree): boolean => hasFolder(projectRoot);
  const facts = new Map<Worktree, string[]>(all.map((worktree) => [worktree, []]));
  const itemOf = (worktree: Worktree): Item => ({
    worktree,
    label: plain(worktree.label),
    description: [!isHere(worktree) && plain(basename(worktree.projectRoot)), madeOn(worktree)]
      .filter(Boolean)
      .join(' · '),
    detail: plain(facts.get(worktree)?.join(' · ') || '…'),
    iconPath: new vscode.ThemeIcon(worktree.hasChat && worktree.state !== 'gone' ? 'git-branch' : 'warning'),
  });
  const pick = vscode.window.createQuickPick<Item>();
  const show = (): void => {
    const active = pick.activeItems[0]?.worktree;
    const others = all.filter((worktree) => !isHere(worktree)).map(itemOf);
    pick.items = [
      ...all.filter(isHere).map(itemOf),
      ...(others.length > 0 ? [heading(t('other projects')), ...others] : []),
    ];
    if (active) pick.activeItems = pick.items.filter(({ worktree }) => worktree === active);
  };
  const closed = new AbortController();
  const fill = async (): Promise<void> => {
    for (const worktree of all) {
      // Git is not run in a project that this window does not trust.
      const state = isHere(worktree)
        ? worktrees.removalCostOf(worktree).then((cost) => stateOf(worktree, cost))
        : Promise.resolve(stateOf(worktree, undefined));
      facts.get(worktree)?.push(await state.catch(() => t('Its folder is gone')));
      closed.signal.throwIfAborted();
      show();
    }
    for (const worktree of all.filter(({ state }) => state !== 'gone')) {
      facts.get(worktree)?.push(sizeLabel(await worktrees.sizeOf(worktree, closed.signal)));
      show();
    }
  };
  Object.assign(pick, { title, matchOnDescription: true, keepScrollPosition: true, busy: true });
  show();
  void Promise.allSettled([fill()]).then(() => (pick.busy = false));
  const chosen = await new Promise<Worktree | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems[0]?.worktree));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  closed.abort();
  pick.dispose();
  return chosen;
}

function stateOf({ state }: Worktree, removalCost: RemovalCost | undefined): string {
  if (state === 'unfinished') return t('Being made or removed');
  if (state === 'gone') return t('Its folder is gone');
  if (!removalCost) return t('Its project is not open');
  if (removalCost.problem !== undefined) return t('Cannot be read');
  if (removalCost.isWorking) return t('Working');
  if (removalCost.branch !== undefined) return t('On the branch {0}', removalCost.branch);
  return removalCost.unapplied.length > 0
    ? t('{0} not applied', filesLabel(removalCost.unapplied.length))
    : t('Nothing new to apply');
}

function madeOn({ createdAt }: Worktree): string {
  return new Date(createdAt).toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });
}

function sizeLabel(bytes: number): string {
  const [unit, power] = bytes >= 1e9 ? ['gigabyte', 9] : bytes >= 1e6 ? ['megabyte', 6] : ['kilobyte', 3];
  return (bytes / 10 ** power).toLocaleString(vscode.env.language, { style: 'unit', unit, maximumFractionDigits: 1 });
}
