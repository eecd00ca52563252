import { basename, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { Emitter } from '../../base/emitter';
import { readdir, readFileSync } from '../../base/fs';
import { parseJson } from '../../base/json';
import { storedNameOf } from '../../files/hashes';
import { remove } from '../../files/held-files';
import { lstatOrUndefined, resolveLinks, unlessMissing } from '../../files/paths';
import { writePrivate } from '../../files/private-files';

const objectIdSchema = z.string().regex(/^[\da-f]{40,64}$/);

/** One Apply. */
const appliedSchema = z.object({
  /** The chat that reviews it, and its turn there; without one, the first. */
  chatId: z.string(),
  turnId: z.string().optional(),
  /** What the project then had from the worktree, and the commit that this builds on; without one, the base. */
  tree: objectIdSchema,
  commit: objectIdSchema.optional(),
});
export type Apply = z.infer<typeof appliedSchema>;

/** A worktree that we made. It is part of the stored format. */
const worktreeSchema = z.object({
  /** Its top. */
  path: z.string(),
  /** Where its agent works: the top, or the subfolder that the project is of its repository. */
  folder: z.string(),
  projectRoot: z.string(),
  /** The git folder that all the repository's worktrees share. */
  commonDir: z.string(),
  createdAt: z.iso.datetime(),
  /** The commit that was checked out. */
  base: objectIdSchema,
  /** The tree with the user's uncommitted work. */
  carried: objectIdSchema,
  /** The tree after the set-up. The chat's work is what differs from it. */
  start: objectIdSchema,
  applied: z.array(appliedSchema),
  /** The chat in the project that every Apply goes to. */
  reviewChatId: z.string().optional(),
  /** The last one that was created from it, and from which tree. */
  branch: z.object({ name: z.string(), tree: objectIdSchema }).optional(),
  attempt: z.object({ group: z.string(), nth: z.int(), label: z.string(), chatId: z.string() }).optional(),
  /** The other attempts of its group that were applied, and have been removed. */
  removedRivals: z.array(z.object({ label: z.string(), applied: z.array(appliedSchema) })).optional(),
  /** The process that is making or removing it. No agent works in it meanwhile. */
  unfinished: z.object({ host: z.string(), pid: z.int().positive() }).optional(),
});
export type Worktree = z.infer<typeof worktreeSchema>;

export function nameOf({ path }: Pick<Worktree, 'path'>): string {
  return basename(path);
}

/** Git names it after the worktree. It is not looked up through `.git`, which an agent can change. */
export function gitDirOf(worktree: Pick<Worktree, 'path' | 'commonDir'>): string {
  return join(worktree.commonDir, 'worktrees', nameOf(worktree));
}

/** The place in the project of one of its files, which is named from its top. */
export function inProject({ path, folder, projectRoot }: Worktree, name: string): string {
  return resolve(resolveLinks(projectRoot), relative(folder, join(path, name)));
}

export function isOnDisk({ path, folder }: Worktree): boolean {
  return [path, folder].every((place) => lstatOrUndefined(place)?.isDirectory());
}

/** The worktrees of all windows, a file for each. Nothing is cached, since another window can change any. */
export class WorktreeRecords {
  private readonly changed = new Emitter<void>();
  /** This window has written one. */
  readonly onChange = this.changed.on;
  private readonly root: string;

  constructor(storage: string) {
    this.root = join(storage, 'worktrees');
  }

  /** The one whose agent works in a folder. */
  at(folder: string | null): Worktree | undefined {
    return folder ? read(this.fileFor(resolveLinks(folder))) : undefined;
  }

  /** The newest first. */
  async all(): Promise<Worktree[]> {
    const names = (await readdir(this.root).catch(unlessMissing)) ?? [];
    return names
      .flatMap((name) => (name.endsWith('.json') && read(join(this.root, name))) || [])
      .sort((a, b) => b.createdAt.localeCompare(a.createdAt) || (a.attempt?.nth ?? 0) - (b.attempt?.nth ?? 0));
  }

  /** As it is stored now. */
  reread(worktree: Worktree): Worktree | undefined {
    return read(this.fileFor(worktree.folder));
  }

  async save(worktree: Worktree): Promise<Worktree> {
    await writePrivate(this.fileFor(worktree.folder), JSON.stringify(worktree));
    this.changed.fire();
    return worktree;
  }

  change(worktree: Worktree, change: Partial<Worktree>): Promise<Worktree> {
    return this.save({ ...(this.reread(worktree) ?? worktree), ...change });
  }

  async forget({ folder }: Worktree): Promise<void> {
    await remove(this.fileFor(folder));
    this.changed.fire();
  }

  private fileFor(folder: string): string {
    return join(this.root, `${storedNameOf(folder)}.json`);
  }
}

function read(file: string): Worktree | undefined {
  try {
    return parseJson(worktreeSchema, readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}
