import type { Stats } from 'node:fs';
import { t } from '@vscode/l10n';
import type { Services } from '../../agent/client';
import { approvalsIn, mcpPath, readServers } from '../../agent/cursor/config/mcp';
import type { CursorProvider } from '../../agent/cursor/provider';
import type { Approval, McpNews } from '../../api/cursor/setup';
import { Emitter } from '../../base/emitter';
import { unwatchFile, watchFile } from '../../base/fs';
import { errorMessage } from '../../base/text';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { BrokenConfig } from '../../files/config-file';

/** Polled, because the file and its folder may not exist yet. */
const POLL_MS = 1000;

/** Says what Cursor keeps quiet about: a server that is off, a file that is broken, a change that needs a restart. */
export class McpWatch {
  private readonly announced = new Emitter<{ news: McpNews; restart?: () => Promise<void> }>();
  readonly onNews = this.announced.on;
  private readonly watched = new Map<string, (now: Stats, before: Stats) => void>();
  /** The entries that the CLI has called approved. Asking starts the servers, so it is not done again. */
  private readonly approved = new Set<string>();
  private readonly checked = new WeakMap<Chat, string>();

  constructor(
    private readonly chats: Chats,
    private readonly cursor: CursorProvider,
    private readonly services: Services,
  ) {
    chats.onSessionOpen((chat) => {
      const { agentName, folder } = chat.status.identity;
      if (agentName !== this.cursor.name || folder === null) return;
      this.watch(this.cursor.machine.home);
      this.watch(folder, folder);
      this.check(chat, folder).catch((error: unknown) => services.log.warn(errorMessage(error)));
    });
  }

  async approvals(folder: string): Promise<(name: string) => Approval> {
    try {
      return await approvalsIn(await this.cursor.cli(), folder);
    } catch {
      return () => 'unknown';
    }
  }

  /** Without a folder, it concerns every chat with Cursor. */
  announce(news: McpNews, folder?: string): void {
    const { chats, cursor } = this;
    const isRunning = chats.withAgent(cursor.name, folder).some(({ link }) => link.running);
    this.announced.fire({ news, restart: isRunning ? () => chats.renewAgents(cursor.name, folder) : undefined });
  }

  dispose(): void {
    for (const [path, listener] of this.watched) unwatchFile(path, listener);
  }

  private watch(root: string, folder?: string): void {
    const path = mcpPath(root);
    if (this.watched.has(path)) return;
    const listener = (now: Stats, before: Stats): void => {
      if (now.mtimeMs !== before.mtimeMs) this.announce({ type: 'changed', path }, folder);
    };
    this.watched.set(path, listener);
    watchFile(path, { interval: POLL_MS, persistent: false }, listener);
  }

  private async check(chat: Chat, folder: string): Promise<void> {
    const [servers, users] = await Promise.all([
      readServers(this.services.files, folder),
      readServers(this.services.files, this.cursor.machine.home),
    ]);
    for (const file of [servers, users]) {
      if (file instanceof BrokenConfig) noteOnce(chat, t('MCP servers could not be read from {0}', file.message));
    }
    const doubtful =
      servers instanceof BrokenConfig ? [] : servers.filter(({ digest }) => !this.approved.has(folder + digest));
    const question = doubtful.map(({ digest }) => digest).join();
    if (doubtful.length === 0 || this.checked.get(chat) === question) return;
    this.checked.set(chat, question);
    const approvalOf = await this.approvals(folder);
    for (const { name, digest } of doubtful) if (approvalOf(name) === 'approved') this.approved.add(folder + digest);
    const named = (approval: Approval): string =>
      doubtful.flatMap(({ name }) => (approvalOf(name) === approval ? [name] : [])).join(', ');
    const [off, unknown] = [named('unapproved'), named('unknown')];
    if (off) noteOnce(chat, t('These MCP servers of this project stay off until you approve them: {0}', off));
    if (unknown)
      noteOnce(chat, t('These MCP servers of this project are off unless you have approved them: {0}', unknown));
  }
}

function noteOnce({ timeline }: Chat, text: string): void {
  timeline.noticeOnce({ level: 'warning', text, remedy: 'mcpServers' });
}
