import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { t } from '@vscode/l10n';
import { findExecutable, type Machine } from './executables';

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const MAX_ERROR_CHARACTERS = 2000;
const TIMEOUT_MS = 60_000;
const HARMLESS = ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false'];

export class GitFailure extends Error {
  constructor(
    message: string,
    readonly exitCode: number | null,
  ) {
    super(message);
  }
}

/** Runs git commands that only read. */
export class Git {
  constructor(private readonly machine: () => Machine) {}

  async isInstalled(): Promise<boolean> {
    return (await findExecutable(this.machine(), 'git')) !== undefined;
  }

  async run(cwd: string, ...args: string[]): Promise<string> {
    return (await this.bytes(cwd, args)).toString();
  }

  async bytes(cwd: string, args: string[], input?: string): Promise<Buffer> {
    const chunks: Buffer[] = [];
    await this.stream(cwd, args, (chunk) => chunks.push(chunk), input);
    return Buffer.concat(chunks);
  }

  /** Hands over the output as it comes, so that a long one is never all in memory. */
  async stream(cwd: string, args: string[], take: (chunk: Buffer) => unknown, input?: string): Promise<void> {
    const machine = this.machine();
    const git = await findExecutable(machine, 'git');
    if (!git) throw new Error(t('Git was not found on PATH.'));
    // An inherited GIT_DIR or GIT_INDEX_FILE would point git at another repository.
    const inherited = Object.fromEntries(Object.entries(machine.env).filter(([name]) => !/^GIT_/i.test(name)));
    // A partial clone would go to the network for a file that it lacks.
    const env = { ...inherited, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1' };
    const child = spawn(git, [...HARMLESS, ...args], {
      cwd,
      env,
      windowsHide: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    let [problem, size] = ['', 0];
    // A git that has left without reading says why in its exit.
    child.stdin.on('error', () => undefined).end(input);
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (problem = (problem + text).slice(-MAX_ERROR_CHARACTERS)));
    child.stdout.on('data', (chunk: Buffer) =>
      (size += chunk.length) > MAX_OUTPUT_BYTES ? child.kill() : take(chunk),
    );
    const [code] = (await once(child, 'close')) as [number | null];
    if (code !== 0 || size > MAX_OUTPUT_BYTES) throw new GitFailure(`git ${args.join(' ')}: ${problem.trim()}`, code);
  }

  async isInRepository(folder: string): Promise<boolean> {
    return (await this.run(folder, 'rev-parse', '--is-inside-work-tree').catch(() => '')).trim() === 'true';
  }
}
