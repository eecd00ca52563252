import { realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { resolveLinks } from '../../files/paths';
import type { UnsavedFiles } from '../../review/pending/file-views';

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
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    if ((await realPath(document.uri.fsPath)) === (await realPath(path))) return document;
  }
  return undefined;
}

/** An undo asks for each of its files, and a trip to the thread pool for each would take most of its time. */
async function realPath(path: string): Promise<string> {
  try {
    return realpathSync.native(path);
  } catch {
    return resolveLinks(path);
  }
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
