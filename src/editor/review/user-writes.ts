import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats';
import type { Snapshots } from '../../checkout/snapshots';
import { nameIn } from '../../files/paths';
import { isBusy } from '../../model/status';

/** Tells review of the files that the user saves. */
export function followUserWrites(chats: Chats, snapshots: Snapshots): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document: { uri, isDirty } }) => {
      if (isDirty && uri.scheme === 'file') snapshots.writes.fire({ path: uri.fsPath, by: 'user' });
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      for (const { changes, status } of uri.scheme === 'file' ? chats.all : []) {
        if (isBusy(status.conversation)) continue;
        // A file that cannot be compared simply stays listed.
        changes
          .keep((review) => review.followSave(nameIn(status.identity.folder ?? '', uri.fsPath)))
          .catch(() => undefined);
      }
    }),
  );
}
