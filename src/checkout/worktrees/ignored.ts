// The files of a worktree that are never its work, whatever the agent makes of the ignore rules.
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { readlinkSync } from '../../base/fs';
import { parseJson } from '../../base/json';
import type { Git } from '../../files/git';
import { unlessNoneFound } from '../../files/git-failures';
import { foldersOf, isInside, isWithin, look, resolveLinks } from '../../files/paths';
import { readIfPresent } from '../../files/private-files';
import { writeWhole } from '../../files/whole-file';
import { hasLinkedFolder, holds, isUncaptured, readContent } from '../disk';
import { copiesIn } from './included';
import { gitDirOf, inProject, type Worktree } from './records';
import { Trees } from './trees';

/** What was there and ignored when the set-up ended. A folder's name ends in a slash, and a file has its size and time. */
export type IgnoredAtStart = Map<string, string>;

const storedSchema = z.array(z.tuple([z.string(), z.string()]));

export async function ignoredAtStart(worktree: Worktree): Promise<IgnoredAtStart> {
  const copies = (await copiesIn(worktree)).map((name) => [name, ''] as const);
  return new Map([...copies, ...(parseJson(storedSchema, await readIfPresent(fileOf(worktree))) ?? [])]);
}

/** After a set-up. The files that the chat had `edited` before it go on counting as edited. */
export async function noteIgnored(git: Git, worktree: Worktree, edited: string[] = []): Promise<IgnoredAtStart> {
  const known = await ignoredAtStart(worktree);
  for (const name of [...known.keys(), ...(await ignoredNow(git, worktree))]) known.set(name, stampOf(worktree, name));
  for (const name of edited) known.set(name, '');
  await writeWhole(fileOf(worktree), JSON.stringify([...known]));
  return known;
}

/** A folder that a rule matches is one name. */
export async function ignoredNow(git: Git, worktree: Worktree): Promise<string[]> {
  const how = ['--ignored=matching', '--untracked-files=normal', '--ignore-submodules', '--no-renames'];
  const rows = await Trees.of(git, worktree).names(['status', '--porcelain', '-z', ...how]);
  return rows.flatMap((row) => (row.startsWith('!! ') ? row.slice('!! '.length) : []));
}

/** The files of the start that have been changed, and that the project does not have like that. */
export function editedAmong(atStart: IgnoredAtStart, worktree: Worktree): string[] {
  return [...atStart].flatMap(([name, stamp]) =>
    name.endsWith('/') || stamp === stampOf(worktree, name) || !isOnlyThere(worktree, name) ? [] : name,
  );
}

/** The name, or that of one of its folders, under which a file was ignored at the start. */
export function entryFor(atStart: IgnoredAtStart, name: string): string | undefined {
  return [...foldersOf(name).map((folder) => `${folder}/`), name].find((one) => atStart.has(one));
}

/** Those of some new files that stay out: they were ignored at the start, the project ignores them, or they link to it. */
export async function stayingOut(
  git: Git,
  worktree: Worktree,
  atStart: IgnoredAtStart,
  added: string[],
): Promise<string[]> {
  const { projectRoot } = worktree;
  const out = new Set(added.filter((name) => entryFor(atStart, name) ?? isLinkToThisMachine(worktree, name)));
  const asked = new Map<string, string>();
  for (const name of added.filter((one) => !out.has(one))) {
    const path = inProject(worktree, name);
    const route = `./${relative(worktree.folder, join(worktree.path, name)).replaceAll(sep, '/')}`;
    if (!hasLinkedFolder(path)) asked.set(route, name);
    // A rule for a folder does not match a link, which a checkout would put in that folder's place.
    if (isLink(worktree, name) && !hasLinkedFolder(join(path, 'inside'))) asked.set(`${route}/`, name);
  }
  if (asked.size === 0 || !look(projectRoot)) return [...out];
  const input = [...asked.keys()].map((route) => `${route}\0`).join('');
  const found = await git
    .bytes(projectRoot, ['check-ignore', '--no-index', '-z', '--stdin'], { input })
    .catch(unlessNoneFound);
  return [
    ...out,
    ...new Set(
      found
        ?.toString()
        .split('\0')
        .flatMap((route) => asked.get(route) ?? []),
    ),
  ];
}

export function isLink({ path }: Worktree, name: string): boolean {
  return look(join(path, name))?.isSymbolicLink() === true;
}

/** It leads into the project, or by its full path into the worktree. */
function isLinkToThisMachine(worktree: Worktree, name: string): boolean {
  if (!isLink(worktree, name)) return false;
  const link = join(worktree.path, name);
  const written = readlinkSync(link);
  const target = resolve(dirname(link), written);
  return isInside(worktree.path, target) ? isAbsolute(written) : isWithin(inProject(worktree, ''), target);
}

function isOnlyThere(worktree: Worktree, name: string): boolean {
  const content = readContent(join(worktree.path, name));
  return content !== null && (isUncaptured(content) || !holds(resolveLinks(inProject(worktree, name)), content));
}

function stampOf({ path }: Worktree, name: string): string {
  const stats = look(join(path, name));
  return stats ? `${stats.size} ${stats.mtimeMs}` : '';
}

function fileOf(worktree: Worktree): string {
  return join(gitDirOf(worktree), 'cursor-acp-ignored.json');
}
