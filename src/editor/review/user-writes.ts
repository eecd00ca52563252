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
  const before = (event: { waitUntil(task: Thenable<unknown>): void }, uris: readonly vscode.Uri[]): void =>
    event.waitUntil(Promise.race([attributors.beforeSave(...pathsOf(uris)), delay(SAVE_PATIENCE_MS)]));
  const after = (uris: readonly vscode.Uri[]): void => void attributors.afterSave(...pathsOf(uris));
  const endsOf = ({ files }: vscode.FileRenameEvent): vscode.Uri[] => files.flatMap((one) => [one.oldUri, one.newUri]);
  const afterSave = ({ uri }: { uri: vscode.Uri }): void => {
    after([uri]);
    for (const { changes, status } of uri.scheme === 'file' ? chats.all : []) {
      if (!isBusy(status.conversation))
        changes.followSave(nameOnDisk(status.identity.folder ?? '', uri.fsPath)).catch(() => undefined);
    }
  };
  const { workspace } = vscode;
  return vscode.Disposable.from(
    pollWhileFocused(chats),
    workspace.onWillSaveTextDocument((event) => event.document.isDirty && before(event, [event.document.uri])),
    workspace.onDidSaveTextDocument(afterSave),
    workspace.onWillSaveNotebookDocument((event) => before(event, [event.notebook.uri])),
    workspace.onDidSaveNotebookDocument(afterSave),
    workspace.onWillCreateFiles((event) => before(event, event.files)),
    workspace.onDidCreateFiles(({ files }) => after(files)),
    workspace.onWillDeleteFiles((event) => before(event, event.files)),
    workspace.onDidDeleteFiles(({ files }) => after(files)),
    workspace.onWillRenameFiles((event) => before(event, endsOf(event))),
    workspace.onDidRenameFiles((event) => after(endsOf(event))),
  );
}

/** A chat that works refreshes its own list. */
function pollWhileFocused(chats: Chats): vscode.Disposable {
  // A list that cannot be derived just now simply stays as it is.
  const refresh = (): void => void chats.active.changes.list.refresh().catch(() => undefined);
  // An undo under way would have each file that it writes derived twice.
  const poll = (): void => void chats.active.changes.settled().then(refresh);
  let timer = vscode.window.state.focused ? setInterval(poll, POLL_MS) : undefined;
  return vscode.Disposable.from(
    { dispose: () => clearInterval(timer) },
    chats.onChange(refresh),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused === (timer !== undefined)) return;
      clearInterval(timer);
      timer = focused ? setInterval(poll, POLL_MS) : undefined;
      if (focused) poll();
    }),
  );
}

function pathsOf(uris: readonly vscode.Uri[]): string[] {
  return uris.flatMap(({ scheme, fsPath }) => (scheme === 'file' ? fsPath : []));
}
