import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { readdir, utimesSync } from '../../base/fs';
import { remove } from '../../files/held-files';
import { lstatOrUndefined, unlessMissing } from '../../files/paths';
import { readUnlessMissing, writePrivate } from '../../files/private-files';
import { hashOf } from '../packs/batch';

export interface CopyPolicy {
  /** The setting. */
  isOn(): boolean;
  hasCredential(bytes: Buffer): boolean;
}

/** The copies of ignored files. They often hold secrets, so each is a file of its own that can be removed at once. */
export class IgnoredCopies {
  constructor(
    private readonly folder: string,
    private readonly policy: CopyPolicy,
  ) {}

  /** Why there can be no copy of some bytes. */
  obstacleTo(bytes: Buffer): string | undefined {
    if (!this.policy.isOn()) return t('The setting cursorAcp.copyIgnoredFiles is off, so no copy of it can be kept.');
    return this.policy.hasCredential(bytes)
      ? t('It holds one of your stored credentials, so no copy of it can be kept. Move it away, and try again.')
      : undefined;
  }

  has(hash: string): boolean {
    return lstatOrUndefined(join(this.folder, hash)) !== undefined;
  }

  /** Whether there is the copy, which is then as safe from pruning as a new one. */
  renew(hash: string): boolean {
    try {
      utimesSync(join(this.folder, hash), new Date(), new Date());
      return true;
    } catch {
      return false;
    }
  }

  /** Resolves to the hash to read them by, or to undefined if there is an obstacle. */
  async add(bytes: Buffer, durable = false): Promise<string | undefined> {
    if (this.obstacleTo(bytes)) return undefined;
    const hash = hashOf(bytes);
    if (durable || !this.renew(hash)) await writePrivate(join(this.folder, hash), bytes, durable);
    // The setting may have been turned off meanwhile.
    if (!this.policy.isOn()) await remove(join(this.folder, hash));
    return hash;
  }

  read(hash: string): Promise<Buffer | undefined> {
    return readUnlessMissing(join(this.folder, hash));
  }

  /** Removes those that the policy no longer allows. */
  async applyPolicy(): Promise<void> {
    if (!this.policy.isOn()) return remove(this.folder, { recursive: true });
    for (const name of await this.names()) {
      const bytes = await this.read(name);
      if (bytes && this.policy.hasCredential(bytes)) await remove(join(this.folder, name));
    }
  }

  async prune(needed: ReadonlySet<string>, beforeMs: number): Promise<void> {
    for (const name of await this.names()) {
      const path = join(this.folder, name);
      if (!needed.has(name) && (lstatOrUndefined(path)?.mtimeMs ?? 0) < beforeMs) await remove(path);
    }
  }

  private async names(): Promise<string[]> {
    return (await readdir(this.folder).catch(unlessMissing)) ?? [];
  }
}
