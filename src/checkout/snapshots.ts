import { createHash, randomUUID } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import * as z from 'zod';
import { Emitter } from '../base/emitter';
import { parseJson } from '../base/json';
import type { FileLister } from '../files/file-lister';
import type { Git } from '../files/git';
import { isInside, nameIn } from '../files/paths';
import { readIfPresent, writePrivate } from '../files/private-files';
import { Blobs } from './blobs';
import { Scanner } from './scanner';
import { Snapshot } from './snapshot';
import { hashSchema } from './version';

/** Other windows prune the copies that no saved snapshot names, once those are an hour old. */
const SAVE_WITHIN_MS = 10 * 60_000;

/** `era` changes when the folder's copies have been removed, which another window can do. */
const latestSchema = z.object({ era: z.string(), snapshot: hashSchema.optional() });

/** What a folder's chats still need: copies of files, and whole snapshots. */
export interface Needed {
  blobs: string[];
  snapshots: string[];
}

/** The snapshots of one folder, which all its chats share. */
export class FolderSnapshots {
  readonly blobs: Blobs;
  private readonly progressed = new Emitter<number>();
  /** The share of the changed files that has been read. */
  readonly onProgress = this.progressed.on;
  private readonly scanner: Scanner;
  private readonly work = new PQueue({ concurrency: 1 });
  private latest = new Snapshot();
  private era?: string;
  private first?: Promise<unknown>;
  private saveTimer?: NodeJS.Timeout;

  constructor(
    readonly folder: string,
    private readonly root: string,
    list: () => Promise<string[]>,
  ) {
    this.blobs = new Blobs(join(root, 'blobs'));
    this.scanner = new Scanner(folder, this.blobs, list);
  }

  /** Takes the first snapshot, which is the slow one, unless that has been done. */
  async warmUp(): Promise<void> {
    await (this.first ??= this.take().then((snapshot) => this.save(snapshot)));
  }

  take(): Promise<Snapshot> {
    return this.work.add(async () => {
      await this.catchUp();
      this.latest = await this.scanner.scan(this.latest, (share) => this.progressed.fire(share));
      this.saveTimer ??= setTimeout(() => this.saveLatest(), SAVE_WITHIN_MS).unref();
      return this.latest;
    });
  }

  /** Returns the hash to load it by. The next window starts from it, too. */
  async save(snapshot: Snapshot): Promise<string> {
    const hash = await this.blobs.write(await snapshot.serialize());
    await writePrivate(this.latestPath, JSON.stringify({ era: this.era, snapshot: hash }));
    return hash;
  }

  async load(hash: string): Promise<Snapshot> {
    return Snapshot.parse(await this.blobs.read(hash));
  }

  prune({ blobs, snapshots }: Needed, beforeMs: number): Promise<void> {
    return this.work.add(async () => {
      const { snapshot } = parseJson(latestSchema, await readIfPresent(this.latestPath)) ?? {};
      const hashes = snapshot ? [snapshot, ...snapshots] : snapshots;
      const wanted = new Set([...blobs, ...hashes]);
      const loaded = await Promise.all(hashes.map((hash) => this.load(hash).catch(() => new Snapshot())));
      for (const { files } of [this.latest, ...loaded]) {
        for (const { version } of files.values()) if (version.is === 'present') wanted.add(version.hash);
      }
      await this.blobs.sweep(wanted, beforeMs);
    });
  }

  private saveLatest(): void {
    this.saveTimer = undefined;
    // Without a saved one to protect them, the copies cannot be counted on.
    this.work.add(() => this.save(this.latest)).catch(() => (this.latest = new Snapshot()));
  }

  private async catchUp(): Promise<void> {
    const stored = parseJson(latestSchema, await readIfPresent(this.latestPath));
    if (stored && stored.era === this.era) return;
    this.latest = (stored?.snapshot && (await this.load(stored.snapshot).catch(() => undefined))) || new Snapshot();
    this.era = stored?.era ?? randomUUID();
    if (!stored) await writePrivate(this.latestPath, JSON.stringify({ era: this.era }));
  }

  private get latestPath(): string {
    return join(this.root, 'latest.json');
  }
}

/** The snapshots of all folders. */
export class Snapshots {
  /** Tells the running turns that the user or a chat has written a file. */
  readonly writes = new Emitter<{ path: string; by: unknown }>();
  private readonly inUse = new Map<string, FolderSnapshots>();

  constructor(
    private readonly storage: string,
    readonly git: Git,
    private readonly lister: FileLister,
  ) {}

  of(folder: string): FolderSnapshots {
    const snapshots = this.inUse.get(folder) ?? this.open(folder);
    this.inUse.set(folder, snapshots);
    return snapshots;
  }

  /** Removes all that no chat needs. What was written since `beforeMs` may be on its way into one, and stays. */
  async prune(neededByFolder: Map<string, Needed>, beforeMs: number): Promise<void> {
    const folders = new Set([...neededByFolder.keys(), ...this.inUse.keys()]);
    for (const folder of folders) {
      const needed = neededByFolder.get(folder) ?? { blobs: [], snapshots: [] };
      await (this.inUse.get(folder) ?? this.open(folder)).prune(needed, beforeMs);
    }
    const wanted = new Set([...folders].map((folder) => this.rootOf(folder)));
    for (const name of await readdir(join(this.storage, 'snapshots')).catch(() => [])) {
      const root = join(this.storage, 'snapshots', name);
      if (!wanted.has(root) && (await stat(root)).mtimeMs < beforeMs) await rm(root, { recursive: true, force: true });
    }
  }

  private open(folder: string): FolderSnapshots {
    // A home folder holds our own storage, whose copies must not be copied again.
    const own = isInside(folder, this.storage) ? `${nameIn(folder, this.storage)}/` : undefined;
    return new FolderSnapshots(folder, this.rootOf(folder), async () => {
      const paths = await this.lister.list(folder);
      return own ? paths.filter((path) => !path.startsWith(own)) : paths;
    });
  }

  private rootOf(folder: string): string {
    return join(this.storage, 'snapshots', createHash('sha256').update(folder).digest('hex').slice(0, 32));
  }
}
