import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Approval, McpFile, McpNews, McpServer } from '../../api/cursor/setup';
import { existsSync, mkdir } from '../../base/fs';
import type { Log } from '../../base/log';
import { revealHidden } from '../../base/text';
import { BrokenConfig } from '../../files/config-file';
import { resolveLinks } from '../../files/paths';
import { writeWhole } from '../../files/whole-file';
import { offer } from '../ui/errors';
import { openFile } from '../ui/links';
import { plain } from '../ui/plain';
import { chooseRow, heading, row, type Row } from '../ui/rows';
import { brokenRow } from './broken-row';

const EMPTY_FILE = '{\n  "mcpServers": {}\n}\n';

/** The rows show at once; whether a project's servers are approved follows when the CLI has said. */
export async function showMcpServers({ project, user }: { project?: McpFile; user: McpFile }): Promise<void> {
  const rows = (approvalOf: (name: string) => Approval = () => 'unknown'): Row[] => [
    ...(project ? [heading(t('this project')), ...rowsOf(project, approvalOf)] : []),
    heading(t('every project')),
    ...rowsOf(user),
    heading(''),
    row('info', t("Team servers from Cursor's dashboard do not work over ACP."), { alwaysShow: true }),
  ];
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = t('MCP Servers');
  pick.items = rows();
  pick.busy = Array.isArray(project?.servers) && project.servers.length > 0;
  if (pick.busy) {
    void project?.approvals?.().then((approvalOf) => {
      const active = pick.items.indexOf(pick.activeItems[0] ?? heading(''));
      pick.items = rows(approvalOf);
      if (!pick.value && active >= 0) pick.activeItems = pick.items.slice(active, active + 1);
      pick.busy = false;
    });
  }
  await chooseRow(pick);
}

export function offerRestart(news: McpNews, restart: (() => Promise<void>) | undefined, log: Log): void {
  const text =
    news.type === 'changed'
      ? t('{0} has changed.', plain(news.path))
      : news.type === 'approved'
        ? t('"{0}" is approved.', plain(news.name))
        : t('The login to "{0}" is finished.', plain(news.name));
  if (!restart) vscode.window.setStatusBarMessage(text, 5000);
  else
    offer(
      log,
      vscode.window.showInformationMessage(t('{0} The agent notices when it restarts.', text), t('Restart Agent')),
      restart,
    );
}

/** Only a project's servers have an approval. */
function rowsOf({ path, servers }: McpFile, approvalOf?: (name: string) => Approval): Row[] {
  if (servers instanceof BrokenConfig) return [brokenRow(servers)];
  const rows = servers.map((server) => {
    const approval = approvalOf?.(server.name);
    const state = { approved: t('Approved'), unapproved: t('Off until approved'), unknown: '' }[approval ?? 'unknown'];
    const scope = approvalOf ? t('Project') : t('User');
    return row(approval === 'unapproved' ? 'warning' : 'plug', plain(server.name), {
      description: [scope, server.transport, state].filter(Boolean).join(' · '),
      run: () => manage(server, path, approval !== undefined && approval !== 'approved'),
    });
  });
  const [icon, label] = existsSync(path) ? ['go-to-file', t('Open File')] : ['new-file', t('Create File')];
  return [...rows, row(icon, label, { description: plain(path), run: () => openOrCreate(path) })];
}

async function manage(server: McpServer, path: string, needsApproval: boolean): Promise<void> {
  const rows = [
    needsApproval && row('check', t('Approve…'), { run: () => approve(server) }),
    server.transport !== 'stdio' && row('account', t('Log In'), { run: () => server.logIn() }),
    row('go-to-file', t('Open File'), { description: plain(path), run: () => openOrCreate(path) }),
  ].filter((item) => item !== false);
  await (await vscode.window.showQuickPick(rows, { title: plain(server.name) }))?.run?.();
}

async function approve(server: McpServer): Promise<void> {
  const { name, transport, target, variables } = server;
  const detail = [
    transport === 'stdio'
      ? t('Cursor will run this command, as you, whenever it starts in this folder:')
      : t('Cursor will connect to this address:'),
    revealHidden(target),
    variables.length > 0 &&
      t('It also sets or reads these, whose values are not shown: {0}', revealHidden(variables.join(', '))),
  ];
  const options = { modal: true, detail: detail.filter(Boolean).join('\n\n') };
  if (!(await vscode.window.showWarningMessage(t('Approve the MCP server "{0}"?', plain(name)), options, t('Approve'))))
    return;
  const progress = { location: vscode.ProgressLocation.Notification, title: t('Approving…') };
  await vscode.window.withProgress(progress, () => server.approve());
}

async function openOrCreate(path: string): Promise<void> {
  if (!existsSync(path)) {
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(resolveLinks(path), EMPTY_FILE);
  }
  await openFile(null, [{ path }]);
}
