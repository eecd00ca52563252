import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { AgentSession, History, ListedChat } from '../../api/history';
import { explain } from '../../base/failure';
import { projectOf } from '../../model/status/status';
import { activityOf, describeActivity, titleOf } from '../../model/status/summary';
import { plain } from '../ui/plain';
import { folders, hasFolder } from '../workspace';
import type { ChatManagement } from './chat-management';

const TYPING_PAUSE_MS = 150;

type Item = vscode.QuickPickItem & { stored?: ListedChat; foreign?: AgentSession; asksAgent?: boolean };
type Button = vscode.QuickInputButton & { run(stored: ListedChat): Promise<unknown>; returns: boolean };

/** Chat History. Titles are filtered at once; matches in the transcripts join them as they are found. */
export class HistoryPick {
  private readonly pick = vscode.window.createQuickPick<Item>();
  private readonly buttons: Button[];
  private readonly snippets = new Map<string, string>();
  private stored: ListedChat[] = [];
  /** Undefined until an agent has been asked. */
  private foreign?: AgentSession[];
  private agentProblem?: string;
  private search = new AbortController();
  private tasks = 0;

  constructor(
    private readonly chats: Conversations,
    private readonly history: History,
    private readonly management: ChatManagement,
  ) {
    const button = (icon: string, tooltip: string, returns: boolean, run: Button['run']): Button => ({
      iconPath: new vscode.ThemeIcon(icon),
      tooltip,
      returns,
      run,
    });
    this.buttons = [
      button('edit', t('Rename'), true, ({ id, title }) => management.rename(id, title)),
      button('export', t('Export as Markdown'), false, ({ id }) => management.export(id)),
      button('trash', t('Delete'), true, (stored) => management.delete(stored.id, titleOf(stored))),
    ];
  }

  /** Resolves to the chat that the user chose, opened, and to what the search matched in it. */
  async choose(value = ''): Promise<{ chat: Chat; match?: string } | undefined> {
    const { pick, chats, history } = this;
    pick.title = t('Chat History');
    pick.placeholder = t('Search titles and content');
    pick.value = value;
    pick.keepScrollPosition = true;
    const choice = new Promise<{ item?: Item; button?: Button }>((resolve) => {
      pick.onDidAccept(() => {
        const [item] = pick.selectedItems;
        if (item?.asksAgent) void this.whileBusy(this.askAgent(true));
        else if (item) resolve({ item });
      });
      pick.onDidTriggerItemButton(({ item, button }) => resolve({ item, button: button as Button }));
      pick.onDidHide(() => resolve({}));
    });
    pick.onDidChangeValue(() => void this.whileBusy(this.searchContent()));
    pick.show();
    void this.whileBusy(this.fill());

    const { item, button } = await choice;
    const typed = pick.value;
    this.search.abort();
    pick.dispose();
    const chosen = item?.foreign ?? item?.stored;
    if (!button || !item?.stored) return chosen && history.open(chosen, typed.trim());
    await button.run(item.stored);
    return button.returns ? new HistoryPick(chats, history, this.management).choose(typed) : undefined;
  }

  private async fill(): Promise<void> {
    this.stored = await this.history.list();
    await Promise.all([this.searchContent(), this.askAgent(false)]);
  }

  private async askAgent(mayStart: boolean): Promise<void> {
    const asking = this.history.agentSessions(mayStart);
    if (!asking) return;
    this.foreign = [];
    this.agentProblem = undefined;
    this.render();
    try {
      this.foreign = await asking;
    } catch (error) {
      this.foreign = undefined;
      this.agentProblem = explain(error);
    }
    this.render();
  }

