import { createHash, randomUUID, subtle } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import { FILE_MODE, FOLDER_MODE, writePrivate } from '../files/private-files';
import type { Content, Version } from './version';

const SMALL_BYTES = 256 * 1024;

/** File contents, stored once each under their hash. */
export class Blobs {
  constructor(private readonly root: string) {}

  /** Does not wait for the disk, since a snapshot writes thousands. `read` notices what a power cut has damaged. */
  async write(bytes: Buffer): Promise<string> {
    const hash = await hashOf(bytes);
    const path = this.pathOf(hash);
    if ((await stat(path).catch(() => undefined))?.size === bytes.length) {
      // Tells a sweep in another window that it is wanted again.
      await utimes(path, new Date(), new Date());
    } else {
      const draft = `${path}.${randomUUID()}`;
      await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
      await writeFile(draft, bytes, { mode: FILE_MODE });
      await rename(draft, path);
    }
    return hash;
  }

  async read(hash: string): Promise<Buffer> {
    const bytes = await readFile(this.pathOf(hash)).catch(() => undefined);
    if (bytes && (await hashOf(bytes)) === hash) return bytes;
    throw new Error(t('The stored copy is missing or damaged.'));
  }

  async store(content: Content): Promise<Version> {
    return content ? { is: 'present', hash: await this.write(content.bytes), mode: content.mode } : { is: 'absent' };
  }

  /** For what is about to be overwritten, and so must really be on the disk. */
  async storeDurably(content: Content): Promise<Version> {
    if (content) await writePrivate(this.pathOf(await hashOf(content.bytes)), content.bytes);
    return this.store(content);
  }

  async load(version: Version): Promise<Content> {
    if (version.is === 'uncaptured') throw new Error(t('There is no copy of this file.'));
    return version.is === 'absent' ? null : { bytes: await this.read(version.hash), mode: version.mode };
  }

  /** Removes what is not wanted and was last written before a time. */
  async sweep(wanted: ReadonlySet<string>, beforeMs: number): Promise<void> {
    for (const prefix of await readdir(this.root).catch(() => [])) {
      const unwanted = (await readdir(join(this.root, prefix))).filter((rest) => !wanted.has(prefix + rest));
      const remove = async (rest: string): Promise<void> => {
        const path = join(this.root, prefix, rest);
        const stats = await stat(path).catch(() => undefined);
        if (stats && stats.mtimeMs < beforeMs) await rm(path, { force: true });
      };
      await pMap(unwanted, remove, { concurrency: 8 });
    }
  }

  private pathOf(hash: string): string {
    return join(this.root, hash.slice(0, 2), hash.slice(2));
  }
}

/** The trip off the main thread costs more than hashing a small file. */
async function hashOf(bytes: Buffer): Promise<string> {
  if (bytes.length < SMALL_BYTES) return createHash('sha256').update(bytes).digest('hex');
  return Buffer.from(await subtle.digest('SHA-256', bytes)).toString('hex');
}
