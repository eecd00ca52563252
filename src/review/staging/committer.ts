// A commit is put together in an index of its own, as `git commit --only` does. Git's index changes only after it is made.
import { join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { CommitRequest } from '../../api/in-editor';
import { cp, existsSync, writeFile } from '../../base/fs';
import type { Git, GitOptions } from '../../files/git';
import { faultOfName } from '../../files/git-branches';
import { lockedBy } from '../../files/git-failures';
import { unlessMissing } from '../../files/paths';
import { inScratchFolder } from '../../files/scratch';
import type { Refusal } from '../../model/changes';
import type { Staged } from './stage';

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];
const USUAL_DEFAULTS = ['main', 'master', 'trunk'];
const WHOLE_INDEX = ['-c', 'core.splitIndex=false'];

/** Four trees: HEAD's, the index's, HEAD's with the chat's lines, and that with all else that is staged as well. */
export interface CommitPlan {
  /** Empty if HEAD is detached. */
  branch: string;
  base: string;
  index: string;
  own: string;
  withStaged: string;
  refused: Refusal[];
  /** The files in which the chat's lines cannot be put together with what else is staged. */
  clashing: string[];
}

interface TreeChange {
  /** From the top of the repository. */
  path: string;
  status: string;
  /** As `update-index --index-info` takes it, a character for each byte: a name need not be UTF-8. */
  entry: string;
}

