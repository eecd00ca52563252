// A language server can name the users only of what still exists. Those of what has gone are looked for by name.
import { posix } from 'node:path';
import type { Git } from '../files/git';
import { unlessNoneFound } from '../files/git-failures';

const MAX_MODULES = 20;
const MAX_WORDS = 30;
const SCRIPTS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs', '.vue', '.svelte'];
/** These are imported by the name of their folder. */
const FOLDER_MODULES = ['index', '__init__', 'mod'];

/** Without `words`, the whole file has gone. */
export interface Removal {
  name: string;
  words?: string[];
}

/** The extensions of the files that can import one. */
function extensionsLike(name: string): string[] {
  const extension = posix.extname(name);
  return SCRIPTS.includes(extension) ? SCRIPTS : [extension].filter((one) => /^\.\w+$/.test(one));
}

export function moduleNameOf(file: string): string {
  const { dir, name } = posix.parse(file);
  return (FOLDER_MODULES.includes(name) && posix.basename(dir)) || name;
}

/** The files of the same language that name a module, and one of the words that it has lost. */
export async function likelyImporters(git: Git, folder: string, removals: Removal[]): Promise<string[]> {
  const found: string[] = [];
  for (const { name, words } of removals.filter((one) => one.words?.length !== 0).slice(0, MAX_MODULES)) {
    const holding = async (wanted: string[]): Promise<string[]> => {
      const search = ['grep', '--no-index', '--exclude-standard', '--no-color', '--no-full-name', '-zlIwF'];
      const patterns = wanted.flatMap((word) => ['-e', word]);
      const files = extensionsLike(name).map((extension) => `*${extension}`);
      const output = await git.run(folder, ...search, ...patterns, '--', ...files).catch(unlessNoneFound);
      return output?.split('\0').slice(0, -1) ?? [];
    };
    if (extensionsLike(name).length === 0) continue;
    const importers = await holding([moduleNameOf(name)]);
    const users = new Set(words && importers.length > 0 ? await holding(words.slice(0, MAX_WORDS)) : importers);
    found.push(...importers.filter((file) => users.has(file)));
  }
  return found;
}
