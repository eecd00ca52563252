import { oneLine, revealHidden } from '../../base/text';

const WORD_JOINER = '\u2060';

/**
 * Makes outside text safe for picks, notifications, trees and the status bar, which would turn `$(name)` into an
 * icon and `[text](command:…)` into a link.
 */
export function plain(text: string, length = 200): string {
  return revealHidden(oneLine(text, length)).replace(/[$\]](?=\()/g, `$&${WORD_JOINER}`);
}
