// A pack is a run of blocks. Each describes itself, so a pack needs no index file, and damage costs only its block.
//
//   magic, check of the rest of the head, object count, data length, check of the data   (5 × 4 bytes, little-endian)
//   for each object, its key and its length
//   the objects, compressed together
import { promisify } from 'node:util';
import { brotliCompress, brotliCompressSync, brotliDecompress, constants, crc32 } from 'node:zlib';
import { readRangeSync } from '../../files/private-files';
import { KEY_BYTES } from './hash-index';

const MAGIC = Buffer.from('CAPk');
const HEADER_BYTES = 20;
const CHECKED_FROM = 8;
const ROW_BYTES = KEY_BYTES + 4;
/** Reading one object costs decompressing this much. A larger object has a block of its own. */
export const BLOCK_BYTES = 256 * 1024;
/** Bounds what a damaged count can make a reader allocate. */
export const MAX_OBJECTS = 4096;
/** The quickest level that keeps source text at about a third. */
const COMPRESSION = {
  params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 },
  chunkSize: 128 * 1024,
};

/** Where a block is in its pack. */
export interface Extent {
  start: number;
  end: number;
}

export interface Row {
  key: Buffer;
  length: number;
}

/** `content` is the objects, one after another. A small one is free for other use as soon as this returns. */
export async function encodeBlock(
  objects: readonly { hash: string; length: number }[],
  content: Buffer,
): Promise<Buffer> {
  const data =
    content.length <= BLOCK_BYTES
      ? brotliCompressSync(content, COMPRESSION)
      : await promisify(brotliCompress)(content, COMPRESSION);
  const head = Buffer.alloc(HEADER_BYTES + objects.length * ROW_BYTES);
  objects.forEach(({ hash, length }, index) => {
    const at = HEADER_BYTES + index * ROW_BYTES;
    head.write(hash, at, KEY_BYTES, 'hex');
    head.writeUInt32LE(length, at + KEY_BYTES);
  });
  MAGIC.copy(head);
  head.writeUInt32LE(objects.length, 8);
  head.writeUInt32LE(data.length, 12);
  head.writeUInt32LE(crc32(data), 16);
  head.writeUInt32LE(crc32(head.subarray(CHECKED_FROM)), 4);
  return Buffer.concat([head, data]);
}

/** Takes a block, or its head alone. */
export function rowsOf(block: Buffer): Row[] {
  return Array.from({ length: block.readUInt32LE(8) }, (_, index) => {
    const at = HEADER_BYTES + index * ROW_BYTES;
    return { key: block.subarray(at, at + KEY_BYTES), length: block.readUInt32LE(at + KEY_BYTES) };
  });
}

export function isIntact(block: Buffer): boolean {
  return hasIntactHead(block) && crc32(block.subarray(headLength(block))) === block.readUInt32LE(16);
}

/** By key, in hex. */
export async function decodeBlock(block: Buffer): Promise<Map<string, Buffer>> {
  const data = await promisify(brotliDecompress)(block.subarray(headLength(block)), {
    chunkSize: COMPRESSION.chunkSize,
  });
  let end = 0;
  return new Map(rowsOf(block).map(({ key, length }) => [key.toString('hex'), data.subarray(end, (end += length))]));
}

/** Reads the heads of a pack's blocks, and goes past damage. It ends before a block that is not all there. */
export function* blocksIn(path: string, from: number, size: number): Generator<Extent & { head: Buffer }> {
  for (let start = from; start + HEADER_BYTES <= size;) {
    const header = readRangeSync(path, start, start + HEADER_BYTES);
    const isHeader = header.length === HEADER_BYTES && header.readUInt32LE(8) <= MAX_OBJECTS;
    const head = isHeader ? readRangeSync(path, start, start + headLength(header)) : header;
    if (hasIntactHead(head)) {
      const end = start + head.length + head.readUInt32LE(12);
      if (end > size) return;
      yield { start, end, head };
      start = end;
    } else {
      const next = readRangeSync(path, start + 1, size).indexOf(MAGIC);
      if (next < 0) return;
      start += 1 + next;
    }
  }
}

function headLength(block: Buffer): number {
  return HEADER_BYTES + block.readUInt32LE(8) * ROW_BYTES;
}

function hasIntactHead(block: Buffer): boolean {
  if (block.length < HEADER_BYTES || !block.subarray(0, MAGIC.length).equals(MAGIC)) return false;
  return crc32(block.subarray(CHECKED_FROM, headLength(block))) === block.readUInt32LE(4);
}
