import { hash as digest } from 'node:crypto';
import PQueue from 'p-queue';
import { BLOCK_BYTES, encodeBlock, MAX_OBJECTS } from './block';
import { HashIndex, keyOf } from './hash-index';
import type { PackStore } from './pack-store';

const MAX_WAITING_BLOCKS = 4;

export function hashOf(bytes: Buffer): string {
  return digest('sha256', bytes);
}

/** Objects on their way into the store. They can be read, and relied on, once `commit` has succeeded. */
export class Batch {
  private objects: { hash: string; length: number }[] = [];
  /** Used for block after block, since a new one for each leaves the process much larger. */
  private content?: Buffer;
  private size = 0;
  private readonly added = new HashIndex();
  private readonly writes = new PQueue({ concurrency: 1 });
  private failure?: Error;

  constructor(private readonly store: PackStore) {}

  /** Returns the hash to read it by. What the store has is not stored again. Up to a block of bytes is copied at once. */
  add(bytes: Buffer): string {
    const hash = hashOf(bytes);
    if (!this.store.holderOf(keyOf(hash))) this.addCopy(hash, bytes);
    return hash;
  }

  /** Whether or not the store has it. */
  addCopy(hash: string, bytes: Buffer): void {
    if (this.added.find(keyOf(hash)) !== undefined) return;
    this.added.add(keyOf(hash), 0);
    const object = { hash, length: bytes.length };
    if (bytes.length > BLOCK_BYTES) {
      this.write(() => encodeBlock([object], bytes));
      return;
    }
    if (this.size + bytes.length > BLOCK_BYTES || this.objects.length === MAX_OBJECTS) this.endBlock();
    this.size += bytes.copy((this.content ??= Buffer.allocUnsafe(BLOCK_BYTES)), this.size);
    this.objects.push(object);
  }

  /** Keeps a reader from running far ahead of the disk. */
  async room(): Promise<void> {
    await this.writes.onSizeLessThan(MAX_WAITING_BLOCKS);
    if (this.failure) throw this.failure;
  }

  async commit(): Promise<void> {
    this.endBlock();
    await this.writes.onIdle();
    if (this.failure) throw this.failure;
  }

  private endBlock(): void {
    if (!this.content || this.objects.length === 0) return;
    const encoded = encodeBlock(this.objects, this.content.subarray(0, this.size));
    [this.objects, this.size] = [[], 0];
    this.write(() => encoded);
  }

  private write(encode: () => Promise<Buffer>): void {
    void this.writes.add(async () => {
      try {
        const block = await encode();
        if (!this.failure) await this.store.append(block);
      } catch (error) {
        this.failure ??= error as Error;
      }
    });
  }
}
