import { extname } from 'node:path';
import { t } from '@vscode/l10n';
import type { Command } from '../../../agent/launch/command';
import { runShown, type Audience } from '../../../agent/launch/run-shown';
import { isAborted } from '../../../base/abort';
import { findExecutable, isExecutable, type Machine } from '../../../files/executables';
import { plainOutput } from '../../../model/text/terminal-output';
import type { Notice } from '../../../model/transcript/entries';
import type { SetUp } from './read';

const KEPT_CHARACTERS = 3000;
/** The cause is at the end, and the Output panel has the rest. */
const SHOWN_LINES = 6;

/** Runs the steps in order, up to one that fails. Returns what the chat is to say of it. */
export async function runSetUp(setUp: SetUp, machine: Machine, { mask, stop, onOutput }: Audience): Promise<Notice> {
  let output = '';
  const show = (text: string): void => {
    output = (output + text).slice(-KEPT_CHARACTERS);
    onOutput(text);
  };
  const unfinished = (text: string): Notice => ({
    level: 'warning',
    text,
    detail: plainOutput(output).trim().split('\n').slice(-SHOWN_LINES).join('\n'),
    remedy: 'runSetUp',
  });
  for (const { label, ...program } of await stepsOf(setUp, machine)) {
    if (stop.aborted) break;
    show(mask.text(`> ${label}\n`));
    const command = { ...program, env: { ...machine.env, ROOT_WORKTREE_PATH: setUp.root } };
    const { code, signal, error } = await runShown(command, setUp.cwd, { mask, stop, onOutput: show });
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