  private async searchContent(): Promise<void> {
    this.search.abort();
    this.search = new AbortController();
    const { signal } = this.search;
    const text = this.pick.value.trim();
    this.snippets.clear();
    this.render();
    if (!text) return;
    await delay(TYPING_PAUSE_MS);
    let renderedAt = 0;
    for (const { id } of this.stored) {
      const snippet = await this.history.snippet(id, text);
      if (signal.aborted) return;
      if (!snippet) continue;
      this.snippets.set(id, snippet);
      if (performance.now() - renderedAt < TYPING_PAUSE_MS) continue;
      renderedAt = performance.now();
      this.render();
    }
    this.render();
  }

  private render(): void {
    const isHere = (chat: ListedChat): boolean => chat.folder === null || hasFolder(projectOf(chat) ?? '');
    const isOpen = ({ id }: ListedChat): boolean => this.chats.get(id) !== undefined;
    const section = (label: string, items: Item[]): Item[] =>
      items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
    const rows = (belongs: (chat: ListedChat) => boolean): Item[] =>
      this.stored.filter(belongs).map((chat) => this.storedItem(chat));
    const [active] = this.pick.activeItems;
    const wasFirst = active === this.pick.items.find(({ kind }) => kind === undefined);
    const items = [
      ...section(t('open'), rows(isOpen)),
      ...section(
        t('earlier'),
        rows((chat) => !isOpen(chat) && isHere(chat)),
      ),
      ...section(t('known only to the agent'), this.foreign?.map(foreignItem) ?? [this.askItem()]),
      ...section(
        t('other folders'),
        rows((chat) => !isOpen(chat) && !isHere(chat)),
      ),
    ];
    this.pick.items = items;
    // Results that arrive late must not move the highlight from where the user put it.
    const same = active?.stored && !wasFirst && items.find(({ stored }) => stored === active.stored);
    if (same) this.pick.activeItems = [same];
  }

  private storedItem(stored: ListedChat): Item {
    const status = this.chats.get(stored.id)?.status;
    const { label, icon } = describeActivity(status ? activityOf(status) : 'idle');
    const snippet = this.snippets.get(stored.id);
    const project = projectOf(stored);
    const folder = [
      project && (folders().length > 1 || !hasFolder(project)) && basename(project),
      stored.projectRoot && t('Worktree'),
    ]
      .filter(Boolean)
      .join(' · ');
    return {
      stored,
      label: plain(stored.draft ? t('Draft: {0}', stored.draft) : titleOf(stored)),
      description: plain([label, ago(new Date(stored.updatedAt)), folder].filter(Boolean).join(' · ')),
      detail: snippet && plain(snippet),
      alwaysShow: snippet !== undefined,
      iconPath: new vscode.ThemeIcon(icon === 'loading' ? 'loading~spin' : icon),
      buttons: this.buttons,
    };
  }

  private askItem(): Item {
    return {
      asksAgent: true,
      label: t('Ask the Agent for Its Sessions'),
      description: plain(this.agentProblem ?? t('Starts the agent')),
      iconPath: new vscode.ThemeIcon(this.agentProblem ? 'warning' : 'search'),
    };
  }

  private async whileBusy(task: Promise<void>): Promise<void> {
    this.pick.busy = ++this.tasks > 0;
    await task;
    this.pick.busy = --this.tasks > 0;
  }
}

function foreignItem(foreign: AgentSession): Item {
  return {
    foreign,
    label: plain(foreign.title || t('Untitled session')),
    description: foreign.updatedAt && ago(foreign.updatedAt),
    iconPath: new vscode.ThemeIcon('hubot'),
  };
}

const relative = new Intl.RelativeTimeFormat(vscode.env.language, { numeric: 'auto' });
const absolute = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: 'medium' });

function ago(date: Date): string {
  const minutes = Math.floor((Date.now() - date.getTime()) / 60_000);
  if (minutes < 1) return relative.format(0, 'second');
  if (minutes < 60) return relative.format(-minutes, 'minute');
  return minutes < 24 * 60 ? relative.format(-Math.floor(minutes / 60), 'hour') : absolute.format(date);
}
