import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import type { Ports } from '../api/ports';
import type { Instruction, NewInstruction } from '../api/setup';
import { createReadStream, existsSync, mkdir, readdir } from '../base/fs';
import { errorMessage } from '../base/text';
import type { FileLister } from '../files/file-lister';
import { isWithin, lstatOrUndefined, resolveLinks, statOrUndefined } from '../files/paths';
import { writeWhole } from '../files/whole-file';

type Kind = Instruction['kind'];

const GUIDES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md', 'QWEN.md', '.cursorrules', '.claude/CLAUDE.md'];
const HOME_GUIDES = ['.codex/AGENTS.md', '.config/opencode/AGENTS.md', '.gemini/GEMINI.md', '.qwen/QWEN.md'];
const RULES = ['.cursor/rules', '.claude/rules'];
const COMMANDS = ['.cursor/commands', '.claude/commands'];
/** Of two skills with one name, Cursor takes the later. */
const SKILLS = ['.cursor/skills', '.claude/skills', '.codex/skills', '.grok/skills', '.agents/skills'];
const SKILL_FILE = 'SKILL.md';
const NESTED_GUIDE = /\/((AGENTS|CLAUDE|GEMINI|QWEN)\.md)$/;
const NESTED_RULE = /\/\.cursor\/rules\/.+\.mdc?$/;
const MAX_DEPTH = 4;
/** Enough for a description. */
const HEAD_BYTES = 16_384;

/** The files that guide an agent. No agent says which of them it has read. */
export class Instructions {
  constructor(
    private readonly lister: FileLister,
    private readonly decode: Ports['decode'],
    private readonly home: () => string,
  ) {}

  async list(folder: string | undefined): Promise<Instruction[]> {
    const home = this.home();
    const inProject = folder === undefined || folder === home ? [] : await this.under(folder, 'project');
    return [...inProject, ...(await this.under(home, 'home'))];
  }

  /** The file behind `/name`, unless a command has that name. A project's link can lead only to a skill of its own. */
  skillFile(folder: string, name: string): string | undefined {
    const roots = [folder, this.home()];
    if (name !== basename(name)) return undefined;
    if (roots.some((root) => COMMANDS.some((place) => existsSync(join(root, place, `${name}.md`))))) return undefined;
    const [inProject = [], inHome = []] = roots.map((root) =>
      SKILLS.map((place) => join(root, place, name, SKILL_FILE)).filter((path) => existsSync(path)),
    );
    const isOwnSkill = (real: string): boolean => isWithin(folder, real) && basename(real) === SKILL_FILE;
    return inProject.findLast((path) => isOwnSkill(resolveLinks(path))) ?? inHome.at(-1);
  }

  async create(folder: string | undefined, { kind, scope, name }: NewInstruction): Promise<string> {
    const root = scope === 'home' ? this.home() : folder;
    if (root === undefined) throw new Error(t('The agent needs a folder to work in.'));
    const { place, text } = {
      guide: { place: 'AGENTS.md', text: '' },
      rule: { place: `.cursor/rules/${name}.mdc`, text: '---\ndescription:\nglobs:\nalwaysApply: true\n---\n\n' },
      command: { place: `.cursor/commands/${name}.md`, text: '' },
      skill: { place: `.cursor/skills/${name}/${SKILL_FILE}`, text: `---\nname: ${name}\ndescription:\n---\n\n` },
    }[kind];
    const path = join(root, place);
    if (lstatOrUndefined(path)) return path;
    const real = resolveLinks(path);
    if (scope === 'project' && !isWithin(root, real))
      throw new Error(t("A link leads to {0}, which is outside the chat's folder. Nothing was created.", real));
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(path, text);
    return path;
  }

  /** The usual places are read from the disk, since git often ignores them. */
  private async under(root: string, scope: Instruction['scope']): Promise<Instruction[]> {
    const listed = scope === 'project' ? await this.lister.list(root).catch(() => []) : [];
    const within = async (places: string[], wanted: RegExp): Promise<string[]> =>
      (await Promise.all(places.map((place) => walk(root, place)))).flat().filter((path) => wanted.test(path));
    const found: Record<Kind, string[]> = {
      guide: [...GUIDES, ...(scope === 'home' ? HOME_GUIDES : listed.filter((path) => NESTED_GUIDE.test(path)))],
      rule: [...(await within(RULES, /\.mdc?$/)), ...listed.filter((path) => NESTED_RULE.test(path))],
      command: await within(COMMANDS, /\.md$/),
      skill: await skillsUnder(root),
    };
    const all = Object.entries(found).flatMap(([kind, paths]) =>
      [...new Set(paths)].map((shortPath) => ({ kind: kind as Kind, scope, shortPath, path: join(root, shortPath) })),
    );
    // People link one agent's folder of skills to another's.
    const seen = new Set<string>();
    const once = all.filter(({ kind, path }) => {
      const key = kind === 'skill' ? resolveLinks(path) : path;
      return !seen.has(key) && seen.add(key);
    });
    return (await pMap(once, (file) => this.described(file), { concurrency: 16 })).flat();
  }

  private async described(file: Omit<Instruction, 'name' | 'description'>): Promise<Instruction[]> {
    const { kind, path, shortPath } = file;
    if (!(await statOrUndefined(path))?.isFile()) return [];
    const stem = basename(path).replace(/\.mdc?$/, '');
    const name = { guide: basename(path), rule: stem, command: stem, skill: basename(dirname(path)) }[kind];
    try {
      const description = descriptionIn(await this.decode(await buffer(createReadStream(path, { end: HEAD_BYTES }))));
      return [{ ...file, name, description, caveat: caveatOf(kind, name, shortPath) }];
    } catch (error) {
      return [{ ...file, name, description: '', caveat: errorMessage(error) }];
    }
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).then(
    (names) => names.sort(),
    () => [],
  );
}

/** All paths below a place, from the root. A folder is read once, however many links lead to it. */
async function walk(root: string, place: string, depth = MAX_DEPTH, seen = new Set<string>()): Promise<string[]> {
  const real = resolveLinks(join(root, place));
  if (depth === 0 || seen.has(real)) return [];
  seen.add(real);
  const paths = (await namesIn(real)).map((name) => `${place}/${name}`);
  return [...paths, ...(await Promise.all(paths.map((path) => walk(root, path, depth - 1, seen)))).flat()];
}

async function skillsUnder(root: string): Promise<string[]> {
  const folders = await Promise.all(SKILLS.map((place) => walk(root, place, 1)));
  return folders.flat().map((folder) => `${folder}/${SKILL_FILE}`);
}

function caveatOf(kind: Kind, name: string, shortPath: string): string | undefined {
  if (/\.cursor\/rules\/.+\.md$/.test(shortPath)) return t('Cursor ignores it. A rule must end in .mdc.');
  const isCalled = kind === 'command' || kind === 'skill';
  return isCalled && /\s/.test(name) ? t('It cannot be called, because its name has a space.') : undefined;
}

/** That of the front matter, which in rules is seldom valid YAML, or else the first line. */
function descriptionIn(text: string): string {
  const [, head = '', body = text] = /^---\r?\n([^]*?)\r?\n---(.*[^]*)/.exec(text) ?? [];
  const given = /^description:[ \t]*(?:[>|][+-]?)?(.*(?:\r?\n[ \t]+.*)*)/m.exec(head)?.[1]?.trim();
  const line = given ? given.replace(/^(["'])([^]*)\1$/, '$2') : (/[^\s#].*/.exec(body)?.[0] ?? '');
  return line.replace(/\s+/g, ' ').trim();
}
