import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Git, GitOptions } from '../files/git';
import { MAX_FILE_BYTES } from '../files/text-files';
import { isLink, type Content } from './version';

/** The attributes with which git stores other bytes than the folder has, line endings aside. */
const CONVERSIONS = ['filter', 'ident', 'working-tree-encoding'];

/** A file in a commit or in the index. */
export interface TreeEntry {
  /** Relative to the folder. */
  name: string;
  mode: number;
  id: string;
}

/** With `likely`, the user's filters may be run. It gives the contents from which the blob was probably made. */
export interface Wanted {
  entry: TreeEntry;
  likely?: () => Promise<Content[]>;
}

/** Reads the files that git holds for one folder. */
export class GitBlobs {
  /** A file under review is compared with HEAD after each keystroke, and a blob never changes. */
  private readonly known = new LRUCache<string, Buffer>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ length }) => length + 200,
  });

  constructor(
    private readonly git: Git,
    private readonly folder: string,
  ) {}

  /** As they would be in the folder, but for line endings. One that is missing, too large or fails its filter is left out. */
  async inFolder(wanted: Wanted[]): Promise<Map<TreeEntry, Content>> {
    const keyOf = ({ entry: { id, name }, likely }: Wanted): string => (likely ? `${id} ${name}` : id);
    const found = new Map(wanted.map((one) => [keyOf(one), this.known.get(keyOf(one))]));
    const unknown = [...new Map(wanted.map((one) => [keyOf(one), one])).values()].filter(
      (one) => !found.get(keyOf(one)),
    );
    const stored = await this.read(unknown.map(({ entry }) => entry.id));
    const converted = await this.convertedAmong(
      unknown.flatMap(({ entry, likely }) => (likely && !isLink(entry) ? entry.name : [])),
    );
    for (const one of unknown) {
      const { entry, likely } = one;
      const bytes =
        likely && converted.has(entry.name)
          ? await this.unconverted(entry, await likely()).catch(() => undefined)
          : stored.get(entry.id);
      found.set(keyOf(one), bytes);
      this.known.set(keyOf(one), bytes);
    }
    const contents = new Map<TreeEntry, Content>();
    for (const one of wanted) {
      const bytes = found.get(keyOf(one));
      if (bytes) contents.set(one.entry, { bytes, mode: one.entry.mode });
    }
    return contents;
  }

  async sizeOf({ id }: TreeEntry): Promise<number> {
    return Number(await this.git.run(this.folder, 'cat-file', '-s', id));
  }

  convertedAmong(names: string[]): Promise<Set<string>> {
    return convertedAmong(names, (args, options) => this.git.bytes(this.folder, args, options));
  }

  /** A filter can drop what a checkout does not bring back, so a content that gives the blob is preferred. */
  private async unconverted({ name, id }: TreeEntry, likely: Content[]): Promise<Buffer> {
    for (const { bytes } of likely.filter((content) => content !== null)) {
      const output = await this.git.bytes(this.folder, ['hash-object', '--stdin', `--path=${name}`], { input: bytes });
      if (output.toString().trim() === id) return bytes;
    }
    const prefix = (await this.git.run(this.folder, 'rev-parse', '--show-prefix')).replace(/\n$/, '');
    return this.git.bytes(this.folder, ['cat-file', '--filters', `--path=${prefix}${name}`, id]);
  }

  private async presentAmong(ids: string[]): Promise<string[]> {
    const args = ['rev-list', '--objects', '--missing=allow-any', '--ignore-missing', '--stdin'];
    return String(await this.git.bytes(this.folder, args, { input: `${ids.join('\n')}\n` })).match(/^\w+/gm) ?? [];
  }

  private async read(ids: string[]): Promise<Map<string, Buffer>> {
    const contents = new Map(
      ids.flatMap((id) => [this.known.get(id) ?? []].flat().map((bytes) => [id, bytes] as const)),
    );
    const batch = async (how: string, some: string[]): Promise<Buffer> =>
      some.length > 0
        ? this.git.bytes(this.folder, ['cat-file', how], { input: `${some.join('\n')}\n` })
        : Buffer.alloc(0);
    const unknown = [...new Set(ids)].filter((id) => !contents.has(id));
    // In a partial clone, some versions of git fail on the first blob that is not there.
    const sizes = String(
      await batch('--batch-check', unknown).catch(async () => batch('--batch-check', await this.presentAmong(unknown))),
    );
    const small = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].flatMap(([, id = '', size]) =>
      Number(size) <= MAX_FILE_BYTES ? id : [],
    );
    const output = await batch('--batch', small);
    for (let start = 0; start < output.length;) {
      const end = output.indexOf('\n', start) + 1 || output.length;
      const [id = '', , size = 0] = output.toString('latin1', start, end).split(' ');
      const bytes = Buffer.from(output.subarray(end, end + Number(size)));
      contents.set(id, bytes);
      this.known.set(id, bytes);
      start = end + bytes.length + 1;
    }
    return contents;
  }
}

/** The files that git converts on their way into the repository. Asking runs no filter. */
export async function convertedAmong(
  names: string[],
  run: (args: string[], options: GitOptions) => Promise<Buffer>,
): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const input = `${names.join('\0')}\0`;
  const output = await run(['check-attr', '-z', '--stdin', ...CONVERSIONS], { input });
  const rows = [...output.toString().matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  return new Set(rows.flatMap(([, name = '', value]) => (value === 'unspecified' || value === 'unset' ? [] : name)));
}

/** The id that git gives these bytes, in a repository whose ids are like this one. */
export function blobIdOf(bytes: Buffer, like: string): string {
  return createHash(like.length === 40 ? 'sha1' : 'sha256')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
}

/** Whether git would hold these bytes as this entry, with or without converting their line endings. */
export function isHeldAs(bytes: Buffer | undefined, entry: Pick<TreeEntry, 'id'> | undefined): boolean {
  if (!bytes || !entry) return !bytes && !entry;
  const hasId = (some: Buffer): boolean => blobIdOf(some, entry.id) === entry.id;
  return hasId(bytes) || hasId(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
}
