import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { constants, mkdir, open, readdir, statSync } from '../../base/fs';
import { inSlices } from '../../base/time-slices';
import { remove } from '../../files/held-files';
import { unlessMissing } from '../../files/paths';
import { FILE_MODE, FOLDER_MODE, readRangeSync } from '../../files/private-files';
import { appendWhole } from '../../files/whole-file';
import { blocksIn, decodeBlock, isIntact, rowsOf, type Extent } from './block';
import { HashIndex, KEY_BYTES, keyOf } from './hash-index';

/** Pruning rewrites a pack as a whole. */
const MAX_PACK_BYTES = 32 * 2 ** 20;
const CACHED_BLOCKS = 8;

export interface Pack {
  path: string;
  /** It can still be read, but is about to be removed, so nothing new may rely on it. */
  isRetired: boolean;
  blocks: Block[];
  /** As it was when it was last read or written. */
  stats?: Stats;
  syncedSize?: number;
}

export interface Block extends Extent {
  pack: Pack;
  /** Undefined until it is first relied on. */
  isIntact?: boolean;
}

/**
 * The packs of one folder, which all windows share without a lock: each appends only to a pack of its own, and nobody
 * changes what has been written.
 */
export class PackStore {
  /** Changes when something that was stored may be gone. */
  generation = 0;
  private known = new Map<string, Pack>();
  private blocks: Block[] = [];
  private index = new HashIndex();
  private own?: Pack;
  private readonly cache = new Map<Block, ReturnType<typeof decodeBlock>>();
  /** A refresh must not take an append that is under way for another's doing. */
  private readonly work = new PQueue({ concurrency: 1 });

  constructor(readonly folder: string) {}

  get packs(): Pack[] {
    return [...this.known.values()];
  }

  /** Takes in what other windows have written and removed, and notices a pack that has been tampered with. */
  refresh(): Promise<void> {
    return this.work.add(async () => {
      const names = (await readdir(this.folder).catch(unlessMissing)) ?? [];
      const paths = names.filter((name) => /\.(pack|retired)$/.test(name)).map((name) => join(this.folder, name));
      const found = new Map(paths.map((path) => [path, statSync(path, { throwIfNoEntry: false })]));
      if (this.packs.some(({ path, stats }) => !isSameOrLonger(stats, found.get(path)))) this.forgetAll();
      for (const [path, stats] of found) {
        // One that is retired just now is found under its new name the next time.
        if (stats) await this.readHeads(path, stats).catch(unlessMissing);
      }
    });
  }

  /** The block that holds an intact copy, and is here to stay. */
  holderOf(key: Buffer): Block | undefined {
    return this.find(key, (block) => !block.pack.isRetired);
  }

  /** Undefined if there is no intact copy. */
  async read(hash: string): Promise<Buffer | undefined> {
    const tried = new Set<Block>();
    for (let block; (block = this.find(keyOf(hash), (one) => !tried.has(one)));) {
      tried.add(block);
      const objects = await this.objectsIn(block).catch((error: unknown) =>
        isReadFailure(error) ? undefined : new Map<string, Buffer>(),
      );
      const found = objects?.get(hash.slice(0, 2 * KEY_BYTES));
      if (found) return found;
      if (objects) this.noteDamage(block);
    }
    return undefined;
  }

  async objectsIn(block: Block): ReturnType<typeof decodeBlock> {
    const objects = this.cache.get(block) ?? decodeBlock(bytesOf(block));
    this.cache.delete(block);
    this.cache.set(block, objects);
    for (const oldest of [...this.cache.keys()].slice(0, -CACHED_BLOCKS)) this.cache.delete(oldest);
    return objects;
  }

  append(bytes: Buffer): Promise<void> {
    return this.work.add(async () => {
      const { own } = this;
      const isUsable = own && isSameOrLonger(own.stats, statSync(own.path, { throwIfNoEntry: false }));
      const pack = isUsable && (own.stats?.size ?? 0) < MAX_PACK_BYTES ? own : await this.newPack();
      // It is not created again if a pruner has just retired it.
      const flags = pack.stats ? constants.O_WRONLY | constants.O_APPEND : 'ax';
      try {
        const start = await appendWhole(pack.path, bytes, { flags, mode: FILE_MODE });
        this.own = pack;
        this.known.set(pack.path, pack);
        this.addBlock({ pack, start, end: start + bytes.length, isIntact: true }, bytes);
      } finally {
        if (pack.blocks.length === 0) await remove(pack.path);
        else pack.stats = statSync(pack.path, { throwIfNoEntry: false }) ?? pack.stats;
      }
    });
  }

  /** Waits until the packs have reached the disk itself, whichever window has written them. */
  async sync(): Promise<void> {
    for (const pack of this.packs) {
      const size = pack.stats?.size;
      if (pack.isRetired || pack.syncedSize === size) continue;
      const file = await open(pack.path, 'r+').catch(unlessMissing);
      try {
        await file?.sync();
      } finally {
        await file?.close();
      }
      pack.syncedSize = size;
    }
  }

  /** What is written next goes into a new pack. */
  endPack(): void {
    this.own = undefined;
  }

  private find(key: Buffer, isWanted: (block: Block) => boolean): Block | undefined {
    const found = this.index.find(key, (number) => {
      const block = this.blocks[number];
      return block !== undefined && isWanted(block) && (block.isIntact ??= check(block)) === true;
    });
    return found === undefined ? undefined : this.blocks[found];
  }

  private noteDamage(block: Block): void {
    block.isIntact = false;
    this.generation++;
  }

  private async readHeads(path: string, stats: Stats): Promise<void> {
    const pack = this.known.get(path) ?? { path, isRetired: path.endsWith('.retired'), blocks: [] };
    if (pack.stats?.size === stats.size) return;
    this.known.set(path, pack);
    await inSlices(blocksIn(path, pack.blocks.at(-1)?.end ?? 0, stats.size), ({ start, end, head }) =>
      this.addBlock({ pack, start, end }, head),
    );
    pack.stats = stats;
  }

  private addBlock(block: Block, head: Buffer): void {
    block.pack.blocks.push(block);
    const number = this.blocks.push(block) - 1;
    for (const { key } of rowsOf(head)) this.index.add(key, number);
  }

  private async newPack(): Promise<Pack> {
    await mkdir(this.folder, { recursive: true, mode: FOLDER_MODE });
    return { path: join(this.folder, `${randomUUID()}.pack`), isRetired: false, blocks: [] };
  }

  private forgetAll(): void {
    this.generation++;
    this.known = new Map();
    this.blocks = [];
    this.index = new HashIndex();
    this.own = undefined;
    this.cache.clear();
  }
}

function bytesOf({ pack, start, end }: Block): Buffer {
  return readRangeSync(pack.path, start, end);
}

/** Unlike damage, it may pass. */
export function isReadFailure(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).syscall !== undefined;
}

/** Undefined if it cannot be told just now. */
function check(block: Block): boolean | undefined {
  try {
    return isIntact(bytesOf(block));
  } catch {
    return undefined;
  }
}

function isSameOrLonger(before: Stats | undefined, now: Stats | undefined): boolean {
  return !!before && !!now && (now.size > before.size || (now.size === before.size && now.ctimeMs === before.ctimeMs));
}