export class Committer {
  constructor(
    private readonly git: Git,
    private readonly folder: string,
    private readonly stageInto: (index: string) => Promise<Staged>,
  ) {}

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.git.bytes(this.folder, args, options)).toString().replace(/\n$/, '');
  }

  async isDefault(branch: string): Promise<boolean> {
    const remote = await this.ask('symbolic-ref', '--short', 'refs/remotes/origin/HEAD');
    return remote ? remote === `origin/${branch}` : USUAL_DEFAULTS.includes(branch);
  }

  plan(): Promise<CommitPlan> {
    return inScratchFolder((scratch) => this.planIn(scratch));
  }

  async changes(from: string, to: string): Promise<TreeChange[]> {
    const args = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to];
    const output = (await this.git.bytes(await this.top(), args)).toString('latin1');
    return [...output.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]*)\0/g)].map(
      ([, mode, id, status = '', path = '']) => ({
        path: Buffer.from(path, 'latin1').toString(),
        status,
        entry: `${mode} ${id}\t${path}\0`,
      }),
    );
  }

  /** Commits what was shown, or nothing. Resolves to the commit's short id. */
  commit(shown: CommitPlan, request: CommitRequest, stop: AbortSignal): Promise<string> {
    return inScratchFolder(async (scratch) => {
      const plan = await this.planIn(scratch);
      const which = request.takesStaged ? 'withStaged' : 'own';
      if (plan.base !== shown.base || plan[which] !== shown[which])
        throw new Error(t('The files have changed since they were shown. Nothing was committed. Try again.'));
      if (plan.branch !== shown.branch)
        throw new Error(t('The branch has changed since the files were shown. Nothing was committed. Try again.'));
      const lock = `${await this.indexFile()}.lock`;
      if (existsSync(lock)) throw new Error(lockedBy(lock));
      const [clash] = plan.clashing;
      if (clash) throw new Error(t("Other staged work in {0} overlaps this chat's. Unstage it, and try again.", clash));
      const inputFile = join(scratch, 'message');
      await writeFile(inputFile, request.message);
      const flags = [request.signs && '--gpg-sign', request.signsOff && '--signoff'].flatMap((flag) => flag || []);
      const before = await this.ask('rev-parse', '--verify', 'HEAD');
      const goBack =
        request.newBranch === undefined ? undefined : await this.startBranch(request.newBranch, plan.branch, before);
      try {
        const options = { index: join(scratch, which), inputFile, stop, asUser: true };
        await this.line(['commit', '--quiet', '--cleanup=whitespace', '--file=-', ...flags], options);
      } catch (error) {
        const hasMoved = (await this.ask('rev-parse', '--verify', 'HEAD')) !== before;
        if (!hasMoved) await goBack?.();
        // A stop can come during the last hook, when the commit is there already. Otherwise it is somebody else's.
        if (!hasMoved || !stop.aborted) throw error;
      }
      await this.catchUp(plan, plan[which], scratch);
      return this.line(['rev-parse', '--short', 'HEAD']);
    });
  }

  /** Gives git's index what the commit holds, with what a hook changed. Other staged work stays staged, also new work. */
  private async catchUp({ base, index, withStaged }: CommitPlan, committed: string, scratch: string): Promise<void> {
    const copy = join(scratch, 'now');
    await cp(await this.indexFile(), copy).catch(unlessMissing);
    const stagedSince = (await this.changes(index, await this.treeOf(copy))).map(({ path }) => path);
    const changes = (await this.changes(base, 'HEAD')).filter(({ path }) => !stagedSince.includes(path));
    const paths = new Set(changes.map(({ path }) => path));
    const kept = (await this.changes(committed, withStaged)).filter(({ path }) => paths.has(path));
    const inputFile = join(scratch, 'entries');
    await writeFile(inputFile, [...changes, ...kept].map(({ entry }) => entry).join(''), 'latin1');
    await this.line(['update-index', '-z', '--index-info'], { inputFile }).catch((error: unknown) => {
      throw new Error(t('The commit was made, but the index could not be updated. Run git reset.'), { cause: error });
    });
  }

  private async planIn(scratch: string): Promise<CommitPlan> {
    if (!(await this.git.isInRepository(this.folder))) throw new Error(t('This folder is not in a git repository.'));
    const marks = await Promise.all(UNDER_WAY.map((name) => this.ask('rev-parse', '--verify', name)));
    if (marks.some(Boolean) || (await this.line(['ls-files', '--unmerged', ':/'])))
      throw new Error(
        t('A merge, rebase or cherry-pick is under way in {0}. Finish or abort it, and try again.', this.folder),
      );
    const real = await this.indexFile();
    const [own, withStaged] = [join(scratch, 'own'), join(scratch, 'withStaged')];
    // Git goes by the index's own time to tell which of its entries it can trust.
    for (const copy of [own, withStaged]) await cp(real, copy, { preserveTimestamps: true }).catch(unlessMissing);
    const base =
      (await this.ask('rev-parse', '--verify', 'HEAD^{tree}')) || (await this.line(['mktree'], { input: '' }));
    await this.line([...WHOLE_INDEX, 'read-tree', '--reset', base], { index: own });
    const index = await this.treeOf(withStaged);
    const { refused } = await this.stageInto(own);
    const clashing = (await this.stageInto(withStaged)).refused.flatMap(({ path }) =>
      refused.some((one) => one.path === path) ? [] : path,
    );
    const branch = await this.line(['branch', '--show-current']);
    const trees = { base, index, own: await this.treeOf(own), withStaged: await this.treeOf(withStaged) };
    return { ...trees, branch, refused, clashing: [...clashing, ...(await this.stagedAndDeleted(trees))] };
  }

  /** The index may hold the only copy of what is staged in a file that the chat has deleted, and not moved. */
  private async stagedAndDeleted(trees: Pick<CommitPlan, 'base' | 'index' | 'withStaged'>): Promise<string[]> {
    const { base, index, withStaged } = trees;
    const args = ['diff-tree', '-r', '-z', '--name-only', '--find-renames', '--diff-filter=D', index, withStaged];
    const deleted = (await this.git.run(await this.top(), ...args)).split('\0');
    const staged = await this.changes(base, index);
    return staged.flatMap(({ path, status }) => (status !== 'A' && deleted.includes(path) ? path : []));
  }

  private treeOf(index: string): Promise<string> {
    return this.line([...WHOLE_INDEX, 'write-tree', '--missing-ok'], { index });
  }

  /** Moves HEAD to a new branch at the same commit, and touches no file. Returns the way back. */
  private async startBranch(name: string, old: string, head: string): Promise<() => Promise<void>> {
    const fault = await faultOfName(this, name);
    if (fault) throw new Error(fault);
    const ref = `refs/heads/${name}`;
    if (head) await this.line(['branch', '--no-track', name, head]);
    await this.line(['symbolic-ref', '-m', `checkout: moving from ${old || head} to ${name}`, 'HEAD', ref]);
    return async () => {
      await this.line(old ? ['symbolic-ref', 'HEAD', `refs/heads/${old}`] : ['update-ref', '--no-deref', 'HEAD', head]);
      if (head) await this.line(['update-ref', '-d', ref, head]);
    };
  }

  private async indexFile(): Promise<string> {
    return resolve(this.folder, await this.line(['rev-parse', '--git-path', 'index']));
  }

  private top(): Promise<string> {
    return this.line(['rev-parse', '--show-toplevel']);
  }

  /** Empty if git has no answer. */
  private ask(...args: string[]): Promise<string> {
    return this.line(args).catch(() => '');
  }
}
