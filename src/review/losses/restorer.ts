// Works out the writes that bring back what has been lost.
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { UnsavedFiles } from '../../api/ports';
import { readdirSync } from '../../base/fs';
import { errorMessage } from '../../base/text';
import type { Checkout } from '../../checkout/checkouts';
import { hashOf } from '../../checkout/packs/batch';
import { isSameContent, type Content, type Version } from '../../checkout/version';
import { lstatOrUndefined } from '../../files/paths';
import type { Refusal } from '../../model/changes';
import type { Journal } from '../journal/journal';
import { ALL, type ChangeRecord, type Loss } from '../journal/lines';
import { FileViews } from '../pending/file-views';
import type { Step } from '../undo/plan';

export interface Restoration {
  /** That of its row in the chat, if it has one. */
  id?: string;
  loss: Loss;
  /** In a rewind, the file's records that are undone with it. */
  records?: ChangeRecord[];
  /** The user has agreed to replace what is newer. */
  overwrites?: boolean;
}

/** What a restoration would meet. `newer` is a file that has changed since it lost the work. */
export type Prospect = 'free' | 'newer' | 'back' | Refusal;

export class Restorer {
  private readonly views: FileViews;

  constructor(
    private readonly checkout: Checkout,
    journal: Journal,
    private readonly unsaved: UnsavedFiles,
  ) {
    this.views = new FileViews(checkout, journal);
  }

  async prospectOf(restoration: Restoration): Promise<Prospect> {
    const step = await this.stepFor(restoration);
    if (!step) return 'back';
    return 'reason' in step ? step : isVersion(step.before, restoration.loss.after) ? 'free' : 'newer';
  }

  /** Unsaved text that is to be replaced is saved first, so that the way back holds it. */
  async plan(restorations: Restoration[], purpose: 'preview' | 'write'): Promise<(Step | Refusal)[]> {
    const outcomes: (Step | Refusal)[] = [];
    for (const restoration of restorations) {
      const { loss, overwrites } = restoration;
      const { path } = loss;
      const absolute = resolve(this.checkout.folder, path);
      const step = await this.stepFor(restoration);
      if (!step) continue;
      if ('reason' in step) outcomes.push(step);
      else if (!overwrites && !isVersion(step.before, loss.after))
        outcomes.push({ path, reason: t('It has changed since it lost that work.') });
      else if (purpose === 'preview' || !(await this.unsaved.read(absolute))) outcomes.push(step);
      else if (await this.unsaved.save(absolute))
        outcomes.push({ ...step, before: (await this.views.read(path)).live });
      else outcomes.push({ path, reason: t('Save it or revert it in the editor first.') });
    }
    return outcomes;
  }

  /** Undefined if the file is back already. */
  private async stepFor({ id: restores, loss, records = [] }: Restoration): Promise<Step | Refusal | undefined> {
    const { blobs } = this.checkout;
    const { path, isIgnored, afterId } = loss;
    try {
      const earlier = records.filter(({ id }) => id <= afterId);
      const after = await this.views.without(path, await blobs.load(loss.before), earlier);
      const { live, problem } = await this.views.read(path, this.unsaved);
      if (isFullFolder(resolve(this.checkout.folder, path)))
        return { path, reason: t('A folder has taken its place. Move that away, and try again.') };
      const reason = problem ?? (isIgnored && live ? blobs.ignored.obstacleTo(live.bytes) : undefined);
      if (isSameContent(live, after) && !problem) return undefined;
      if (reason) return { path, reason };
      return {
        path,
        before: live,
        after,
        pieces: records.map(({ id }) => [id, ALL]),
        tiedTo: [],
        isIgnored,
        restores,
      };
    } catch (error) {
      return { path, reason: errorMessage(error) };
    }
  }
}

function isFullFolder(path: string): boolean {
  return lstatOrUndefined(path)?.isDirectory() === true && readdirSync(path).length > 0;
}

/** Where there is no file, there is nothing to overwrite. */
function isVersion(live: Content, version: Version): boolean {
  return !live || (version.is === 'present' && version.hash === hashOf(live.bytes));
}
