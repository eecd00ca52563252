import { t } from '@vscode/l10n';

export const MAX_IMAGE_BYTES = 10 * 2 ** 20;
export const MAX_ATTACHED_CHARACTERS = 200_000;
export const MAX_ATTACHMENTS = 50;
/** A paste with more of either becomes a chip. */
export const LONG_PASTE = { lines: 30, characters: 4000 };

export function imageTooLarge(name: string): string {
  return t('{0} is larger than {1} MB. Attach a smaller image.', name, MAX_IMAGE_BYTES / 2 ** 20);
}

export function tooLongToAttach(name: string): string {
  return t(
    '{0} is longer than {1} characters. Attach a part, or the file.',
    name,
    MAX_ATTACHED_CHARACTERS.toLocaleString(),
  );
}

export const IMAGE_NAME = /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|avif)$/i;
