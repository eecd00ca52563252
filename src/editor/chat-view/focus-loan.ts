import * as vscode from 'vscode';
import { setContextKey } from '../ui/context-key';

/**
 * When a pick that took the focus from a webview closes, VS Code gives the focus to the editor, and the next keys
 * land in a file. This returns it, unless the user has gone elsewhere. Only a key binding can tell Escape from that.
 */
export class FocusLoan {
  private giveBack?: () => void;

  /** `ask` shows a pick, and resolves to something falsy if it was left or covered. */
  async lend<T>(giveBack: () => void, ask: () => Promise<T>): Promise<T> {
    this.hold(giveBack);
    try {
      const result = await ask();
      if (result) giveBack();
      return result;
    } finally {
      if (this.giveBack === giveBack) this.hold(undefined);
    }
  }

  async escape(): Promise<void> {
    const { giveBack } = this;
    await vscode.commands.executeCommand('workbench.action.closeQuickOpen');
    giveBack?.();
  }

  private hold(giveBack: (() => void) | undefined): void {
    this.giveBack = giveBack;
    void setContextKey('pickHasChatFocus', giveBack !== undefined);
  }
}
