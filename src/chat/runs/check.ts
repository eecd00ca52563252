// Runs the user's command in the chat's folder, as a card with live output.
import { randomUUID } from 'node:crypto';
import { runShown } from '../../agent/launch/run-shown';
import { findExecutable, type Machine } from '../../files/executables';
import { plainOutput } from '../../model/text/terminal-output';
import type { ToolEntry } from '../../model/transcript/entries';
import type { Timeline } from '../timeline';

const KEPT_CHARACTERS = 20_000;
/** Each update is stored whole, so one that runs for long is shown less often. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 3000];

export interface CheckResult {
  /** That of its card. */
  id: string;
  /** Null if it was ended, or could not start. */
  exitCode: number | null;
  /** The end of it, masked. */
  output: string;
}

/** It gets the machine's own variables, among which there is no stored credential. */
export async function runCheck(
  command: string,
  { timeline, machine, stop }: { timeline: Timeline; machine: Machine; stop: AbortSignal },
): Promise<CheckResult> {
  const shell = machine.platform === 'win32' ? true : ((await findExecutable(machine, 'bash')) ?? '/bin/sh');
  const id = randomUUID();
  const card: ToolEntry = {
    id,
    kind: 'tool',
    toolKind: 'execute',
    title: command,
    command,
    status: 'running',
    isCheck: true,
    diffs: [],
    locations: [],
  };
  timeline.put(card);

  let [output, pauseMs] = ['', FIRST_PAUSE_MS];
  let timer: NodeJS.Timeout | undefined;
  const show = (): void => {
    [timer, pauseMs] = [undefined, Math.min(1.2 * pauseMs, LONGEST_PAUSE_MS)];
    timeline.put({ ...card, output: plainOutput(output) });
  };
  const take = (text: string): void => {
    output = (output + text).slice(-KEPT_CHARACTERS);
    timer ??= setTimeout(show, pauseMs);
  };
  const { code, signal, error } = await runShown(
    { command, args: [], env: machine.env, shell },
    timeline.status.identity.folder ?? '',
    { mask: timeline.mask, stop, onOutput: take },
  );
  clearTimeout(timer);
  const whole = [plainOutput(output), error?.message ?? (stop.aborted ? null : signal)].filter(Boolean).join('\n');
  const exitCode = stop.aborted ? null : code;
  const status = stop.aborted ? 'stopped' : code === 0 ? 'completed' : 'failed';
  timeline.put({ ...card, status, output: whole, exitCode: exitCode ?? undefined });
  return { id, exitCode, output: whole };
}
