import { join } from 'node:path';
import * as z from 'zod';
import { readFileSync } from '../../base/fs';
import { parseJson } from '../../base/json';
import { inSlices } from '../../base/time-slices';
import type { Blobs } from '../../checkout/blobs';
import { entriesOf, lstatOrUndefined } from '../../files/paths';
import { FILE_MODE } from '../../files/private-files';
import { writeWhole } from '../../files/whole-file';
import { hashesWrittenIn } from '../../review/authors/written-lines';
import type { ChatStore } from '../store/chat-store';
import { FILES } from '../store/format';

const fileSchema = z.object({
  path: z.string(),
  /** Its newest record, and the time of that one's turn. */
  lastId: z.int(),
  at: z.number(),
  /** Of the lines that the chat has written there, four bytes each, in base64. */
  hashes: z.string(),
});
export type WrittenFile = z.infer<typeof fileSchema>;

const indexSchema = z.object({ journalSize: z.int(), folder: z.string(), files: z.array(fileSchema) });
export type WrittenLines = z.infer<typeof indexSchema>;

export function hashesOf({ hashes }: WrittenFile): Uint32Array {
  return new Uint32Array(Uint8Array.from(Buffer.from(hashes, 'base64')).buffer);
}

/** What each chat has written, for finding the few whose journals are worth reading. It is derived, and goes with its chat. */
export class LineIndex {
  private known = new Map<string, WrittenLines>();

  constructor(
    private readonly root: string,
    private readonly store: ChatStore,
    private readonly blobs: Blobs,
  ) {}

  /** By chat. It costs a look at each journal's size, and reading those that have grown. */
  async current(): Promise<Map<string, WrittenLines>> {
    const found = new Map<string, WrittenLines>();
    const outdated: [string, number, WrittenLines | undefined][] = [];
    await inSlices(entriesOf(this.root), (id) => {
      const sizeOf = (name: string): number | undefined => lstatOrUndefined(join(this.root, id, name))?.size;
      const size = sizeOf(FILES.journal) ?? sizeOf(FILES.changes);
      if (!size) return;
      const index = this.known.get(id) ?? this.read(id);
      if (index?.journalSize === size) found.set(id, index);
      else outdated.push([id, size, index]);
    });
    for (const [id, size, old] of outdated) {
      const index = await this.build(id, size, old).catch(() => undefined);
      if (index) found.set(id, index);
    }
    return (this.known = found);
  }

  private read(id: string): WrittenLines | undefined {
    try {
      return parseJson(indexSchema, readFileSync(join(this.root, id, FILES.lines), 'utf8'));
    } catch {
      return undefined;
    }
  }

  private async build(id: string, journalSize: number, old: WrittenLines | undefined): Promise<WrittenLines> {
    const { folder, createdAt } = await this.store.supportedMeta(id);
    const { journal } = await this.store.journalOf(id);
    const earlier = new Map(old?.files.map((file) => [file.path, file]));
    const files: WrittenFile[] = [];
    for (const path of journal.paths) {
      const [last, known] = [journal.recordsAt(path).at(-1), earlier.get(path)];
      if (!last) continue;
      const turn = journal.turns.get(last.turnId);
      if (known?.lastId === last.id) {
        files.push(known);
        continue;
      }
      const hashes = Buffer.from(Uint32Array.from(await hashesWrittenIn(this.blobs, journal, path)).buffer);
      const at = turn?.at ?? Date.parse(createdAt);
      // A turn that is under way can still replace its last record.
      files.push({ path, lastId: turn?.open ? -1 : last.id, at, hashes: hashes.toString('base64') });
    }
    const index = { journalSize, folder: folder ?? '', files };
    // Without making its folder, which is gone if the chat has just been deleted.
    const options = { mode: FILE_MODE, durable: false };
    await writeWhole(join(this.root, id, FILES.lines), JSON.stringify(index), options).catch(() => undefined);
    return index;
  }
}
