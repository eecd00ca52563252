// Volumes that take several spellings for one name: of letter case on Windows and macOS, and of Unicode form on macOS.
import { readdirSync } from '../base/fs';
import { lstatOrUndefined } from './paths';

/** A folder's contents, by relative paths with forward slashes. */
export interface Volume {
  namesIn(parent: string): string[];
  has(path: string): boolean;
}

export function volumeAt(folder: string): Volume {
  return {
    namesIn: (parent) => {
      try {
        return readdirSync(`${folder}/${parent}`);
      } catch {
        return [];
      }
    },
    has: (path) => lstatOrUndefined(`${folder}/${path}`) !== undefined,
  };
}

/** Names that any volume may take for the same fold to the same. */
export function fold(name: string): string {
  return name.normalize().toLowerCase();
}

/** False where every name has one spelling. On Linux it is true only of some mounts, such as Windows' drives in WSL. */
export function mayFold(volume: Volume, platform: NodeJS.Platform): boolean {
  if (platform === 'win32' || platform === 'darwin') return true;
  const names = volume.namesIn('');
  const shouted = names.map((name) => name.toUpperCase()).find((name) => !names.includes(name));
  return shouted !== undefined && volume.has(shouted);
}

/**
 * Returns a function that gives the disk's spelling of a path, such as one that git still knows by an earlier name.
 * The volume decides which spellings are the same. It reads each folder once, so make a new one for each look.
 */
export function speller(volume: Volume): (path: string) => string {
  const folders = new Map<string, { spelled: string; names: Set<string>; folded?: Map<string, string> }>();
  const spell = (path: string): string => {
    const start = path.lastIndexOf('/') + 1;
    const [prefix, name] = [path.slice(0, start), path.slice(start)];
    let folder = folders.get(prefix);
    if (!folder) {
      const spelled = prefix && `${spell(prefix.slice(0, -1))}/`;
      folders.set(prefix, (folder = { spelled, names: new Set(volume.namesIn(spelled)) }));
    }
    if (folder.names.has(name)) return folder.spelled === prefix ? path : folder.spelled + name;
    folder.folded ??= new Map([...folder.names].map((one) => [fold(one), one]));
    const stored = folder.folded.get(fold(name));
    return folder.spelled + (stored !== undefined && volume.has(path) ? stored : name);
  };
  return spell;
}
