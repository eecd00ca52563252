import { t } from '@vscode/l10n';
import { imageTooLarge, LONG_PASTE, MAX_IMAGE_BYTES } from '../../model/message/limits';
import type { ChatView } from '../chat-view';

/** What VS Code's explorer and tabs put on a drag. The standard type holds only their first file. */
const URI_TYPES = ['application/vnd.code.uri-list', 'text/uri-list'];

/** Attaches a long text, or the pictures on the clipboard unless it has text, as it does for a spreadsheet's cells. */
export function paste(chat: ChatView, event: ClipboardEvent): void {
  const files = [...(event.clipboardData?.files ?? [])];
  const text = event.clipboardData?.getData('text/plain') ?? '';
  // A file manager adds the names of the files as text.
  if (files.length > 0 && (!text || files.some(({ name }) => text.includes(name)))) void attachFiles(chat, files);
  else if (text.length > LONG_PASTE.characters || text.split('\n').length > LONG_PASTE.lines)
    chat.act({ type: 'attachPaste', text });
  else return;
  event.preventDefault();
}

/** VS Code lets a drag reach a webview only while Shift is held. */
export function acceptDroppedFiles(current: () => ChatView | undefined): void {
  const carriesFiles = ({ dataTransfer }: DragEvent): boolean =>
    dataTransfer?.types.some((type) => type === 'Files' || URI_TYPES.includes(type)) ?? false;
  window.addEventListener('dragover', (event) => carriesFiles(event) && event.preventDefault());
  window.addEventListener('drop', (event) => {
    const chat = current();
    const { dataTransfer } = event;
    if (!chat || !dataTransfer || !carriesFiles(event)) return;
    event.preventDefault();
    const uris = URI_TYPES.map((type) => dataTransfer.getData(type)).find(Boolean);
    if (uris && dataTransfer.files.length === 0) chat.act({ type: 'attachUris', text: uris });
    else void attachFiles(chat, [...dataTransfer.files]);
  });
}

/** A refusal comes last, so that a later success does not clear its message. */
async function attachFiles(chat: ChatView, files: File[]): Promise<void> {
  const refusals: string[] = [];
  for (const file of files) {
    const { name, size, type } = file;
    if (!type.startsWith('image/')) {
      refusals.push(t('{0} is not an image. Attach other files with @ or the paperclip.', name));
    } else if (size > MAX_IMAGE_BYTES) {
      refusals.push(imageTooLarge(name));
    } else {
      const base64 = await readBase64(file);
      if (base64 === undefined) refusals.push(t('{0} could not be read.', name));
      else chat.act({ type: 'attachImage', name, base64 });
    }
  }
  if (refusals.length > 0) chat.act({ type: 'refuseAttachment', text: refusals.join(' ') });
}

function readBase64(file: File): Promise<string | undefined> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(typeof reader.result === 'string' ? reader.result.split(',')[1] : undefined);
    reader.readAsDataURL(file);
  });
}
