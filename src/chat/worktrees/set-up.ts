// The commands of `.cursor/worktrees.json`, which run only as the user last saw and allowed them.
import { existsSync } from 'node:fs';
import { dirname, extname, join, relative, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as z from 'zod';
import type { Command } from '../../agent/launch/command';
import { ProcessGroup } from '../../agent/launch/process';
import { isAborted } from '../../base/abort';
import type { Mask } from '../../base/mask';
import type { Worktree } from '../../checkout/worktrees/records';
import { parseConfig, readConfigText, readExactConfigText } from '../../files/config-file';
import { findExecutable, isExecutable, type Machine } from '../../files/executables';
import { hashOfText, storedNameOf } from '../../files/hashes';
import { resolveLinks } from '../../files/paths';
import { readIfPresent, writePrivate } from '../../files/private-files';
import type { TextFiles } from '../../files/text-files';
import type { Notice } from '../../model/entries';
import { plainOutput } from '../../model/text/terminal-output';

const KEPT_CHARACTERS = 3000;

const stepsSchema = z.union([z.string(), z.array(z.string())]).optional();
const configSchema = z.object({
  'setup-worktree': stepsSchema,
  'setup-worktree-unix': stepsSchema,
  'setup-worktree-windows': stepsSchema,
});

export interface SetUp {
  /** The JSON file. */
  file: string;
  /** Where it runs, and the same place in the project. */
  cwd: string;
  root: string;
  commands: string[];
  script?: { name: string; path: string; text: string };
}

/** Undefined if there is nothing to run. Fails if the file is broken. */
export async function readSetUp(
  worktree: Worktree,
  files: TextFiles,
  { platform }: Machine,
): Promise<SetUp | undefined> {
  const project = resolveLinks(worktree.projectRoot);
  const places = [worktree.folder, worktree.path].map((cwd) => ({
    cwd,
    root: resolve(project, relative(worktree.folder, cwd)),
  }));
  const found = places
    .flatMap((place) =>
      [place.cwd, place.root].map((folder) => ({ ...place, file: join(folder, '.cursor', 'worktrees.json') })),
    )
    .find(({ file }) => existsSync(file));
  if (!found) return undefined;
  const config = parseConfig(found.file, await readExactConfigText(files, found.file), configSchema);
  const steps =
    config[platform === 'win32' ? 'setup-worktree-windows' : 'setup-worktree-unix'] ?? config['setup-worktree'];
  if (!steps?.length) return undefined;
  if (Array.isArray(steps)) return { ...found, commands: steps };
  const path = resolve(dirname(found.file), steps);
  if (!existsSync(path)) throw new Error(t('{0} names the script {1}, which is not there.', found.file, steps));
  return { ...found, commands: [], script: { name: steps, path, text: await readConfigText(files, path) } };
}

/** By project, the set-up that the user allowed last. */
export class SetUpConsents {
  constructor(private readonly storage: string) {}

  async has(projectRoot: string, setUp: SetUp): Promise<boolean> {
    return (await readIfPresent(this.fileFor(projectRoot))) === fingerprintOf(setUp);
  }

  give(projectRoot: string, setUp: SetUp): Promise<void> {
    return writePrivate(this.fileFor(projectRoot), fingerprintOf(setUp));
  }

  private fileFor(projectRoot: string): string {
    return join(this.storage, 'set-ups', storedNameOf(resolveLinks(projectRoot)));
  }
}

export function fingerprintOf({ commands, script }: SetUp): string {
  return hashOfText(JSON.stringify([commands, script?.name, script?.text]));
}

interface Run {
  machine: Machine;
  mask: Mask;
  stop: AbortSignal;
  onOutput: (text: string) => void;
}

/** Runs the steps in order, up to one that fails. Returns what the chat is to say of it. */
export async function runSetUp(setUp: SetUp, { machine, mask, stop, onOutput }: Run): Promise<Notice> {
  let output = '';
  const show = (text: string): void => {
    output = (output + text).slice(-KEPT_CHARACTERS);
    onOutput(text);
  };
  const unfinished = (text: string): Notice => ({ level: 'warning', text, detail: plainOutput(output).trim() });
  for (const { label, ...program } of await stepsOf(setUp, machine)) {
    if (stop.aborted) break;
    show(mask.text(`> ${label}\n`));
    const process = new ProcessGroup(
      { ...program, env: { ...machine.env, ROOT_WORKTREE_PATH: setUp.root } },
      setUp.cwd,
    );
    const end = (): void => void process.stop();
    stop.addEventListener('abort', end);
    process.stdin.end();
    for (const stream of [process.stdout, process.stderr]) {
      const masked = mask.stream();
      stream.setEncoding('utf8').on('data', (text: string) => show(masked.write(text)));
      stream.on('end', () => show(masked.end()));
    }
    const { code, signal, error } = await process.exited;
    await process.stop();
    stop.removeEventListener('abort', end);
    if (code !== 0 && !isAborted(stop))
      return unfinished(
        t(
          'The set-up ended at "{0}", which failed ({1}).',
          label,
          error?.message ?? signal ?? t('exit code {0}', code ?? ''),
        ),
      );
  }
  return stop.aborted
    ? unfinished(t('You stopped the set-up.'))
    : { level: 'info', text: t('The set-up commands have run.') };
}

/** Cursor's own examples need bash, and on Windows cmd.exe. */
async function stepsOf(
  { commands, script }: SetUp,
  machine: Machine,
): Promise<(Omit<Command, 'env'> & { label: string })[]> {
  const isWindows = machine.platform === 'win32';
  const bash = isWindows ? undefined : ((await findExecutable(machine, 'bash')) ?? '/bin/sh');
  if (!script) return commands.map((command) => ({ label: command, command, args: [], shell: bash ?? true }));
  const { name: label, path } = script;
  if (bash)
    return [{ label, ...((await isExecutable(path)) ? { command: path, args: [] } : { command: bash, args: [path] }) }];
  if (extname(path).toLowerCase() !== '.ps1') return [{ label, command: path, args: [] }];
  const command = (await findExecutable(machine, 'pwsh')) ?? (await findExecutable(machine, 'powershell'));
  if (!command) throw new Error(t('{0} needs PowerShell, which was not found.', label));
  return [{ label, command, args: ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-File', path] }];
}
