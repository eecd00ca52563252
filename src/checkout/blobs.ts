import { subtle } from 'node:crypto';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { readdir, readFile } from '../base/fs';
import { unlessMissing } from '../files/paths';
import { IgnoredCopies, type CopyPolicy } from './ignored/ignored-copies';
import { Batch, hashOf } from './packs/batch';
import { keyOf } from './packs/hash-index';
import { PackStore } from './packs/pack-store';
import type { Content, Version } from './version';

/** The trip off the main thread costs more than hashing a smaller file. */
const LARGE_BYTES = 256 * 1024;

export class MissingCopy extends Error {}

/** File contents, stored once each under their hash, for all folders. */
export class Blobs {
  readonly packs: PackStore;
  readonly ignored: IgnoredCopies;
  /** Format 1 has a folder in here for each checkout, with a file for each copy. */
  readonly looseRoot: string;

  constructor(storage: string, policy: CopyPolicy) {
    this.ignored = new IgnoredCopies(join(storage, 'ignored'), policy);
    this.packs = new PackStore(join(storage, 'packs'));
    this.looseRoot = join(storage, 'snapshots');
  }

  batch(): Batch {
    return new Batch(this.packs);
  }

  /** As of the last refresh of the packs. */
  has(hash: string): boolean {
    return this.packs.holderOf(keyOf(hash)) !== undefined;
  }

  async read(hash: string): Promise<Buffer> {
    const inPacks = (): Promise<Buffer | undefined> => this.packs.read(hash);
    const afterRefresh = (): Promise<Buffer | undefined> => this.packs.refresh().then(inPacks);
    // The packs last as well, since a pruner may have just moved it there.
    for (const source of [
      inPacks,
      () => this.ignored.read(hash),
      afterRefresh,
      () => this.readLoose(hash),
      afterRefresh,
    ]) {
      const bytes = await source();
      if (bytes && (await isHashOf(bytes, hash))) return bytes;
    }
    throw new MissingCopy(t('The stored copy is missing or damaged.'));
  }

  async load(version: Version): Promise<Content> {
    if (version.is === 'uncaptured') throw new Error(t('There is no copy of this file.'));
    return version.is === 'absent' ? null : { bytes: await this.read(version.hash), mode: version.mode };
  }

  async readLoose(hash: string): Promise<Buffer | undefined> {
    for (const name of await readdir(this.looseRoot).catch(() => [])) {
      const path = join(this.looseRoot, name, 'blobs', hash.slice(0, 2), hash.slice(2));
      const bytes = await readFile(path).catch(unlessMissing);
      if (bytes && (await isHashOf(bytes, hash))) return bytes;
    }
    return undefined;
  }
}

/** Adds a content to a batch, and returns the version that names it. */
export function storeIn(batch: Batch, content: Content): Version {
  return content ? { is: 'present', hash: batch.add(content.bytes), mode: content.mode } : { is: 'absent' };
}

async function isHashOf(bytes: Buffer, hash: string): Promise<boolean> {
  if (bytes.length < LARGE_BYTES) return hashOf(bytes) === hash;
  return Buffer.from(await subtle.digest('SHA-256', bytes)).toString('hex') === hash;
}
