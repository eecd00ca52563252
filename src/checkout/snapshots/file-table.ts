import type { Stats } from 'node:fs';
import type { Version } from '../version';

export const HASH_BYTES = 32;
/** The stamp of a file that was read too soon after a change for its times to prove anything. */
export const UNTRUSTED = 0;

export interface SnapshotFile {
  version: Version & { is: 'present' | 'uncaptured' };
  /** Its low 32 bits, which tell a file that has moved. */
  inode: number;
  /** While this stays the same, so does the file. */
  stamp: number;
}

export function inodeOf({ ino }: Stats): number {
  return ino % 2 ** 32;
}

/** A 48-bit digest of what changes when a file does. */
export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): number {
  FIELDS[0] = size;
  FIELDS[1] = mtimeMs;
  FIELDS[2] = ctimeMs;
  FIELDS[3] = ino;
  let [low, high] = [0, 0];
  for (const word of WORDS) {
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ word, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 16) * 2 ** 32 + (low >>> 0) + 1;
}
const FIELDS = new Float64Array(4);
const WORDS = new Int32Array(FIELDS.buffer);

/** The bulk of a snapshot, in columns sorted by path. An object for each file would take four times the memory. */
export class FileTable {
  readonly hashes: Buffer;
  readonly modes: Uint32Array;
  readonly inodes: Uint32Array;
  readonly stamps: Float64Array;
  /** Lookups mostly come in order. */
  private lastRow = -1;

  /** The other columns are for the caller to fill. */
  constructor(readonly paths: readonly string[]) {
    this.hashes = Buffer.alloc(paths.length * HASH_BYTES);
    this.modes = new Uint32Array(paths.length);
    this.inodes = new Uint32Array(paths.length);
    this.stamps = new Float64Array(paths.length);
  }

  /** -1 if there is none. */
  rowOf(path: string): number {
    const row = this.paths[this.lastRow + 1] === path ? this.lastRow + 1 : this.firstRowFrom(path);
    if (this.paths[row] !== path) return -1;
    return (this.lastRow = row);
  }

  firstRowFrom(path: string): number {
    let [low, high] = [0, this.paths.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.paths[middle] ?? '') < path) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  at(row: number): SnapshotFile {
    const hash = this.hashes.toString('hex', row * HASH_BYTES, (row + 1) * HASH_BYTES);
    const version = { is: 'present' as const, hash, mode: this.modes[row] ?? 0 };
    return { version, inode: this.inodes[row] ?? 0, stamp: this.stamps[row] ?? UNTRUSTED };
  }

  setHash(row: number, hash: string): void {
    this.hashes.write(hash, row * HASH_BYTES, 'hex');
  }

  set(row: number, { version, inode, stamp }: SnapshotFile): void {
    if (version.is !== 'present') return;
    this.setHash(row, version.hash);
    [this.modes[row], this.inodes[row], this.stamps[row]] = [version.mode, inode, stamp];
  }

  copyRow(row: number, source: FileTable, from: number): void {
    source.hashes.copy(this.hashes, row * HASH_BYTES, from * HASH_BYTES, (from + 1) * HASH_BYTES);
    this.modes[row] = source.modes[from] ?? 0;
    this.inodes[row] = source.inodes[from] ?? 0;
    this.stamps[row] = source.stamps[from] ?? UNTRUSTED;
  }
}
