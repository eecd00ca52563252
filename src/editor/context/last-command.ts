import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { textAttachment } from '../../model/message/attached';
import { plainOutput, screenOf } from '../../model/text/terminal-output';
import type { Attachment } from '../../model/transcript/entries';
import { terminalText } from './terminal-text';

const KEPT_CHARACTERS = 200_000;

interface Run {
  execution: vscode.TerminalShellExecution;
  output: string;
  end?: { exitCode: number | undefined };
}

/** Remembers each terminal's last command, since the editor gives its output only while it runs. */
export class LastCommands implements vscode.Disposable {
  private readonly runs = new WeakMap<vscode.Terminal, Run>();
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => void this.follow(terminal, execution)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      const run = this.runs.get(terminal);
      if (run?.execution === execution) run.end = { exitCode };
    }),
  );

  /** That of the active terminal. Fails with the reason why there is none. */
  async attachment(): Promise<Attachment> {
    const terminal = vscode.window.activeTerminal;
    if (!terminal) throw new Error(t('No terminal is open.'));
    const run = this.runs.get(terminal);
    if (!run && !terminal.shellIntegration)
      throw new Error(
        t(
          'This terminal has no shell integration, so its commands cannot be read. Select the text, and use Add to Chat.',
        ),
      );
    if (!run)
      throw new Error(
        t(
          'No command has run in this terminal since Cursor ACP was started. Run it again, or select the text and use Add to Chat.',
        ),
      );
    const { execution, end } = run;
    // The editor can miss all of the output of a command that ends at once.
    const output = run.output || (end ? await terminalText('copyLastCommandOutput') : '');
    const shown = plainOutput(screenOf(output)).trimEnd();
    const isCut = output.split('\n').length > shown.split('\n').length + 2;
    const outcome = end ? `Exit code: ${end.exitCode ?? 'unknown'}` : 'Still running';
    const lines = [`$ ${execution.commandLine.value}`, isCut && '[only the end of the output]', shown, outcome];
    return textAttachment(t('Last Command'), lines.filter(Boolean).join('\n'));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async follow(terminal: vscode.Terminal, execution: vscode.TerminalShellExecution): Promise<void> {
    if (!execution.commandLine.value.trim()) return;
    const run: Run = { execution, output: '' };
    this.runs.set(terminal, run);
    for await (const data of execution.read()) {
      run.output += data;
      if (run.output.length > 2 * KEPT_CHARACTERS) run.output = run.output.slice(-KEPT_CHARACTERS);
    }
  }
}
