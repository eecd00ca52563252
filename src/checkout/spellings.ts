import { mayFold, speller, type Volume } from '../files/spelling';

/** Records keep the disk's spelling of a path. Git keeps that which it first saw, and on macOS always the composed form. */
export class Spellings {
  /** By the disk's spelling, git's where it differs, as of the last listing. */
  private inGit = new Map<string, string>();
  private folds?: boolean;

  constructor(
    private readonly volume: Volume,
    private readonly platform: NodeJS.Platform,
  ) {}

  get mayFold(): boolean {
    return (this.folds ??= mayFold(this.volume, this.platform));
  }

  /** Make a new one for each look. */
  onDisk(): (path: string) => string {
    return this.mayFold ? speller(this.volume) : (path) => path;
  }

  /** Passes on what git lists in the disk's spelling. */
  async respell(
    list: (each: (path: string) => unknown) => Promise<void>,
    each: (path: string) => unknown,
  ): Promise<void> {
    if (!this.mayFold) return list(each);
    const [spell, inGit] = [this.onDisk(), new Map<string, string>()];
    await list((listed) => {
      const path = spell(listed);
      if (path !== listed) inGit.set(path, listed);
      return each(path);
    });
    this.inGit = inGit;
  }

  gitNameOf(path: string): string {
    return this.inGit.get(path) ?? path;
  }
}
