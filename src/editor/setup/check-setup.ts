import { homedir } from 'node:os';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { version } from '../../../package.json';
import type { Chat } from '../../api/conversation';
import type { Finding, Setup } from '../../api/setup';
import { patternFor } from '../../model/text/search';
import { plain } from '../ui/plain';
import { chooseRow, heading, row, type Row } from '../ui/rows';
import type { BuiltInSetup } from './built-in-setup';

const GIT_DOWNLOADS = 'https://git-scm.com/downloads';

/** Shows the findings as they come in. Choosing a problem starts its remedy. */
export async function showSetupCheck(setup: Setup, like: Chat, builtIn: BuiltInSetup): Promise<void> {
  const { agentName, folder } = like.status.identity;
  const findings: Finding[] = [];
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = t('Check Setup');
  pick.placeholder = plain(folder === null ? agentName : t('{0} in {1}', agentName, folder));
  pick.ignoreFocusOut = true;
  pick.busy = true;
  const copy = async (): Promise<void> => {
    await vscode.env.clipboard.writeText(setup.maskForSharing(reportOf(findings)));
    void vscode.window.showInformationMessage(
      t('The report is on the clipboard. Known keys are masked; read it before you share it.'),
    );
  };
  const closed = new AbortController();
  pick.onDidHide(() => closed.abort());
  const onFinding = (finding: Finding): void => {
    findings.push(finding);
    pick.items = findings.map((found) => rowOf(found, builtIn));
  };
  const checking = setup.check(like, onFinding, closed.signal).then(() => {
    pick.items = [...pick.items, heading(''), row('copy', t('Copy Report'), { run: copy })];
    pick.busy = false;
  });
  await Promise.all([chooseRow(pick), checking]);
}

function rowOf({ subject, ok, caution, text, remedy }: Finding, builtIn: BuiltInSetup): Row {
  const command = (name: string) => async (): Promise<unknown> => vscode.commands.executeCommand(`cursorAcp.${name}`);
  const website = (url: string) => async (): Promise<unknown> => vscode.env.openExternal(vscode.Uri.parse(url));
  const remedies = {
    install: { description: t('Install Instructions'), run: () => builtIn.openInstallGuide() },
    git: { description: t('Install git, which undo needs'), run: website(GIT_DOWNLOADS) },
    chat: { description: t('Resolve it in a new chat'), run: command('newChatLikeThis') },
    logs: { description: t('Show Logs'), run: command('showLogs') },
    settings: { description: t('Open Settings'), run: command('openSettings') },
    mcp: { description: t('MCP Servers'), run: command('mcpServers') },
  };
  return row(caution ?? (ok ? 'pass' : remedy ? 'error' : 'circle-slash'), subject, {
    detail: plain(text),
    ...(remedy && remedies[remedy]),
  });
}

function reportOf(findings: Finding[]): string {
  const { appName, remoteName } = vscode.env;
  const lines = findings.map(
    ({ subject, ok, caution, text }) => `${caution ? '!' : ok ? '✓' : '✗'} ${subject}: ${text}`,
  );
  const editor = `Cursor ACP ${version}, ${appName} ${vscode.version} (${remoteName ? 'remote' : 'local'}), ${process.platform} ${process.arch}`;
  return [editor, ...lines]
    .join('\n')
    .replace(patternFor(homedir()), '~')
    .replace(/\/\/[^\s/]*@/g, '//');
}
