import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { explain } from '../../base/failure';
import { revealHidden } from '../../base/text';
import { branchNameFor } from '../../model/text/branch-name';
import { wholeOf } from '../context/attachments';
import { withStop } from '../review/progress';
import { plain } from '../ui/plain';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-commit';
/** Git's own mark. A message may have lines that start with `#`, so only what follows this is left out. */
const SCISSORS = '# ------------------------ >8 ------------------------';

interface Start {
  /** That of the chat or the worktree, which has one message at a time. */
  id: string;
  draft: (stop: AbortSignal) => Promise<string | undefined>;
  /** What the user starts from if the draft fails or is stopped. */
  fallback: string;
  notes: string[];
  /** Looks at the files again after an error, since a try with files that have changed would always fail. */
  renew: () => Promise<void>;
}

interface Editing {
  button: string;
  /** Resolves to whether the message is done with. Otherwise it stays open, as it does after a failure. */
  use(message: string): Promise<boolean>;
  isInUse?: boolean;
}

/** Commit messages as documents, with the files below them. Closing one cancels. */
export class CommitMessages extends ReadOnlyFiles implements vscode.CodeLensProvider {
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private readonly open = new Map<string, Editing>();
  private readonly saved = new Map<string, Uint8Array>();

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
    );
  }

  /** One that is open already is kept, and gets the new notes. Otherwise the agent drafts it. */
  async edit({ id, draft, fallback, notes, renew }: Start, button: string, use: Editing['use']): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${id}/COMMIT_EDITMSG` });
    const message =
      (tabsOf(uri).length > 0 && messageIn(await vscode.workspace.openTextDocument(uri))) ||
      (await withStop(t('Writing a commit message…'), draft).then(undefined, (error: unknown) => {
        void vscode.window.showWarningMessage(t('The agent wrote no message. {0}', plain(explain(error), 300)));
        return undefined;
      }));
    const below = [t('Nothing below this line goes into the message.'), t('Close this tab to cancel.'), '', ...notes];
    const text = [
      message ?? fallback,
      '',
      SCISSORS,
      ...below.map((line) => `# ${revealHidden(line).replaceAll('\n', ' ')}`.trimEnd()),
      '',
    ].join('\n');
    this.open.set(uri.path, {
      button,
      use: (edited) =>
        use(edited).catch(async (error: unknown) => {
          await Promise.allSettled([renew()]);
          throw error;
        }),
    });
    this.writeFile(uri, Buffer.from(text));
    this.lensesChanged.fire();
    const document = await vscode.workspace.openTextDocument(uri, { encoding: 'utf8' });
    const editor = await vscode.window.showTextDocument(document, { preview: false });
    if (document.getText() !== text) await editor.edit((edit) => edit.replace(wholeOf(document), text));
    editor.selection = new vscode.Selection(0, 0, 0, 0);
    await document.save();
  }

  async accept(given?: vscode.Uri): Promise<void> {
    const uri = given ?? vscode.window.activeTextEditor?.document.uri;
    const editing = this.open.get(uri?.path ?? '');
    if (!uri || !editing)
      throw new Error(t('This message is from before a reload. Leave it open, and use the command again.'));
    if (editing.isInUse) return;
    editing.isInUse = true;
    try {
      const document = await vscode.workspace.openTextDocument(uri);
      const message = messageIn(document);
      if (!message) throw new Error(t('A commit needs a message.'));
      if (!(await editing.use(message))) return;
      await document.save();
      await vscode.window.tabGroups.close(tabsOf(uri));
      this.open.delete(uri.path);
    } finally {
      editing.isInUse = false;
    }
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const button = this.open.get(uri.path)?.button;
    const command = {
      title: `$(check)\u00a0${button ?? ''}`,
      command: 'cursorAcp.acceptCommitMessage',
      arguments: [uri],
    };
    return button ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command)] : [];
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const times = { ctime: 0, mtime: 0 };
    if (!uri.path.endsWith('EDITMSG')) return { ...times, type: vscode.FileType.Directory, size: 0 };
    return { ...times, type: vscode.FileType.File, size: this.readFile(uri).length };
  }

  /** A tab can outlast a reload, and the editor brings back its unsaved text only if the file is there. */
  readFile(uri: vscode.Uri): Uint8Array {
    return this.saved.get(uri.path) ?? new Uint8Array();
  }

  override readonly writeFile = (uri: vscode.Uri, content: Uint8Array): void => {
    this.saved.set(uri.path, content);
  };
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}

function messageIn(document: vscode.TextDocument): string {
  const [message = ''] = document.getText().replaceAll('\r\n', '\n').split(SCISSORS);
  return message.trim();
}

/** Undefined if the user backs out. */
export async function askForBranchName(
  title: string,
  message: string,
  faultOf: (name: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    title,
    prompt: t('The name of the new branch'),
    value: branchNameFor(message),
    ignoreFocusOut: true,
    validateInput: (text) => faultOf(text.trim()),
  });
  return name?.trim();
}
