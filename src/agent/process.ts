import type { ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import spawn from 'cross-spawn';
import type { Log } from '../model/log';
import type { Redactor } from './redactor';

/** VS Code allows a closing window 5 s, and Cursor can take longer than that to leave by itself. */
const KILL_AFTER_MS = 2000;
/** A grandchild can hold the pipes open for ever, so the last output is awaited only this long. */
const DRAIN_MS = 250;
const STDERR_TAIL_CHARACTERS = 4000;
const STDERR_TAIL_LINES = 12;
const STDERR_LOGGED_PER_SECOND = 100_000;

export interface Command {
  /** An absolute path. */
  command: string;
  args: string[];
  env: Record<string, string | undefined>;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the program could not be started. */
  error?: Error;
}

/** A child in a process group of its own, so that whatever it starts can be ended with it. */
export class AgentProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves when the process has gone and its output has been read. */
  readonly exited: Promise<Exit>;
  private readonly child: ChildProcess;
  private stderr = '';
  private stopping?: Promise<void>;

  constructor({ command, args, env }: Command, cwd: string, redactor: Redactor, log: Log) {
    const child = spawn(command, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
    const { stdin, stdout, stderr } = child;
    if (!stdin || !stdout || !stderr) throw new Error(`Could not open pipes to ${command}`);
    this.child = child;
    this.stdin = stdin.on('error', (error) => log.info(`stdin: ${error.message}`));
    this.stdout = stdout;
    this.readStderr(stderr, redactor, log);
    this.exited = new Promise<Exit>((resolve) => {
      child.on('error', (error) => resolve({ code: null, signal: null, error }));
      child.on('exit', (code, signal) => resolve({ code, signal }));
    }).then(async (exit) => {
      void this.stop();
      // What is left fits in the pipe, so back-pressure has nothing more to protect.
      stdout.on('pause', () => stdout.resume()).resume();
      await Promise.race([Promise.allSettled([finished(stdout), finished(stderr)]), delay(DRAIN_MS)]);
      stdout.destroy();
      stderr.destroy();
      return exit;
    });
  }

  get stderrTail(): string {
    return this.stderr.trimEnd().split('\n').slice(-STDERR_TAIL_LINES).join('\n');
  }

  stop(): Promise<void> {
    this.stopping ??= this.endTree();
    return this.stopping;
  }

  private async endTree(): Promise<void> {
    const { pid } = this.child;
    this.stdin.end();
    if (pid === undefined) return;
    if (process.platform === 'win32') {
      if (this.child.exitCode === null) await killWindowsTree(pid);
      return;
    }
    const deadline = Date.now() + KILL_AFTER_MS;
    signalGroup(pid, 'SIGTERM');
    while (signalGroup(pid, 0)) {
      if (Date.now() >= deadline) {
        signalGroup(pid, 'SIGKILL');
        return;
      }
      await delay(20);
    }
  }

  private readStderr(stderr: Readable, redactor: Redactor, log: Log): void {
    const redacted = redactor.stream();
    let second = 0;
    let logged = 0;
    const take = (text: string): void => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_CHARACTERS);
      const now = Math.floor(Date.now() / 1000);
      if (now !== second) [second, logged] = [now, 0];
      if (logged > STDERR_LOGGED_PER_SECOND || !text.trim()) return;
      logged += text.length;
      log.info(`stderr: ${text.trimEnd()}${logged > STDERR_LOGGED_PER_SECOND ? '\n(flood; some is left out)' : ''}`);
    };
    stderr.setEncoding('utf8');
    stderr.on('data', (chunk: string) => take(redacted.write(chunk)));
    stderr.on('end', () => take(redacted.end()));
  }
}

/** False if the group no longer exists. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

function killWindowsTree(pid: number): Promise<unknown> {
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  const killer = spawn(taskkill, ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  return new Promise((resolve) => killer.on('exit', resolve).on('error', resolve));
}
