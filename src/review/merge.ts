import { join } from 'node:path';
import { readFile, writeFile } from '../base/fs';
import { isLink, isSameContent, type Content } from '../checkout/version';
import type { Git } from '../files/git';
import { GitFailure } from '../files/git-failures';
import { inScratchFolder } from '../files/scratch';
import { ENDING, endingOf, normalizeEol, toBytes, toLines, type Lines } from './lines';

/** `git merge-file` exits with the number of conflicts, up to this. */
const MAX_CONFLICTS = 127;

/** `marked` has both sides of each conflict between git's markers, if the file is text. */
export type Merged = { isClean: true; content: Content } | { isClean: false; marked?: Content };

/** Brings the change from `base` to `theirs` into `ours`, as git does. `isConverted` says that git converts the file's line endings. */
export async function merge(
  git: Git,
  base: Content,
  ours: Content,
  theirs: Content,
  isConverted = false,
): Promise<Merged> {
  if (isSameContent(base, ours)) return { isClean: true, content: theirs };
  if (isSameContent(base, theirs) || isSameContent(ours, theirs)) return { isClean: true, content: ours };
  if (!theirs) return base && ours && hasSameLines(base, ours) ? { isClean: true, content: null } : { isClean: false };
  if (!ours || [base, ours, theirs].some((side) => side && isLink(side))) return { isClean: false };
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (base?.bytes.equals(ours.bytes)) return { isClean: true, content: { bytes: theirs.bytes, mode } };
  if ([base, ours].some((side) => side?.bytes.equals(theirs.bytes)))
    return { isClean: true, content: { bytes: ours.bytes, mode } };

  const [mine, other] = [toLines(ours), toLines(theirs)];
  const old = base ? toLines(base) : mine && { ...mine, lines: [] };
  if (!old || !mine || !other || old.units !== mine.units || old.units !== other.units) return { isClean: false };
  const { text, isClean } = await mergeFile(git, mine, ...withEndingOf(mine, old, other, isConverted));
  const content = { bytes: toBytes({ units: mine.units, lines: [text] }), mode };
  return isClean ? { isClean, content } : { isClean, marked: content };
}

/** Git may have checked out other line endings than the user's file has. */
function hasSameLines(a: Content, b: Content): boolean {
  const [first, second] = [a, b].map((content) => toLines(content)?.lines.map(normalizeEol).join(''));
  return first !== undefined && first === second;
}

/** For the same reason, unless their change is one of line endings. */
function withEndingOf(ours: Lines, base: Lines, theirs: Lines, isConverted: boolean): [Lines, Lines] {
  const [ending, old, given] = [ours, base, theirs].map(({ lines }) => endingOf(lines));
  const isTheirChange = !isConverted && (old === ending || (old && given && old !== given));
  if (!ending || isTheirChange) return [base, theirs];
  const ended = ({ units, lines }: Lines): Lines => ({
    units,
    lines: lines.map((line) => line.replace(ENDING, ending)),
  });
  return [ended(base), ended(theirs)];
}

/** Git takes UTF-16 for binary, so it gets that as UTF-8. */
function mergeFile(
  git: Git,
  ...sides: [ours: Lines, base: Lines, theirs: Lines]
): Promise<{ text: string; isClean: boolean }> {
  const encoding = sides[0].units === 'bytes' ? 'latin1' : 'utf8';
  return inScratchFolder(async (folder) => {
    for (const [index, { lines }] of sides.entries())
      await writeFile(join(folder, `${index}`), lines.join(''), encoding);
    const args = ['-c', 'merge.conflictStyle=merge', 'merge-file', '-L', 'project', '-L', 'start', '-L', 'worktree'];
    const isClean = await git.run(folder, ...args, '0', '1', '2').then(
      () => true,
      (error: unknown) => {
        if (error instanceof GitFailure && (error.exitCode ?? Infinity) <= MAX_CONFLICTS) return false;
        throw error;
      },
    );
    return { text: await readFile(join(folder, '0'), encoding), isClean };
  });
}
