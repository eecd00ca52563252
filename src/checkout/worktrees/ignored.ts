// The files of a worktree that are never its work, whatever the agent makes of the ignore rules.
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { readlinkSync } from '../../base/fs';
import { parseJson } from '../../base/json';
import type { Git } from '../../files/git';
import { ignoredAmong } from '../../files/git-ignores';
import { foldersOf, isInside, isWithin, lstatOrUndefined, resolveLinks } from '../../files/paths';
import { readIfPresent } from '../../files/private-files';
import { writeWhole } from '../../files/whole-file';
import { hasLinkedFolder, holds, isUncaptured, readContent } from '../disk';
import { copiesIn } from './included';
import { gitDirOf, inProject, type Worktree } from './records';
import { Trees } from './trees';

/** What was ignored there or in the project when the set-up ended, with its size and time. A folder's name ends in a slash. */
export type IgnoredAtStart = Map<string, string>;

/** A folder that a rule matches is one name. */
const LIST_IGNORED = [
  'status',
  '--porcelain',
  '-z',
  '--ignored=matching',
  '--untracked-files=normal',
  '--ignore-submodules',
  '--no-renames',
];

const storedSchema = z.array(z.tuple([z.string(), z.string()]));

export async function ignoredAtStart(worktree: Worktree): Promise<IgnoredAtStart> {
  const copies = (await copiesIn(worktree)).map((name) => [name, ''] as const);
  return new Map([...copies, ...(parseJson(storedSchema, await readIfPresent(fileOf(worktree))) ?? [])]);
}

/** After a set-up. What the chat had `made` or edited before it goes on counting as that. */
export async function noteIgnored(git: Git, worktree: Worktree, made: string[] = []): Promise<IgnoredAtStart> {
  const known = await ignoredAtStart(worktree);
  const [there, inTheProject] = await Promise.all([
    ignoredNow(git, worktree),
    git.run(worktree.projectRoot, ...LIST_IGNORED).then((output) => ignoredRows(output.split('\0'))),
  ]);
  const ofChat = new Set(made);
  for (const name of [...known.keys(), ...there, ...inTheProject])
    if (!ofChat.has(name)) known.set(name, stampOf(worktree, name));
  await writeWhole(fileOf(worktree), JSON.stringify([...known]));
  return known;
}

export async function ignoredNow(git: Git, worktree: Worktree): Promise<string[]> {
  return ignoredRows(await Trees.of(git, worktree).names(LIST_IGNORED));
}

function ignoredRows(rows: string[]): string[] {
  return rows.flatMap((row) => (row.startsWith('!! ') ? row.slice('!! '.length) : []));
}

/** Whether something has been put directly into a folder of the start, or taken out. */
export function hasGrown(atStart: IgnoredAtStart, worktree: Worktree, name: string): boolean {
  return name.endsWith('/') && atStart.has(name) && atStart.get(name) !== stampOf(worktree, name);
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
  // A file keeps its size and time when it is moved.
  const stamps = new Set([...atStart].map(([name, stamp]) => `${basename(name)} ${stamp}`));
  const wasMoved = (name: string): boolean => stamps.has(`${basename(name)} ${stampOf(worktree, name)}`);
  const out = new Set(
    added.filter((name) => entryFor(atStart, name) ?? (wasMoved(name) || isLinkToThisMachine(worktree, name))),
  );
  const asked = new Map<string, string>();
  for (const name of added.filter((one) => !out.has(one))) {
    const path = inProject(worktree, name);
    const route = relative(worktree.folder, join(worktree.path, name)).replaceAll(sep, '/');
    if (!hasLinkedFolder(path)) asked.set(route, name);
    // A rule for a folder does not match a link, which a checkout would put in that folder's place.
    if (isLink(worktree, name) && !hasLinkedFolder(join(path, 'inside'))) asked.set(`${route}/`, name);
  }
  if (asked.size === 0 || !lstatOrUndefined(projectRoot)) return [...out];
  const found = await ignoredAmong(
    [...asked.keys()],
    (args, options) => git.bytes(projectRoot, args, options),
    '--no-index',
  );
  return [...out, ...new Set(found.flatMap((route) => asked.get(route) ?? []))];
}

export function isLink({ path }: Worktree, name: string): boolean {
  return lstatOrUndefined(join(path, name))?.isSymbolicLink() === true;
}

/** It leads into the project, or by its full path into the worktree. */
export function isLinkToThisMachine(worktree: Worktree, name: string): boolean {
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
  const stats = lstatOrUndefined(join(path, name));
  return stats ? `${stats.size} ${stats.mtimeMs}` : '';
}

function fileOf(worktree: Worktree): string {
  return join(gitDirOf(worktree), 'cursor-acp-ignored.json');
}
