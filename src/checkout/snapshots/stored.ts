// How a snapshot is stored: as what has changed since an earlier one, and now and then as a whole table.
import * as z from 'zod';
import { inSlices } from '../../base/time-slices';
import type { Blobs } from '../blobs';
import type { Batch } from '../packs/batch';
import { hashSchema, versionSchema } from '../version';
import { FileTable, HASH_BYTES, UNTRUSTED } from './file-table';
import { MAX_OVERLAY, Snapshot, type Surroundings } from './snapshot';

/** Past this, the next snapshot is stored whole, which bounds the cost of loading one. */
const MAX_CHAIN = 1000;
const MAX_CHUNK_ROWS = 4096;

const fileSchema = z.object({
  version: versionSchema.refine((version) => version.is !== 'absent').transform((version) => version),
  inode: z.number(),
  stamp: z.number(),
});
const surroundingsSchema = z.array(z.tuple([z.string(), z.enum(['folder', 'other']).nullable()]));
const recordSchema = z.object({
  parent: hashSchema.optional(),
  /** The chunks and the surroundings say nothing of this disk, so checkouts with the same files share them. */
  table: z.object({ chunks: z.array(hashSchema), surroundings: hashSchema, stamps: hashSchema }).optional(),
  files: z.array(z.tuple([z.string(), fileSchema.nullable()])),
  surroundings: surroundingsSchema,
});
type SnapshotRecord = z.infer<typeof recordSchema>;

const format1Line = z.union([
  z.tuple([z.literal('file'), z.string(), fileSchema.shape.version, z.string(), z.number()]),
  z.tuple([z.enum(['folder', 'other']), z.string()]),
]);

export interface StoredSnapshot {
  snapshot: Snapshot;
  /** The hash to load it by. */
  id: string;
  /** All that loading it reads. */
  objects: readonly string[];
  chainLength: number;
}

/** `changed` are the files in which the snapshot differs from `parent`. The result holds the same, perhaps more compactly. */
export async function storeSnapshot(
  batch: Batch,
  snapshot: Snapshot,
  since?: { parent: StoredSnapshot; changed: Iterable<string> },
): Promise<StoredSnapshot> {
  if (since?.parent.snapshot.table !== snapshot.table) return storeWhole(batch, snapshot);
  if (since.parent.chainLength >= MAX_CHAIN || snapshot.overlay.size > MAX_OVERLAY)
    return storeWhole(batch, await snapshot.compacted());
  const { parent, changed } = since;
  const id = addJson(batch, {
    parent: parent.id,
    files: [...changed].map((path) => [path, snapshot.fileAt(path) ?? null]),
    surroundings: differences(parent.snapshot.surroundings, snapshot.surroundings),
  } satisfies SnapshotRecord);
  return { snapshot, id, objects: [...parent.objects, id], chainLength: parent.chainLength + 1 };
}

export async function loadSnapshot(blobs: Blobs, id: string): Promise<StoredSnapshot> {
  const objects: string[] = [];
  const read = (hash: string): Promise<Buffer> => (objects.push(hash), blobs.read(hash));
  const chain: SnapshotRecord[] = [];
  for (let next: string | undefined = id; next; next = chain.at(-1)?.parent)
    chain.push(await parseRecord(await read(next)));

  const whole = chain.at(-1)?.table;
  const table = whole && (await loadTable(await Promise.all(whole.chunks.map(read)), await read(whole.stamps)));
  const first = whole ? surroundingsSchema.parse(JSON.parse((await read(whole.surroundings)).toString())) : [];
  const surroundings = new Map<string, 'folder' | 'other'>();
  for (const [path, kind] of [...first, ...chain.toReversed().flatMap((record) => record.surroundings)]) {
    if (kind) surroundings.set(path, kind);
    else surroundings.delete(path);
  }
  const overlay = new Map(chain.toReversed().flatMap(({ files }) => files));
  return { snapshot: new Snapshot(table, overlay, surroundings), id, objects, chainLength: chain.length };
}

