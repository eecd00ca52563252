import { t } from '@vscode/l10n';
import type { CursorPorts, Verdict } from '../../api/cursor/setup';
import { variable, withEnvironment, type Machine } from '../../files/executables';
import type { Command } from '../launch/command';
import type { Launch } from '../launch/launch';
import type { LaunchSettings } from '../launch/settings';
import { Blocked, Failure } from '../problems';
import type { CliLocator } from './locate';

const DEFAULT_ENDPOINT = 'https://api2.cursor.sh';
export const WITHOUT_PROJECT_RULES = '--disable-project-configs';

/** The CLI with its root flags and without stored credentials. */
export async function cursorCli(
  settings: LaunchSettings,
  plainMachine: Machine,
  locator: CliLocator,
): Promise<Command> {
  const flags = [
    ...settings.cliArgs,
    ...(settings.endpoint ? ['-e', settings.endpoint] : []),
    ...(settings.insecureTls ? ['-k'] : []),
  ];
  if (flags.some((flag) => /^--(api-key|auth-token)(=|$)/.test(flag))) {
    const text = t(
      'cursorAcp.cliArgs holds a credential, which every program on this machine could read. Remove it, and use Set API Key or Set Auth Token.',
    );
    throw new Failure(text, undefined, 'openSettings');
  }

  // Git Bash's MSYSTEM makes Cursor run the user's hooks in the wrong shell.
  const cleaned = withEnvironment(plainMachine, plainMachine.platform === 'win32' ? { MSYSTEM: undefined } : {});
  const machine = withEnvironment(cleaned, settings.env);
  // The configured variables may hold secrets, so a program that is yet to be identified gets only their PATH.
  const cli = await locator.find(withEnvironment(cleaned, { PATH: variable(machine, 'PATH') }), settings.cliPath);
  const { env } = withEnvironment({ ...machine, env: cli.env }, machine.env);
  return { command: cli.command, args: [...cli.args, ...flags], env };
}

export async function cursorLaunch(
  cli: Command,
  plainMachine: Machine,
  credentials: CursorPorts['credentials'],
  projectRules: () => Promise<Verdict>,
): Promise<Launch> {
  const flags = cli.args;
  const machine = { ...plainMachine, env: cli.env };
  const { apiKey, authToken } = await credentials.read();
  const unapproved = endpointsIn(flags, machine).find(
    (url) => url !== DEFAULT_ENDPOINT && !credentials.isApproved(url),
  );
  if ((apiKey ?? authToken) && unapproved) throw new Blocked({ kind: 'endpoint', endpoint: unapproved });

  const verdict = flags.includes(WITHOUT_PROJECT_RULES) ? undefined : await projectRules();
  const stored = { ...(apiKey && { CURSOR_API_KEY: apiKey }), ...(authToken && { CURSOR_AUTH_TOKEN: authToken }) };
  return {
    command: cli.command,
    args: [...flags, ...(verdict?.accepted === false ? [WITHOUT_PROJECT_RULES] : []), 'acp'],
    env: withEnvironment(machine, stored).env,
    insecureTls:
      flags.some((flag) => flag === '-k' || flag === '--insecure') ||
      variable(machine, 'NODE_TLS_REJECT_UNAUTHORIZED') === '0',
    publicEnv: cli.env,
    login: { ...cli, args: [...flags, 'login'] },
    readAtStart: verdict,
  };
}

/** Every endpoint that the CLI is told of, however it is told. */
function endpointsIn(flags: string[], machine: Machine): string[] {
  const fromFlags = flags.map((flag, index) =>
    flag === '-e' || flag === '--endpoint' ? flags[index + 1] : /^(?:--endpoint=|-e)(.+)/.exec(flag)?.[1],
  );
  return [...fromFlags, variable(machine, 'CURSOR_API_ENDPOINT')].flatMap((url) =>
    url ? [url.replace(/\/+$/, '')] : [],
  );
}
