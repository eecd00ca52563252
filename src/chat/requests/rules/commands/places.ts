// Where the paths on a command line lead.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { asPattern } from '../../../../base/text';
import { entriesOf, isInside, lstatOrUndefined, nameIn, resolveLinks } from '../../../../files/paths';
import type { Risk } from '../../../../model/status/rules';
import { isGuardedPath } from '../edits';
import type { Argument } from '../shell-line';

const MAX_MATCHES = 5000;

/** A shell's folder. Null if it is not known. */
export type Place = string | null;

/** The paths of one command line, as seen from the chat's folder. */
export class Places {
  readonly root: string;

  constructor(root: string) {
    this.root = resolveLinks(root);
  }

  /** Follows each link before the next name, as the system does, since ".." behind one leads elsewhere than it seems to. */
  resolve(from: Place, path: string): Place {
    const start = isAbsolute(path) ? '/' : from;
    if (start === null) return null;
    return path.split('/').reduce((place, name) => {
      const next = join(place, name);
      return lstatOrUndefined(next)?.isSymbolicLink() ? resolveLinks(next) : next;
    }, start);
  }

  isInside(place: Place): place is string {
    return place !== null && isInside(this.root, place);
  }

  /** Why a command may not work in a folder. */
  riskOfFolder(place: Place): Risk | undefined {
    if (place === null) return 'astray';
    return this.isInside(place) ? undefined : 'outside';
  }

  /** With `writes`, also what configures git, agents and hooks is out of bounds. */
  riskOf(from: Place, word: Argument, writes: boolean): Risk | undefined {
    if (/^(\/dev\/(null|stdout|stderr))?$/.test(word.value)) return undefined;
    if (/^(npm|jsr):/.test(word.value)) return 'network';
    if (/^data:.*,/s.test(word.value)) return 'unreadable';
    if (/^[a-z][a-z\d+.-]*:\/\//i.test(word.value)) return 'network';
    const matches = word.isPattern ? this.matches(from, word.value) : [];
    // It could be taken for an option.
    if (!matches || matches.some((path) => path.startsWith('-'))) return 'unreadable';
    // A setting, such as `--out=/tmp/x` behind `--`, can name one too.
    const assigned = writes ? (/=(.+)$/s.exec(word.value)?.slice(1) ?? []) : [];
    for (const path of [word.value, ...assigned, ...matches]) {
      const place = this.resolve(from, path);
      const risk = this.riskOfFolder(place);
      if (risk) return risk;
      if (writes && [nameIn(this.root, place ?? ''), basename(path)].some(isGuardedPath)) return 'guarded';
    }
    return undefined;
  }

  /** A repository can hold a folder that git takes for another repository, whose settings then choose what runs. */
  isInBareRepository(place: Place): boolean {
    for (
      let folder = place;
      this.isInside(folder) && !lstatOrUndefined(join(folder, '.git'));
      folder = dirname(folder)
    ) {
      if (lstatOrUndefined(join(folder, 'HEAD')) && basename(folder) !== '.git') return true;
      if (folder === this.root) break;
    }
    return false;
  }

  isFolder(from: Place, path: string): boolean {
    const place = this.resolve(from, path);
    return place !== null && lstatOrUndefined(place)?.isDirectory() === true;
  }

  exists(from: Place, path: string): boolean {
    const place = this.resolve(from, path);
    return place !== null && lstatOrUndefined(place) !== undefined;
  }

  /** All that a pattern may stand for, and perhaps more. Undefined if that is too many. */
  private matches(from: Place, pattern: string): string[] | undefined {
    let found = [''];
    const names = pattern.split('/');
    for (const [nth, name] of names.entries()) {
      const end = nth < names.length - 1 ? '/' : '';
      const pieces = name.replace(/\[.*\]|[?[]/gs, '*').split(/\*+/);
      const matcher = new RegExp(`^${pieces.map(asPattern).join('.*')}$`, 'is');
      if (pieces.length > 6) return undefined;
      found = found.flatMap((start) => {
        const folder = pieces.length > 1 ? this.resolve(from, start) : null;
        if (!this.isInside(folder)) return `${start}${name}${end}`;
        // Some shells let a pattern that starts with a dot stand for the folder above.
        const entries = ['..', ...entriesOf(folder)].filter((entry) => name.startsWith('.') || !entry.startsWith('.'));
        return entries.flatMap((entry) => (matcher.test(entry) ? `${start}${entry}${end}` : []));
      });
      if (found.length > MAX_MATCHES) return undefined;
    }
    return found;
  }
}
