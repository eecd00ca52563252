import { MASK } from '../../base/mask';
import type { Composed } from '../../model/status/status';

/** For a message that has come back from storage, whether it has lost a secret. */
export function holdsMask({ text, attachments }: Composed): boolean {
  return [text, ...attachments.map((item) => (item.kind === 'text' ? item.text : ''))].some((part) =>
    part.includes(MASK),
  );
}