async function storeWhole(batch: Batch, snapshot: Snapshot): Promise<StoredSnapshot> {
  const { table, overlay } = snapshot;
  const chunks: string[] = [];
  let start = 0;
  await inSlices(table.paths.keys(), (row) => {
    // Cut by content, so that a file more or less changes one chunk and not all that follow.
    const end = row + 1;
    if (table.hashes[row * HASH_BYTES] !== 0 && end - start < MAX_CHUNK_ROWS && end < table.paths.length) return;
    chunks.push(batch.add(chunkOf(table, start, end)));
    start = end;
  });
  const stamps = batch.add(Buffer.concat([bytesOf(table.stamps), bytesOf(table.inodes)]));
  const surroundings = addJson(
    batch,
    [...snapshot.surroundings].sort(([a], [b]) => (a < b ? -1 : 1)),
  );
  const record: SnapshotRecord = { table: { chunks, stamps, surroundings }, files: [...overlay], surroundings: [] };
  const id = addJson(batch, record);
  const objects = [...chunks, stamps, surroundings, id];
  return { snapshot, id, objects, chainLength: 1 };
}

/** The count of its rows, their hashes, their modes, and their paths with a zero between them. */
function chunkOf({ paths, hashes, modes }: FileTable, start: number, end: number): Buffer {
  return Buffer.concat([
    bytesOf(Uint32Array.of(end - start)),
    hashes.subarray(start * HASH_BYTES, end * HASH_BYTES),
    bytesOf(modes.subarray(start, end)),
    Buffer.from(paths.slice(start, end).join('\0')),
  ]);
}

async function loadTable(chunks: Buffer[], stamps: Buffer): Promise<FileTable> {
  const parts = chunks.map((chunk) => {
    const modesAt = 4 + chunk.readUInt32LE(0) * HASH_BYTES;
    const pathsAt = modesAt + chunk.readUInt32LE(0) * 4;
    return {
      hashes: chunk.subarray(4, modesAt),
      modes: chunk.subarray(modesAt, pathsAt),
      paths: chunk.subarray(pathsAt),
    };
  });
  const paths: string[] = [];
  await inSlices(parts, (part) => paths.push(...part.paths.toString().split('\0')));
  const table = new FileTable(paths);
  Buffer.concat(parts.map(({ hashes }) => hashes)).copy(table.hashes);
  Buffer.concat(parts.map(({ modes }) => modes)).copy(bytesOf(table.modes));
  stamps.copy(bytesOf(table.inodes), 0, stamps.copy(bytesOf(table.stamps)));
  return table;
}

/** Format 1 has a line for each entry. Its stamps are of another kind, so its files are read again. */
async function parseRecord(bytes: Buffer): Promise<SnapshotRecord> {
  const text = bytes.toString();
  if (text.startsWith('{')) return recordSchema.parse(JSON.parse(text));
  const record: SnapshotRecord = { files: [], surroundings: [] };
  await inSlices(text.split('\n').slice(0, -1), (json) => {
    const line = format1Line.parse(JSON.parse(json));
    if (line[0] !== 'file') record.surroundings.push([line[1], line[0]]);
    else
      record.files.push([
        line[1],
        { version: line[2], inode: Number(line[3].split(' ').at(-1)) % 2 ** 32, stamp: UNTRUSTED },
      ]);
  });
  return record;
}

function differences(before: Surroundings, after: Surroundings): SnapshotRecord['surroundings'] {
  const paths = before === after ? [] : new Set([...before.keys(), ...after.keys()]);
  return [...paths]
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => [path, after.get(path) ?? null]);
}

function addJson(batch: Batch, value: unknown): string {
  return batch.add(Buffer.from(JSON.stringify(value)));
}

/** Little-endian on every machine that the editor runs on. */
function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
