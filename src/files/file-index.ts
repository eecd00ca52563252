import { setTimeout as delay } from 'node:timers/promises';
import fuzzysort, { type Prepared } from 'fuzzysort';
import { lastName } from '../base/text';
import { inSlices } from '../base/time-slices';

/** How long a search waits for a listing before it answers from the one before. */
const PATIENCE_MS = 30;

/** A folder's paths, for fuzzy search. Those of folders end in a slash. */
export class FileIndex {
  private targets = new Map<string, Prepared>();
  private searched: Prepared[] = [];
  private byName = new Map<string, string[]>();
  private listing?: Promise<void>;
  private stale = true;

  constructor(private readonly list: () => Promise<string[]>) {}

  invalidate(): void {
    this.stale = true;
  }

  /** `partial` says that a newer listing is on its way. */
  async search(text: string, limit: number): Promise<{ paths: string[]; partial: boolean }> {
    if (this.update()) await Promise.race([this.listing, delay(PATIENCE_MS)]);
    const found = text ? fuzzysort.go(text, this.searched, { limit, threshold: 0 }) : this.topLevel().slice(0, limit);
    return { paths: found.map(({ target }) => target), partial: this.listing !== undefined };
  }

  /** The files that a name, or the last part of a path, can mean. */
  async endingIn(tail: string): Promise<string[]> {
    await this.listing;
    await this.update();
    return (this.byName.get(lastName(tail)) ?? []).filter((path) => `/${path}`.endsWith(`/${tail}`));
  }

  private update(): Promise<void> | undefined {
    if (this.stale)
      this.listing ??= this.refresh()
        .catch(() => void (this.stale = true))
        .finally(() => (this.listing = undefined));
    return this.listing;
  }

  private topLevel(): Prepared[] {
    return this.searched.filter(({ target }) => !/^\.|\/./.test(target));
  }

  private async refresh(): Promise<void> {
    this.stale = false;
    const targets = new Map<string, Prepared>();
    const byName = new Map<string, string[]>();
    const add = (path: string): void => void targets.set(path, this.targets.get(path) ?? fuzzysort.prepare(path));
    await inSlices(await this.list(), (file) => {
      for (let end = file.indexOf('/'); end !== -1; end = file.indexOf('/', end + 1)) {
        if (!targets.has(file.slice(0, end + 1))) add(file.slice(0, end + 1));
      }
      add(file);
      const name = lastName(file);
      if (!byName.get(name)?.push(file)) byName.set(name, [file]);
    });
    this.targets = targets;
    this.byName = byName;
    this.searched = [...targets.values()];
  }
}
