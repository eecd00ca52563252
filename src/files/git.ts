import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { t } from '@vscode/l10n';
import { findExecutable, type Machine } from './executables';

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const TIMEOUT_MS = 60_000;

/** Runs git commands that only read. */
export class Git {
  constructor(private readonly machine: () => Machine) {}

  async isInstalled(): Promise<boolean> {
    return (await findExecutable(this.machine(), 'git')) !== undefined;
  }

  async run(cwd: string, ...args: string[]): Promise<string> {
    const machine = this.machine();
    const git = await findExecutable(machine, 'git');
    if (!git) throw new Error(t('Git was not found on PATH.'));
    // An inherited GIT_DIR or GIT_INDEX_FILE would point git at another repository.
    const env = Object.fromEntries(Object.entries(machine.env).filter(([name]) => !/^GIT_/i.test(name)));
    const harmless = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false'];
    const options = { cwd, env, maxBuffer: MAX_OUTPUT_BYTES, timeout: TIMEOUT_MS, windowsHide: true };
    return (await promisify(execFile)(git, [...harmless, ...args], options)).stdout;
  }

  /** Undefined outside a repository, and before its first commit. */
  async head(folder: string): Promise<string | undefined> {
    return (await this.run(folder, 'rev-parse', '--verify', '--quiet', 'HEAD').catch(() => '')).trim() || undefined;
  }

  async isInRepository(folder: string): Promise<boolean> {
    return (await this.run(folder, 'rev-parse', '--is-inside-work-tree').catch(() => '')).trim() === 'true';
  }
}
