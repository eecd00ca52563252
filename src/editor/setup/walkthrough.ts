import * as vscode from 'vscode';
import type { Conversations } from '../../api/conversation';
import { setContextKey } from '../ui/context-key';

/** Ticks a step of the walkthrough when it has worked, and not when its button is clicked. */
export function tickWalkthrough(chats: Conversations): void {
  chats.onFinished(({ outcome }) => outcome !== 'blocked' && reachStep('hasChatted'));
}

export async function openWalkthrough(): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', 'cursor-acp.cursor-acp#cursorAcp.start');
  // The first call of a window is what makes VS Code load the extensions' walkthroughs, so it can show another.
  await open();
  await open();
  // VS Code ignores a condition that held before it loaded the walkthroughs, so each step has a second with this key.
  reachStep('hasOpenedWalkthrough');
}

export function reachStep(step: string): void {
  void setContextKey(step, true);
}
