import * as vscode from 'vscode';
import type { UnsavedFiles } from '../../api/ports';
import { readFile, realpath } from '../../base/fs';
import { resolveLinks } from '../../files/paths';

export const unsavedFiles: UnsavedFiles = {
  async read(path) {
    const document = await dirtyDocument(path);
    return document && Buffer.from(await vscode.workspace.encode(document.getText(), { encoding: document.encoding }));
  },

  async save(path) {
    const document = await dirtyDocument(path);
    if (!document) return true;
    const bytes = await readFile(path).catch(() => undefined);
    return bytes !== undefined && (await isReadFaithfully(bytes, document)) && document.save();
  },
};

export async function dirtyDocument(path: string): Promise<vscode.TextDocument | undefined> {
  const identityOf = (file: string): Promise<string> => realpath(file).catch(() => resolveLinks(file));
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    const { fsPath } = document.uri;
    if (fsPath === path || (await identityOf(fsPath)) === (await identityOf(path))) return document;
  }
  return undefined;
}

/** Saving a file that was opened in the wrong encoding destroys its text. That is not for an undo to decide. */
export async function isReadFaithfully(bytes: Uint8Array, { encoding }: vscode.TextDocument): Promise<boolean> {
  try {
    const text = await vscode.workspace.decode(bytes, { encoding });
    return Buffer.compare(await vscode.workspace.encode(text, { encoding }), bytes) === 0;
  } catch {
    return false;
  }
}
