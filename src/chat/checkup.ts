import { homedir } from 'node:os';
import { t } from '@vscode/l10n';
import { BrokenConfig } from '../agent/cursor/config/config-file';
import { mcpPath, readServers } from '../agent/cursor/config/mcp';
import { runOnce } from '../agent/launch/run-once';
import { Blocked, explain, Failure } from '../agent/problems';
import { oneLine } from '../base/text';
import type { Git } from '../files/git';
import { CURSOR } from '../model/agents';
import type { Chat } from './chat';
import type { AgentSupply } from './connection/agent-link';

export interface Finding {
  subject: string;
  ok: boolean;
  text: string;
  remedy?: 'install' | 'chat' | 'logs' | 'settings' | 'git' | 'mcp';
}

type Result = Omit<Finding, 'subject' | 'ok'>;

/** Tries each thing that a chat needs, through a chat that nobody sees. It sends no prompt. */
export async function* checkSetup(probe: Chat, { launcher, services }: AgentSupply, git: Git): AsyncGenerator<Finding> {
  const { agentName, folder } = probe.status;
  const check = async (subject: string, test: () => Promise<string>, remedy?: Finding['remedy']): Promise<Finding> =>
    services.redactor.deep(
      await test().then(
        (text) => ({ subject, ok: true, text }),
        (error: unknown) => ({ subject, ok: false, ...diagnose(error), ...(remedy && { remedy }) }),
      ),
    );

  const cli = async (): Promise<string> => {
    const command = await launcher.cursorCli();
    const { ok, output } = await runOnce(command, ['--version'], homedir());
    if (!ok) throw new Failure(command.command, output);
    return `${command.command} · ${oneLine(output, 60)}`;
  };
  const agentChecks: [string, () => Promise<string>][] = [
    [t('Handshake'), () => probe.link.started().then(() => t('{0} answers in ACP.', agentName))],
    [t('Sign-in'), () => probe.link.ready().then(() => t('A session opens.'))],
  ];
  if (agentName === CURSOR) agentChecks.unshift([t("Cursor's CLI"), cli]);
  let isReachable = true;
  for (const [subject, test] of agentChecks) {
    const finding: Finding = isReachable
      ? await check(subject, test)
      : { subject, ok: false, text: t('Not checked, because of the problem above.') };
    isReachable = finding.ok;
    yield finding;
  }

  yield check('Git', async () => (await git.run(homedir(), '--version')).trim(), 'git');
  for (const root of agentName === CURSOR ? new Set([folder ?? homedir(), homedir()]) : []) {
    const count = async (): Promise<string> => {
      const servers = await readServers(services.files, root);
      if (servers instanceof BrokenConfig) throw servers;
      return t('Servers in {0}: {1}', mcpPath(root), servers.length);
    };
    yield check(root === homedir() ? t('Your mcp.json') : t("This project's mcp.json"), count, 'mcp');
  }
}

function diagnose(error: unknown): Result {
  if (!(error instanceof Blocked)) {
    const isSetting = error instanceof Failure && error.remedy === 'openSettings';
    return { text: explain(error), remedy: isSetting ? 'settings' : 'logs' };
  }
  const { blocker } = error;
  switch (blocker.kind) {
    case 'cliMissing':
      return { text: t('Not found in {0}', blocker.searched.join(', ')), remedy: 'install' };
    case 'signIn':
      return { text: blocker.reason ?? t('You are not signed in.'), remedy: 'chat' };
    case 'noFolder':
      return { text: t('The agent needs a folder to work in.'), remedy: 'chat' };
    case 'projectRules':
      return { text: t("Not tried, since this project's permission rules await your answer."), remedy: 'chat' };
    case 'endpoint':
      return { text: t('Not tried, since the endpoint {0} awaits your consent.', blocker.endpoint), remedy: 'chat' };
    default:
      return { text: explain(error), remedy: 'chat' };
  }
}
