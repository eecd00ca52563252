import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { withEndingsOf } from '../base/diff/line-endings';
import { access, constants, mkdir, readFile, stat } from '../base/fs';
import { resolveLinks, unlessMissing } from '../files/paths';
import { MAX_FILE_BYTES, type TextFiles } from '../files/text-files';
import { writeWhole } from '../files/whole-file';
import { dirtyDocument, isReadFaithfully } from './review/unsaved-files';

export const textFiles: TextFiles = {
  async read(path) {
    const { document, saved } = await open(path);
    return { saved, unsaved: document.isDirty ? document.getText() : undefined };
  },

  async write(path, text, seen) {
    const existing = await open(path).catch(unlessMissing);
    const dirty = await dirtyDocument(path);
    if (existing && !existing.isFaithful) {
      const message = t(
        '{0} is not {1} text, so writing would damage it. Open it in its own encoding, or set files.encoding.',
        path,
        existing.document.encoding,
      );
      throw new Error(message);
    }
    const normalizeEol = (some?: string): string | undefined => some?.replaceAll('\r\n', '\n');
    const isStale =
      (dirty ?? seen) !== undefined && normalizeEol(dirty?.getText() ?? existing?.saved) !== normalizeEol(seen);
    // Saved first, so that the editor follows the write and its undo still reaches the user's text.
    if (isStale || (dirty && !(await dirty.save()))) {
      throw new Error(t('{0} has unsaved changes, or has been edited since. Save it or read all of it again.', path));
    }
    const content = existing ? withEndingsOf(existing.saved, text.replace(/^\uFEFF/, '')) : text;
    const encoding = existing?.document.encoding ?? 'utf8';
    const bytes = await vscode.workspace.encode(content, { encoding });
    if (existing && (await vscode.workspace.decode(bytes, { encoding })) !== content) {
      throw new Error(t('The text has characters that {0}, the encoding of {1}, cannot hold.', encoding, path));
    }
    // Replacing the file would get round its being read-only.
    await (existing ? access(path, constants.W_OK) : mkdir(dirname(path), { recursive: true }));
    await writeWhole(resolveLinks(path), bytes);
  },
};

/** The document knows the encoding, but may lag behind the disk. */
async function open(path: string): Promise<{ document: vscode.TextDocument; saved: string; isFaithful: boolean }> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(t('{0} is not a file.', path));
  if (stats.size > MAX_FILE_BYTES) throw new Error(t('{0} is larger than {1} MB.', path, MAX_FILE_BYTES / 2 ** 20));
  const document = (await dirtyDocument(path)) ?? (await vscode.workspace.openTextDocument(vscode.Uri.file(path)));
  const { uri, encoding } = document;
  const bytes = await readFile(path);
  const isFaithful = await isReadFaithfully(bytes, document);
  // Its byte order mark may have come or gone since it was opened, and the agent must not get garbled text.
  const saved = await (isFaithful || !encoding.startsWith('utf')
    ? vscode.workspace.decode(bytes, { encoding })
    : vscode.workspace.decode(bytes, { uri }));
  return { document, saved, isFaithful };
}
