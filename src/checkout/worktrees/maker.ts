import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { basename, isAbsolute, join, relative } from 'node:path';
import { t } from '@vscode/l10n';
import { cp, mkdir } from '../../base/fs';
import type { Git } from '../../files/git';
import { explainGit } from '../../files/git-failures';
import { remove } from '../../files/held-files';
import { isWithin, lstatOrUndefined, resolveLinks, unlessMissing } from '../../files/paths';
import { FOLDER_MODE } from '../../files/private-files';
import { isAlive } from '../../files/processes';
import type { TextFiles } from '../../files/text-files';
import { isOutOfRoom } from '../../files/whole-file';
import { copyFiles, includedFiles } from './included';
import { gitDirOf, isOnDisk, type Worktree, type WorktreeRecords } from './records';
import { readSource, type SourceCheckout } from './source';
import { Trees } from './trees';

const NAME_LENGTH = 24;

export interface MakerHost {
  git: Git;
  files: TextFiles;
  records: WorktreeRecords;
  machine(): { home: string };
  /** The setting, as the user wrote it. */
  worktreeRoot(): string;
}

export interface Made {
  worktrees: Worktree[];
  /** The submodules and other repositories inside the project, which a worktree lacks. */
  lacking: string[];
  /** What `.worktreeinclude` names, and cannot be copied. */
  uncopied: string[];
  /** How many files have uncommitted work of the user's. */
  carriedFiles: number;
}

export interface Order {
  projectRoot: string;
  count: number;
  /** Without the user's uncommitted work. */
  fromHead: boolean;
}

/** Makes and removes worktrees. Each is on record before its first file and until after its last. */
export class WorktreeMaker {
  constructor(private readonly host: MakerHost) {}

  /** All start from the project as it is now. `prepare` runs before any counts as made. If anything fails, none is left. */
  async make(
    { projectRoot, count, fromHead }: Order,
    stop: AbortSignal,
    prepare: (made: Made) => Promise<Worktree[]>,
  ): Promise<Made> {
    const source = await readSource(this.host.git, projectRoot);
    const root = this.rootFor(source);
    const createdAt = new Date().toISOString();
    const planned = Array.from({ length: count }, () => plan(root, source, projectRoot, createdAt));
    try {
      await mkdir(root, { recursive: true, mode: FOLDER_MODE });
      const made = await this.checkOut(source, planned, fromHead, stop);
      const worktrees = [];
      for (const worktree of await prepare(made))
        worktrees.push(await this.host.records.save({ ...worktree, unfinished: undefined }));
      return { ...made, worktrees };
    } catch (error) {
      for (const worktree of planned) await this.erase(worktree).catch(() => undefined);
      throw stop.aborted ? error : new Error(t('No worktree was made. {0}', explainGit(error)), { cause: error });
    }
  }

  async remove(worktree: Worktree): Promise<void> {
    // A full disk is a good reason to remove one.
    await this.host.records.change(worktree, { unfinished: thisProcess() }).catch((error: unknown) => {
      if (!isOutOfRoom(error)) throw error;
    });
    await this.erase(worktree);
  }

  /** Clears away what a killed window left: a worktree in which no chat has worked, or one that it was told to remove. */
  async tidy(): Promise<void> {
    for (const worktree of await this.host.records.all()) {
      const { unfinished } = worktree;
      if (unfinished?.host === hostname() && !isAlive(unfinished.pid)) await this.erase(worktree);
    }
  }

  private async checkOut(
    source: SourceCheckout,
    planned: Worktree[],
    fromHead: boolean,
    stop: AbortSignal,
  ): Promise<Made> {
    const { git, records, files } = this.host;
    const first = planned[0] as Worktree;
    const place = { ...source, scratch: gitDirOf(first), stop };
    const main = new Trees(git, place);
    for (const worktree of planned) {
      await records.save(worktree);
      await main.bytes(['worktree', 'add', '--detach', '--no-checkout', worktree.path, source.head]);
      // git-crypt looks for its keys in the git folder of each worktree.
      await cp(join(source.gitDir, 'git-crypt'), join(gitDirOf(worktree), 'git-crypt'), { recursive: true }).catch(
        unlessMissing,
      );
    }
    const { tree, nested } = fromHead
      ? { tree: await main.line(['rev-parse', `${source.head}^{tree}`]), nested: [] }
      : await main.capture();
    const { included, uncopied } = await includedFiles(git, place, resolveLinks(first.projectRoot), files);
    for (const worktree of planned) {
      const trees = Trees.of(git, worktree, stop);
      await trees.hold(worktree, { base: source.head, carried: tree });
      await trees.bytes(['read-tree', '--reset', '-u', tree]);
      // The user's work is uncommitted here too.
      await trees.bytes(['read-tree', '--reset', source.head]);
      if (!isOnDisk(worktree)) throw new Error(t('Git ignores this folder, or it has no files.'));
      await copyFiles(included, source.top, worktree, stop);
    }
    stop.throwIfAborted();
    return {
      worktrees: planned.map((worktree) => ({ ...worktree, carried: tree, start: tree })),
      lacking: [...(await main.submodules(tree)), ...nested],
      uncopied,
      carriedFiles: (await main.changes(source.head, tree)).length,
    };
  }

  /** `git worktree remove` would follow a junction on Windows, and `prune` would take other people's too. */
  private async erase(worktree: Worktree): Promise<void> {
    await remove(worktree.path, { recursive: true });
    await remove(gitDirOf(worktree), { recursive: true });
    if (lstatOrUndefined(worktree.commonDir)) await Trees.ofRepository(this.host.git, worktree).release(worktree);
    await this.host.records.forget(worktree);
  }

  private rootFor({ top }: SourceCheckout): string {
    const { home } = this.host.machine();
    const written = this.host.worktreeRoot().trim() || '~/.cursor-acp/worktrees';
    const root = written.replace(/^~(?=$|[\\/])/, () => home);
    const refusal = !isAbsolute(root)
      ? t('{0} is not an absolute path.', written)
      : isWithin(top, root)
        ? t('{0} lies inside the repository.', written)
        : isWithin(join(home, '.cursor', 'worktrees'), root) &&
          t('Cursor deletes old worktrees in {0} by itself.', written);
    if (refusal) throw new Error(t('{0} Choose another folder in the setting cursorAcp.worktreeFolder.', refusal));
    return resolveLinks(root);
  }
}

function plan(
  root: string,
  { top, commonDir, head }: SourceCheckout,
  projectRoot: string,
  createdAt: string,
): Worktree {
  // Git takes such a name as it is for its own folder and for refs.
  const name = (basename(top).match(/\w+/g) ?? ['project']).join('-').slice(0, NAME_LENGTH);
  const path = join(root, `${name}-${randomBytes(4).toString('hex')}`);
  const folder = join(path, relative(top, resolveLinks(projectRoot)));
  const trees = { base: head, carried: head, start: head, applied: [] };
  return { path, folder, projectRoot, commonDir, createdAt, ...trees, unfinished: thisProcess() };
}

function thisProcess(): Worktree['unfinished'] {
  return { host: hostname(), pid: process.pid };
}
