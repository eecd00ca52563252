import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { explain } from '../../base/failure';
import { revealHidden } from '../../base/text';
import { branchNameFor } from '../../model/text/branch-name';
import { withStop } from '../review/progress';
import { plain } from '../ui/plain';
import { ReadOnlyFiles } from '../ui/read-only-files';

const SCHEME = 'cursor-acp-commit';
/** Git's own mark. A message may have lines that start with `#`, so only what follows this is left out. */
const SCISSORS = '# ------------------------ >8 ------------------------';

interface Editing {
  text: string;
  button: string;
  /** Resolves to whether the message is done with. Otherwise it stays open, as it does after a failure. */
  use(message: string): Promise<boolean>;
  isInUse?: boolean;
}

/** Commit messages as documents, with the files below them. Closing one cancels. */
export class CommitMessages extends ReadOnlyFiles implements vscode.CodeLensProvider {
  private readonly open = new Map<string, Editing>();

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
    );
  }

  /** Has the agent draft it. If that fails or is stopped, the user starts from `fallback`. */
  async edit(
    {
      draft,
      fallback,
      notes,
    }: { draft: (stop: AbortSignal) => Promise<string | undefined>; fallback: string; notes: string[] },
    button: string,
    use: Editing['use'],
  ): Promise<void> {
    const drafted = await withStop(t('Writing a commit message…'), draft).then(undefined, (error: unknown) => {
      void vscode.window.showWarningMessage(t('The agent wrote no message. {0}', plain(explain(error), 300)));
      return undefined;
    });
    const below = [t('Nothing below this line goes into the message. Close this tab to cancel.'), '', ...notes];
    const lines = [
      drafted ?? fallback,
      '',
      SCISSORS,
      ...below.map((line) => `# ${revealHidden(line).replaceAll('\n', ' ')}`.trimEnd()),
      '',
    ];
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${randomUUID()}/COMMIT_EDITMSG` });
    this.open.set(uri.path, { text: lines.join('\n'), button, use });
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(uri, { encoding: 'utf8' }), {
      preview: false,
    });
  }

  async accept(given?: vscode.Uri): Promise<void> {
    const uri = given ?? vscode.window.activeTextEditor?.document.uri;
    const editing = this.open.get(uri?.path ?? '');
    if (!uri || !editing || editing.isInUse) return;
    editing.isInUse = true;
    try {
      const document = await vscode.workspace.openTextDocument(uri);
      const [message = ''] = document.getText().replaceAll('\r\n', '\n').split(SCISSORS);
      if (!message.trim()) throw new Error(t('A commit needs a message.'));
      if (!(await editing.use(message.trim()))) return;
      await document.save();
      const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
      await vscode.window.tabGroups.close(
        tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.path === uri.path),
      );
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

  readFile(uri: vscode.Uri): Uint8Array {
    const editing = this.open.get(uri.path);
    if (!editing) throw vscode.FileSystemError.FileNotFound(uri);
    return Buffer.from(editing.text);
  }

  override readonly writeFile = (uri: vscode.Uri, content: Uint8Array): void => {
    const editing = this.open.get(uri.path);
    if (!editing) throw vscode.FileSystemError.FileNotFound(uri);
    editing.text = new TextDecoder().decode(content);
  };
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
