import { isAbsolute } from 'node:path';
import { t } from '@vscode/l10n';
import { isLink, type Content } from '../../checkout/version';
import type { Git } from '../../files/git';
import { toBytes, toLines } from '../lines';
import type { FileView } from '../pending/file-view';
import { summarize } from '../pending/pending-file';
import { GitIndex, type Entry } from './git-index';
import { withOwnLines } from './own-lines';

export interface Staged {
  done: string[];
  refused: { path: string; reason: string }[];
}

class Refused extends Error {}

const mixed = (): Refused => new Refused(t("This chat's lines cannot be told apart from somebody else's there."));

/** Stages the work that the views show, in one change of the index. */
export async function stage(git: Git, folder: string, views: AsyncIterable<FileView>): Promise<Staged> {
  const index = await GitIndex.read(git, folder);
  const result: Staged = { done: [], refused: [] };
  const updates = new Map<string, Entry | undefined>();
  const left: string[] = [];
  for await (const view of views) {
    const { path } = view;
    const change = isAbsolute(path) ? undefined : summarize(view);
    if (!change) continue;
    const from = change.from !== undefined && !index.has(path) ? change.from : path;
    try {
      if (index.isInSubmodule(path)) throw new Refused(t('It belongs to another repository.'));
      if (index.isUnmerged(path) || index.isUnmerged(from)) throw new Refused(t('It has a merge conflict.'));
      if (!index.has(from) && (await index.ignores(path))) continue;
      if (view.pieces.some(({ gap, problem }) => gap ?? problem))
        throw new Refused(t('There is no copy to tell what this chat changed.'));
      const entry = await entryFor(view, from, index);
      const staged = index.get(path);
      if (entry?.hash === staged?.hash && entry?.mode === staged?.mode) continue;
      updates.set(path, entry);
      if (from !== path) left.push(from);
      result.done.push(path);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      result.refused.push({ path, reason: error.message });
    }
  }
  await index.update(new Map([...left.map((path) => [path, undefined] as const), ...updates]));
  return result;
}

async function entryFor(
  { path, live, original, pieces }: FileView,
  from: string,
  index: GitIndex,
): Promise<Entry | undefined> {
  if (pieces.some(({ conflict }) => conflict)) throw mixed();
  if (!live) return undefined;
  const staged = index.get(from);
  const modeOf = (content: Content): string | undefined =>
    content ? (isLink(content) ? '120000' : content.mode & 0o100 ? '100755' : '100644') : undefined;
  const mode = (modeOf(live) === modeOf(original) ? staged?.mode : undefined) ?? modeOf(live) ?? '';
  const store = (content: NonNullable<Content>): Promise<string> =>
    index.store(content.bytes, isLink(content) ? undefined : path);
  const hash = await store(live);
  const without = original ? await store(original) : undefined;
  if (staged?.hash === hash || staged?.hash === without) return { mode, hash };
  if (!staged) throw new Refused(t('Git does not track it, and not all of it is from this chat.'));
  // As git stores them, so with its line endings.
  const blobs = await Promise.all(
    [index.inHead(from), staged.hash, without, hash].map(async (name) => index.load(await name)),
  );
  const [head, inIndex, before, after] = blobs.map((bytes) => toLines({ bytes, mode: live.mode }));
  if (!head || !inIndex || !before || !after) throw mixed();
  const lines = withOwnLines({ head: head.lines, index: inIndex.lines, without: before.lines, live: after.lines });
  if (!lines || inIndex.units !== after.units) throw mixed();
  return { mode, hash: await index.store(toBytes({ units: after.units, lines })) };
}
