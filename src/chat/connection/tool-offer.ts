import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import type { Agent } from '../../agent/agent';
import type { Caveat } from '../../agent/provider';
import { errorMessage } from '../../base/text';
import type { ToolUser } from '../../tools/editor-tools';
import type { ToolAccess, ToolServer } from '../../tools/tool-server';

/** Some agents connect only after they have opened the session. */
const CONNECT_MS = 3000;

export interface ToolSupply {
  toolServer: ToolServer;
  offersTools(): boolean;
}

/** The editor's tools, as a chat offers them to each of its agent's processes. The chat works without them. */
export class ToolOffer {
  private access?: ToolAccess;
  /** Why they were not offered. */
  private obstacle = '';

  constructor(
    private readonly supply: ToolSupply,
    private readonly ask: ToolUser['ask'],
  ) {}

  /** The servers for a session that is about to be opened. */
  async serversFor(agent: Agent): Promise<ToolAccess['entry'][]> {
    this.access?.dispose();
    this.access = undefined;
    if (!this.supply.offersTools()) return this.none(t('They are turned off by the setting cursorAcp.editorTools.'));
    if (!agent.takesHttpServers) return this.none(t('This agent takes no MCP servers over HTTP.'));
    try {
      const access = (this.access = await this.supply.toolServer.admit({ folder: agent.folder, ask: this.ask }));
      void agent.ended.then(() => access.dispose());
      return [access.entry];
    } catch (error) {
      return this.none(t('Their server could not start: {0}', errorMessage(error)));
    }
  }

  serves(server: string, tool: string): boolean {
    return this.access?.serves(server, tool) ?? false;
  }

  /** For Check Setup, once a session is open. */
  async finding(): Promise<Caveat & { caution?: 'warning' | 'info' }> {
    const subject = t("The editor's tools");
    if (!this.access) return { subject, caution: 'info', text: this.obstacle };
    if (await Promise.race([this.access.connected.then(() => true), delay(CONNECT_MS, false, { ref: false })]))
      return { subject, text: t('The agent has connected to them.') };
    const text = t(
      'The agent has not connected. A team policy or a proxy may block it, or "{0}" is disabled.',
      this.access.entry.name,
    );
    return { subject, caution: 'warning', text };
  }

  private none(obstacle: string): [] {
    this.obstacle = obstacle;
    return [];
  }
}
