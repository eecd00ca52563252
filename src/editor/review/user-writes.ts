import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats';
import { nameOnDisk } from '../../files/paths';
import { isBusy } from '../../model/status';
import type { Attributors } from '../../review/attribution/attributors';

/** VS Code drops a listener that holds up saves. */
const SAVE_PATIENCE_MS = 300;
/** Polled, since the editor's watcher leaves out git's folder and whatever the user has excluded. */
const POLL_MS = 1000;

/** Tells review of what the user does to files: with the editor, with git or with anything else. */
export function followUserWrites(chats: Chats, attributors: Attributors): vscode.Disposable {
  // A list that cannot be derived just now simply stays as it is.
  const refresh = (): void => void chats.active.changes.list.refresh().catch(() => undefined);
  // An undo under way would have each file that it writes derived twice.
  const timer = setInterval(() => void chats.active.changes.settled().then(refresh), POLL_MS);
  return vscode.Disposable.from(
    { dispose: () => clearInterval(timer) },
    chats.onChange(refresh),
    vscode.workspace.onWillSaveTextDocument((event) => {
      const { uri, isDirty } = event.document;
      if (isDirty && uri.scheme === 'file')
        event.waitUntil(Promise.race([attributors.beforeSave(uri.fsPath), delay(SAVE_PATIENCE_MS)]));
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if (uri.scheme !== 'file') return;
      void attributors.afterSave(uri.fsPath);
      for (const { changes, status } of chats.all) {
        if (!isBusy(status.conversation))
          changes.followSave(nameOnDisk(status.identity.folder ?? '', uri.fsPath)).catch(() => undefined);
      }
    }),
  );
}
