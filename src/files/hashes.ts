import { createHash } from 'node:crypto';

export function hashOfText(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** What a file about a path or a rule is called. It is part of the stored format. */
export function storedNameOf(text: string): string {
  return hashOfText(text).slice(0, 32);
}
