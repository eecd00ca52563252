import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { TerminalRunner } from '../../api/ports';

/** The program is the terminal's own process, so no shell reads its path or arguments. */
export const runInTerminal: TerminalRunner = ({ command, args, env }, cwd, cancelled) => {
  const terminal = vscode.window.createTerminal({
    name: t('Sign In'),
    cwd,
    shellPath: command,
    shellArgs: args,
    env: { TERM: 'xterm-256color', ...env },
    // Otherwise a variable that was removed comes back, and the workspace's settings can add others.
    strictEnv: true,
    isTransient: true,
  });
  terminal.show();
  cancelled?.addEventListener('abort', () => terminal.dispose());
  return new Promise((resolve) => {
    const listener = vscode.window.onDidCloseTerminal((closed) => {
      if (closed !== terminal) return;
      listener.dispose();
      resolve(closed.exitStatus?.reason === vscode.TerminalExitReason.Process ? closed.exitStatus.code : undefined);
    });
  });
};
