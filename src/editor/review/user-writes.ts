import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats';
import type { Snapshots } from '../../review/snapshots';
import { pendingIn } from './hunk-marks';

/** Tells review of the files that the user saves. */
export function followUserWrites(chats: Chats, snapshots: Snapshots): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document: { uri, isDirty } }) => {
      if (isDirty && uri.scheme === 'file') snapshots.writes.fire({ path: uri.fsPath, by: 'user' });
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      const { chat, path } = pendingIn(chats.active, uri) ?? {};
      // A file that cannot be compared simply stays listed.
      if (chat && path) chat.changes.keep((review) => review.dropIfRestored(path)).catch(() => undefined);
    }),
  );
}
