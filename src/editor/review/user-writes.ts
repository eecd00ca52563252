import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Conversations } from '../../api/conversation';
import type { Features } from '../../api/features';
import type { Review } from '../../api/review';
import { markedChats } from './hunk-targets';

/** VS Code drops a listener that holds up saves. */
const SAVE_PATIENCE_MS = 300;
/** Polled, since the editor's watcher leaves out git's folder and whatever the user has excluded. */
const POLL_MS = 1000;

/** Tells review of what the user does to files: with the editor, with git or with anything else. */
export function followUserWrites({ conversations, review }: Features): vscode.Disposable {
  const note = (type: 'willWrite' | 'wrote' | 'saved', uris: readonly vscode.Uri[]): Promise<void> =>
    review.noteUserEvent({ type, paths: pathsOf(uris) });
  const before = (event: { waitUntil(task: Thenable<unknown>): void }, uris: readonly vscode.Uri[]): void =>
    event.waitUntil(Promise.race([note('willWrite', uris), delay(SAVE_PATIENCE_MS)]));
  const after = (uris: readonly vscode.Uri[]): void => void note('wrote', uris);
  const endsOf = ({ files }: vscode.FileRenameEvent): vscode.Uri[] => files.flatMap((one) => [one.oldUri, one.newUri]);
  const afterSave = ({ uri }: { uri: vscode.Uri }): void => void note('saved', [uri]);
  const { workspace } = vscode;
  return vscode.Disposable.from(
    pollWhileFocused(conversations, review),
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
function pollWhileFocused(chats: Conversations, review: Review): vscode.Disposable {
  // A list that cannot be derived just now simply stays as it is.
  const poll = (): void => markedChats(chats).forEach((chat) => void review.refresh(chat).catch(() => undefined));
  let timer = vscode.window.state.focused ? setInterval(poll, POLL_MS) : undefined;
  return vscode.Disposable.from(
    { dispose: () => clearInterval(timer) },
    chats.onChange(poll),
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
