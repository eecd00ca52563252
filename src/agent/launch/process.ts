import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import crossSpawn from 'cross-spawn';
import { thisMachine } from '../../files/executables';
import type { Command } from './command';
import { treeKiller } from './windows';

/** VS Code allows a closing window 5 s, and Cursor can take longer than that to leave by itself. */
const KILL_AFTER_MS = 2000;
/** A grandchild can hold the pipes open for ever, so the last output is awaited only this long. */
const DRAIN_MS = 250;

/** Reads a pipe from us, which ends only if we do. Its argument is the group's id. */
const GUARD = 'read -r _; kill -s TERM -- "-$1" && sleep 1; kill -s KILL -- "-$1"';

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the program could not be started. */
  error?: Error;
}

/** A child in a process group of its own, so that whatever it starts can be ended with it. */
export class ProcessGroup {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves when the process has gone and its output has been read. */
  readonly exited: Promise<Exit>;
  private readonly child: ChildProcess;
  /** Ends the group if the window is killed. On Windows, Node's job object does that for the child itself. */
  private readonly guard?: ChildProcess;
  private stopping?: Promise<void>;

  constructor({ command, args, env, shell }: Command, cwd: string) {
    const options = { cwd, env, shell, detached: process.platform !== 'win32', windowsHide: true };
    // cross-spawn starts batch files, but takes a shell's exit code 1 for a program that is missing.
    const child = shell ? spawn(command, args, options) : crossSpawn(command, args, options);
    const { stdin, stdout, stderr } = child;
    if (!stdin || !stdout || !stderr) throw new Error(`Could not open pipes to ${command}`);
    this.child = child;
    if (options.detached && child.pid !== undefined) {
      const stdio: StdioOptions = ['pipe', 'ignore', 'ignore'];
      this.guard = spawn('/bin/sh', ['-c', GUARD, 'guard', String(child.pid)], {
        cwd: '/',
        env: { PATH: process.env.PATH },
        detached: true,
        stdio,
      });
      this.guard.on('error', () => undefined);
    }
    // A broken pipe means that the process has gone, which `exited` reports.
    this.stdin = stdin.on('error', () => undefined);
    this.stdout = stdout;
    this.stderr = stderr;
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

  stop(): Promise<void> {
    this.stopping ??= this.endTree().finally(() => this.guard?.kill('SIGKILL'));
    return this.stopping;
  }

  private async endTree(): Promise<void> {
    const { pid } = this.child;
    this.stdin.end();
    if (pid === undefined) return;
    if (process.platform === 'win32') {
      if (this.child.exitCode === null) await killWindowsTree(pid);
      // In case a policy forbids taskkill.
      this.child.kill();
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
  const { command, args } = treeKiller(thisMachine(), pid);
  const killer = spawn(command, args, { stdio: 'ignore', windowsHide: true });
  return new Promise((resolve) => killer.on('exit', resolve).on('error', resolve));
}
