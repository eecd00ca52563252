import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Services } from '../../agent/client';
import { existsSync, mkdir } from '../../base/fs';
import { BrokenConfig } from '../../files/config-file';
import { approvalsIn, mcpPath, readServers, type Approval, type McpServer } from '../../agent/cursor/config/mcp';
import type { CursorProvider } from '../../agent/cursor/provider';
import { runOnce } from '../../agent/launch/run-once';
import { Failure } from '../../agent/problems';
import { revealHidden } from '../../base/text';
import { resolveLinks } from '../../files/paths';
import { writeWhole } from '../../files/whole-file';
import { runInTerminal } from '../setup/terminal';
import { openFile } from '../ui/links';
import { plain } from '../ui/plain';
import { chooseRow, heading, row, type Row } from '../ui/rows';
import { brokenRow } from './broken-row';
import type { McpWatch } from './mcp-watch';

const EMPTY_FILE = '{\n  "mcpServers": {}\n}\n';

/** The MCP Servers pick, and what can be done from it. */
export class McpServers {
  constructor(
    private readonly cursor: CursorProvider,
    private readonly watch: McpWatch,
    private readonly services: Services,
  ) {}

  /** The rows show at once; whether a project's servers are approved follows when the CLI has said. */
  async show(folder: string | null): Promise<void> {
    const { files } = this.services;
    const [project, user] = await Promise.all([
      folder === null ? [] : readServers(files, folder),
      readServers(files, homedir()),
    ]);
    const rows = (approvalOf?: (name: string) => Approval): Row[] => [
      ...(folder === null
        ? []
        : [heading(t('this project')), ...this.rowsOf(project, folder, folder, approvalOf ?? (() => 'unknown'))]),
      heading(t('every project')),
      ...this.rowsOf(user, homedir(), folder ?? homedir()),
      heading(''),
      row('info', t("Team servers from Cursor's dashboard do not work over ACP."), { alwaysShow: true }),
    ];
    const pick = vscode.window.createQuickPick<Row>();
    pick.title = t('MCP Servers');
    pick.items = rows();
    pick.busy = folder !== null && Array.isArray(project) && project.length > 0;
    if (pick.busy && folder !== null) {
      void this.watch.approvals(folder).then((approvalOf) => {
        const active = pick.items.indexOf(pick.activeItems[0] ?? heading(''));
        pick.items = rows(approvalOf);
        if (!pick.value && active >= 0) pick.activeItems = pick.items.slice(active, active + 1);
        pick.busy = false;
      });
    }
    await chooseRow(pick);
  }

  /** Only a project's servers have an approval. */
  private rowsOf(
    servers: McpServer[] | BrokenConfig,
    root: string,
    cwd: string,
    approvalOf?: (name: string) => Approval,
  ): Row[] {
    if (servers instanceof BrokenConfig) return [brokenRow(servers)];
    const path = mcpPath(root);
    const rows = servers.map((server) => {
      const approval = approvalOf?.(server.name);
      const state = { approved: t('Approved'), unapproved: t('Off until approved'), unknown: '' }[
        approval ?? 'unknown'
      ];
      const scope = approvalOf ? t('Project') : t('User');
      return row(approval === 'unapproved' ? 'warning' : 'plug', plain(server.name), {
        description: [scope, server.transport, state].filter(Boolean).join(' · '),
        run: () => this.manage(server, path, cwd, approval !== undefined && approval !== 'approved'),
      });
    });
    const [icon, label] = existsSync(path) ? ['go-to-file', t('Open File')] : ['new-file', t('Create File')];
    return [...rows, row(icon, label, { description: plain(path), run: () => openOrCreate(path) })];
  }

  private async manage(server: McpServer, path: string, cwd: string, needsApproval: boolean): Promise<void> {
    const rows = [
      needsApproval && row('check', t('Approve…'), { run: () => this.approve(server, cwd) }),
      server.transport !== 'stdio' && row('account', t('Log In'), { run: () => this.logIn(server, cwd) }),
      row('go-to-file', t('Open File'), { description: plain(path), run: () => openOrCreate(path) }),
    ].filter((item) => item !== false);
    await (await vscode.window.showQuickPick(rows, { title: plain(server.name) }))?.run?.();
  }

  private async approve(server: McpServer, folder: string): Promise<void> {
    const { name, transport, target, variables, digest } = server;
    const detail = [
      transport === 'stdio'
        ? t('Cursor will run this command, as you, whenever it starts in this folder:')
        : t('Cursor will connect to this address:'),
      revealHidden(this.services.redactor.mask.text(target)),
      variables.length > 0 &&
        t('It also sets or reads these, whose values are not shown: {0}', revealHidden(variables.join(', '))),
    ];
    const options = { modal: true, detail: detail.filter(Boolean).join('\n\n') };
    if (
      !(await vscode.window.showWarningMessage(t('Approve the MCP server "{0}"?', plain(name)), options, t('Approve')))
    )
      return;
    const now = await readServers(this.services.files, folder);
    if (now instanceof BrokenConfig || !now.some((other) => other.digest === digest)) {
      throw new Error(t('The entry has changed meanwhile, so it was not approved. Look at it again.'));
    }
    const cli = await this.cursor.cli();
    const progress = { location: vscode.ProgressLocation.Notification, title: t('Approving…') };
    await vscode.window.withProgress(progress, async () => {
      const { ok, output } = await runOnce(cli, ['mcp', 'enable', asArgument(name)], folder);
      // The CLI can refuse and still exit with 0.
      if (!ok || (await approvalsIn(cli, folder))(name) === 'unapproved') {
        throw new Failure(t("Cursor's CLI did not approve the server."), this.services.redactor.mask.text(output));
      }
    });
    this.watch.offerRestart(t('"{0}" is approved.', plain(name)), folder);
  }

  private async logIn({ name }: McpServer, cwd: string): Promise<void> {
    const cli = await this.cursor.cli();
    const code = await runInTerminal({ ...cli, args: [...cli.args, 'mcp', 'login', asArgument(name)] }, cwd);
    if (code !== 0) throw new Error(t('The sign-in in the terminal did not finish.'));
    this.watch.offerRestart(t('The login to "{0}" is finished.', plain(name)));
  }
}

function asArgument(name: string): string {
  if (name.startsWith('-')) throw new Error(t('The CLI would take "{0}" for a flag. Rename the server.', name));
  return name;
}

async function openOrCreate(path: string): Promise<void> {
  if (!existsSync(path)) {
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(resolveLinks(path), EMPTY_FILE);
  }
  await openFile(null, [{ path }]);
}
