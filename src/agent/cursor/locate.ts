import { t } from '@vscode/l10n';
import { realpath, stat } from '../../base/fs';
import {
  filesMeant,
  filesNamed,
  isExecutable,
  pathFolders,
  pathsOf,
  variable,
  withEnvironment,
  type Machine,
} from '../../files/executables';
import { Client, type Services } from '../client';
import type { Command, Program } from '../launch/command';
import { programFor } from '../launch/windows';
import { Blocked } from '../problems';
import { behindWindowsShim } from './windows';

const LOGIN_METHOD = 'cursor_login';
const PROBE_TIMEOUT_MS = 15_000;

/** Cursor's installer does not edit PATH, and an editor started from the desktop has a short one anyway. */
function installFolders(machine: Machine): string[] {
  const paths = pathsOf(machine);
  if (machine.platform === 'win32') {
    const localAppData = variable(machine, 'LOCALAPPDATA') ?? paths.join(machine.home, 'AppData', 'Local');
    return [paths.join(localAppData, 'cursor-agent')];
  }
  const homebrew = machine.platform === 'darwin' ? '/opt/homebrew/bin' : '/home/linuxbrew/.linuxbrew/bin';
  return [paths.join(machine.home, '.local', 'bin'), homebrew, '/usr/local/bin'];
}

export function cliCandidates(machine: Machine, cliPath: string): string[] {
  if (cliPath) return filesMeant(machine, cliPath);
  const bothNames = (folders: string[]): string[] =>
    ['cursor-agent', 'agent'].flatMap((name) => filesNamed(machine, name, folders));
  return [...new Set([...bothNames(pathFolders(machine)), ...bothNames(installFolders(machine))])];
}

async function programOf(machine: Machine, file: string): Promise<Command> {
  return (await behindWindowsShim(machine, file)) ?? { ...programFor(machine, file), env: {} };
}

/** Finds Cursor's CLI. Another vendor also installs an `agent`, so one of that name must prove what it is. */
export class CliLocator {
  private readonly verdicts = new Map<string, boolean>();
  private readonly probes = new Set<Client>();

  constructor(private readonly services: Services) {}

  /** Its `env` holds only what it needs besides the machine's. */
  async find(machine: Machine, cliPath: string): Promise<Command> {
    const impostors = new Map<string, string>();
    const unusable: string[] = [];
    for (const file of cliCandidates(machine, cliPath)) {
      if (!(await isExecutable(file))) {
        const found = await stat(file).catch(() => undefined);
        if (found) unusable.push(found.isFile() ? t('Not executable: {0}', file) : t('Not a file: {0}', file));
        continue;
      }
      const program = await programOf(machine, file);
      const { ino, mtimeMs } = await stat(file);
      const identity = `${file}:${ino}:${mtimeMs}`;
      const ambiguous = pathsOf(machine).parse(file).name.toLowerCase() === 'agent';
      if (!ambiguous || (await this.isCursor(identity, program, machine))) {
        // With Cursor found, a silent program need not be waited for again.
        for (const silent of impostors.keys()) this.verdicts.set(silent, false);
        return program;
      }
      impostors.set(identity, t("Did not answer as Cursor's CLI: {0}", file));
    }
    const searched = cliPath ? [cliPath] : [...new Set([...pathFolders(machine), ...installFolders(machine)])];
    throw new Blocked({
      kind: 'cliMissing',
      searched,
      unusable: [...unusable, ...impostors.values()],
      isSet: !!cliPath,
    });
  }

  /** Resolves to the path to remember. The file dialog of macOS follows a link, to one build that an update replaces. */
  async prove(machine: Machine, file: string): Promise<string> {
    if (!(await isExecutable(file))) throw new Error(t('{0} is not a program that can be run.', file));
    if (!(await this.probe(await programOf(machine, file), machine)))
      throw new Error(t("{0} did not answer as Cursor's CLI. Choose the file named agent or cursor-agent.", file));
    for (const link of cliCandidates(machine, '')) if ((await realpath(link).catch(() => '')) === file) return link;
    return file;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.probes].map((probe) => probe.stop()));
  }

  private async isCursor(identity: string, program: Program, machine: Machine): Promise<boolean> {
    const verdict = this.verdicts.get(identity) ?? (await this.probe(program, machine));
    // No answer is not remembered: Cursor may merely have been slow.
    if (verdict !== undefined) this.verdicts.set(identity, verdict);
    return verdict ?? false;
  }

  private async probe({ command, args }: Program, machine: Machine): Promise<boolean | undefined> {
    const { env } = withEnvironment(machine, { CURSOR_API_KEY: undefined, CURSOR_AUTH_TOKEN: undefined });
    const client = new Client(
      { command, args: [...args, 'acp'], env },
      machine.home,
      { handlerFor: () => undefined, onActivity: () => undefined },
      { ...this.services, answerTimeoutMs: Math.min(PROBE_TIMEOUT_MS, this.services.answerTimeoutMs) },
    );
    this.probes.add(client);
    try {
      return (await client.initialize()).authMethods.some(({ id }) => id === LOGIN_METHOD);
    } catch {
      return undefined;
    } finally {
      void client.stop().then(() => this.probes.delete(client));
    }
  }
}
