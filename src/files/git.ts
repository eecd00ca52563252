import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { closeSync, existsSync, openSync } from '../base/fs';
import { variable, type Machine } from './executables';
import { findGit, GitMissing } from './find-git';
import { failureOf, UntrustedRepository } from './git-failures';

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const MAX_ERROR_CHARACTERS = 2000;
const MAX_HOOK_CHARACTERS = 200_000;
const TIMEOUT_MS = 60_000;
const LEAVING_MS = 2000;
const NO_HOOKS = [
  // Nothing can lie under a file, so no hook is found there, and Git LFS cannot install one.
  `core.hooksPath=${process.execPath}`,
  // The configuration can name hooks too. These are the events that our commands cause.
  ...['post-checkout', 'post-index-change', 'reference-transaction'].map((event) => `hook.${event}.enabled=false`),
];
const HARMLESS = ['core.fsmonitor=false', 'core.quotePath=false', 'core.longpaths=true', ...NO_HOOKS].flatMap((one) => [
  '-c',
  one,
]);
/** An inherited GIT_DIR or GIT_INDEX_FILE would point git at another repository. The user's configuration stays. */
const NOT_INHERITED = /^GIT_(?!CONFIG_|EXEC_PATH$)/i;

const OF_ANOTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/i;
const QUIET = {
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone would go to the network for a file that it lacks. An old git knows only the second.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  LANGUAGE: 'en',
};

export interface GitOptions {
  input?: string | Buffer;
  /** In place of `input`. Git gets all of it, even if we are killed. */
  inputFile?: string;
  /** A file to use in place of the index. */
  index?: string;
  /** For work that grows with the repository. It takes the place of the usual time limit. */
  stop?: AbortSignal;
  /** As the user's own git: with their hooks, their identity and whatever those need. Only for a commit. */
  asUser?: boolean;
}

/** Runs git commands. Only a command of ours whose name says so may run one that writes. */
export class Git {
  private found?: { among: string; file: string };

  /** `told` gives the places that the editor has for git, the likeliest first. */
  constructor(
    private readonly machine: () => Machine,
    private readonly told: () => string[] = () => [],
  ) {}

  async run(cwd: string, ...args: string[]): Promise<string> {
    return (await this.bytes(cwd, args)).toString();
  }

  async bytes(cwd: string, args: string[], options?: GitOptions): Promise<Buffer> {
    const chunks: Buffer[] = [];
    await this.stream(cwd, args, (chunk) => chunks.push(chunk), options);
    return Buffer.concat(chunks);
  }

  /** Hands over the output as it comes, so that a long one is never all in memory. */
  async stream(
    cwd: string,
    args: string[],
    take: (chunk: Buffer) => unknown,
    { input, inputFile, index, stop, asUser }: GitOptions = {},
  ): Promise<void> {
    const machine = this.machine();
    const git = await this.find(machine);
    const leftOut = asUser ? OF_ANOTHER_REPOSITORY : NOT_INHERITED;
    const inherited = Object.fromEntries(Object.entries(machine.env).filter(([name]) => !leftOut.test(name)));
    const env = { ...inherited, ...(!asUser && QUIET), ...(index && { GIT_INDEX_FILE: index }) };
    const file = inputFile === undefined ? undefined : openSync(inputFile, 'r');
    const detached = asUser && process.platform !== 'win32';
    const child = spawn(git, asUser ? args : [...HARMLESS, ...args], {
      cwd,
      env,
      detached,
      windowsHide: true,
      stdio: [file ?? 'pipe', 'pipe', 'pipe'],
      signal: stop ?? AbortSignal.timeout(TIMEOUT_MS),
    });
    if (file !== undefined) closeSync(file);
    let [problem, size] = ['', 0];
    // A git that has left without reading says why in its exit.
    child.stdin?.on('error', () => undefined).end(input);
    child.stderr
      ?.setEncoding('utf8')
      .on(
        'data',
        (text: string) => (problem = (problem + text).slice(asUser ? -MAX_HOOK_CHARACTERS : -MAX_ERROR_CHARACTERS)),
      );
    child.stdout?.on('data', (chunk: Buffer) =>
      (size += chunk.length) > MAX_OUTPUT_BYTES ? child.kill() : take(chunk),
    );
    const closed = new Promise((resolve) => child.on('close', resolve));
    const leaving = (): Promise<unknown> => Promise.race([closed, delay(LEAVING_MS, undefined, { ref: false })]);
    const [code, signal] = (await once(child, asUser ? 'exit' : 'close').catch(async (error: unknown) => {
      if (detached) interruptGroup(child.pid);
      // What it was writing can be cleared away only once it has gone.
      if (stop?.aborted) await leaving();
      throw error;
    })) as [number | null, string | null];
    // What a hook leaves running keeps git's output open.
    if (asUser) await leaving();
    problem ||= signal ?? '';
    if (code !== 0 || size > MAX_OUTPUT_BYTES) throw failureOf(args, problem.trim(), code);
  }

  /** Throws if git is missing, or will not say. */
  async isInRepository(folder: string): Promise<boolean> {
    const answer = await this.run(folder, 'rev-parse', '--is-inside-work-tree').catch((error: unknown) => {
      if (error instanceof GitMissing || error instanceof UntrustedRepository) throw error;
      return '';
    });
    return answer.trim() === 'true';
  }

  private async find(machine: Machine): Promise<string> {
    const told = this.told();
    const among = JSON.stringify([told, variable(machine, 'PATH')]);
    if (this.found?.among !== among || !existsSync(this.found.file))
      this.found = { among, file: await findGit(machine, told) };
    return this.found.file;
  }
}

/** As Ctrl+C does, which is when a hook puts back what it has set aside. */
function interruptGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGINT');
  } catch {
    // It has ended.
  }
}
