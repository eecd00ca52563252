import { homedir } from 'node:os';
import { t } from '@vscode/l10n';
import { Blocked, Failure } from '../agent/problems';
import type { SetupCheck } from '../agent/provider';
import type { Finding } from '../api/setup';
import { explain } from '../base/failure';
import type { Git } from '../files/git';
import type { Chat } from './chat';

type Result = Omit<Finding, 'subject' | 'ok'>;

/** Tries each thing that a chat needs, through a chat that nobody sees. It sends no prompt. */
export async function* checkSetup({ link, status, timeline }: Chat, git: Git): AsyncGenerator<Finding> {
  const { provider } = link;
  const { program = [], files = [] } = provider.checks?.(status.identity.folder) ?? {};
  const run = async ({ subject, test, remedy }: SetupCheck): Promise<Finding> =>
    timeline.mask.deep(
      await test().then(
        (text) => ({ subject, ok: true, text }),
        (error: unknown) => ({ subject, ok: false, ...diagnose(error), ...(remedy && { remedy }) }),
      ),
    );

  const eachNeedingTheLast: SetupCheck[] = [
    ...program,
    { subject: t('Handshake'), test: () => link.started().then(() => t('{0} answers in ACP.', provider.name)) },
    { subject: t('Sign-in'), test: () => link.ready().then(() => signedIn(timeline.status.connection.accounts)) },
  ];
  let isReachable = true;
  for (const check of eachNeedingTheLast) {
    const finding: Finding = isReachable
      ? await run(check)
      : { subject: check.subject, ok: false, text: t('Not checked, because of the problem above.') };
    isReachable = finding.ok;
    yield finding;
  }
  if (isReachable) yield { ok: true, ...(await link.tools.finding()) };
  yield run({ subject: 'Git', test: async () => (await git.run(homedir(), '--version')).trim(), remedy: 'git' });
  for (const check of files) yield run(check);
  const caveats = (await provider.caveats?.(status.identity.folder).catch(() => undefined)) ?? [];
  for (const caveat of caveats) yield timeline.mask.deep({ ...caveat, ok: true, caution: 'warning' });
  const text = provider.dialect.modelNote?.();
  if (text) yield { subject: t('Model'), ok: true, caution: 'info', text };
}

function signedIn(accounts: readonly string[]): string {
  return accounts.length > 0 ? t('A session opens, with {0}.', accounts.join(', ')) : t('A session opens.');
}

export function diagnose(error: unknown): Result {
  if (!(error instanceof Blocked)) {
    const isSetting = error instanceof Failure && error.remedy === 'openSettings';
    return { text: explain(error), remedy: isSetting ? 'settings' : 'logs' };
  }
  const { blocker } = error;
  switch (blocker.kind) {
    case 'cliMissing':
      if (blocker.isSet)
        return {
          text: blocker.unusable[0] ?? t('cursorAcp.cliPath names no file: {0}', blocker.searched[0] ?? ''),
          remedy: 'settings',
        };
      return {
        text: blocker.unusable.join(', ') || t('Not found in {0}', blocker.searched.join(', ')),
        remedy: 'install',
      };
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
