// On Windows a file cannot be replaced, removed or appended to while another writer, a scanner or an editor holds it.
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { rename, rm } from '../base/fs';
import { lstatOrUndefined } from './paths';

const HELD = ['EPERM', 'EBUSY', 'EACCES'];
const PAUSES_MS = [10, 20, 40, 80, 150, 300, 400, 500, 500];
const OWNER_WRITES = 0o200;

/** Repeats a change for two seconds while it fails as it does on a held file. Elsewhere such a failure is final. */
export async function whenFree<T>(
  held: () => string,
  change: () => Promise<T>,
  platform = process.platform,
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await change();
    } catch (cause) {
      const { code = '' } = cause as NodeJS.ErrnoException;
      if (platform !== 'win32' || !HELD.includes(code)) throw cause;
      const path = held();
      const failure = (message: string): Error => Object.assign(new Error(message, { cause }), { code });
      if (isReadOnly(path)) throw failure(t('{0} is read-only. Make it writable, and try again.', basename(path)));
      if (attempt === PAUSES_MS.length)
        throw failure(
          t('{0} is in use by another program, or you may not change it. Close it, and try again.', basename(path)),
        );
      await delay(PAUSES_MS[attempt]);
    }
  }
}

/** `check` runs before each attempt, and throws if whoever held the file has changed it. */
export function renameFile(from: string, to: string, check?: () => unknown): Promise<void> {
  return whenFree(
    () => (lstatOrUndefined(to) ? to : from),
    () => {
      check?.();
      return rename(from, to);
    },
  );
}

/** A file that is not there is no failure. */
export function remove(path: string, options: { recursive?: boolean; check?: () => unknown } = {}): Promise<void> {
  return whenFree(
    () => path,
    () => {
      options.check?.();
      return rm(path, options.recursive ? { force: true, recursive: true, maxRetries: 3 } : { force: true });
    },
  );
}

function isReadOnly(path: string): boolean {
  const mode = lstatOrUndefined(path)?.mode;
  return mode !== undefined && !(mode & OWNER_WRITES);
}
