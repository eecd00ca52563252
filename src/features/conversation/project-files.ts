import { join } from 'node:path';
import picomatch from 'picomatch';
import type { EditorContext } from '../../api/ports';
import { FileIndex } from '../../files/file-index';
import type { FileLister } from '../../files/file-lister';
import { nameIn, resolvePath, statOrUndefined } from '../../files/paths';
import { fileTargets, type FileTarget } from '../../model/text/links';

/** Finds a project's files by name. A folder is indexed when it is first searched. */
export class ProjectFiles {
  private readonly indexes = new Map<string, FileIndex>();

  constructor(
    private readonly lister: FileLister,
    private readonly context: EditorContext,
    private readonly hasFolder: (folder: string) => boolean,
  ) {}

  async search(folder: string, text: string, limit: number): Promise<{ paths: string[]; partial: boolean }> {
    const { paths, partial } = await this.indexOf(folder).search(text, limit);
    // Git still lists a tracked file that has been deleted.
    const present = await Promise.all(paths.map((path) => statOrUndefined(join(folder, path))));
    return { paths: paths.filter((_, index) => present[index]), partial };
  }

  /** The targets of a link to a file. Where none exists, the one file of the project that it can mean. */
  async targetsOf(folder: string | null, href: string): Promise<FileTarget[]> {
    const targets = fileTargets(href);
    if (folder === null || !this.hasFolder(folder) || (await anyExists(folder, targets))) return targets;
    for (const target of targets) {
      const only = await this.onlyFileNamed(folder, target.path);
      if (only !== undefined) return [{ ...target, path: only }];
    }
    return targets;
  }

  /** The one file of the project that has this name, or whose path ends so. */
  private async onlyFileNamed(folder: string, tail: string): Promise<string | undefined> {
    let only: string | undefined;
    for (const path of await this.indexOf(folder).endingIn(tail)) {
      if (!(await statOrUndefined(join(folder, path)))) continue;
      if (only) return undefined;
      only = path;
    }
    return only;
  }

  private indexOf(folder: string): FileIndex {
    const known = this.indexes.get(folder);
    if (known) return known;
    const index = new FileIndex(() => this.list(folder));
    this.context.onFilesChange(() => index.invalidate());
    this.indexes.set(folder, index);
    return index;
  }

  /** The files that Go to File would offer. VS Code's own listing applies neither `search.exclude` nor ignore files. */
  private async list(folder: string): Promise<string[]> {
    const { excludes, usesIgnoreFiles } = this.context.searchRulesFor(folder);
    const globs = excludes.map((glob) => glob.replace(/\/$/, '')).flatMap((glob) => [glob, `${glob}/**`]);
    const isExcluded = picomatch(globs, { dot: true, nonegate: true });
    const paths =
      (usesIgnoreFiles ? await this.lister.list(folder).catch(() => undefined) : undefined) ??
      (await this.context.allFilesIn(folder)).map((path) => nameIn(folder, path));
    return paths.filter((path) => !isExcluded(path));
  }
}

export async function anyExists(folder: string | null, targets: FileTarget[]): Promise<boolean> {
  return (await Promise.all(targets.map(({ path }) => statOrUndefined(resolvePath(folder, path))))).some(Boolean);
}
