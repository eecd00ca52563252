import { join } from 'node:path';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import type { Subscription } from '../../base/emitter';
import { errorMessage } from '../../base/text';
import { remove } from '../../files/held-files';
import { writePrivate } from '../../files/private-files';
import { isOutOfRoom } from '../../files/whole-file';
import type { ChatStatus } from '../../model/status/status';
import { isBlank } from '../../model/status/summary';
import type { ChatEvent } from '../../model/transcript/chat-state';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import { keepDamaged, keptDamages, type Damage } from './damage';
import { FILES, metaOf, stateJson, type Dates } from './format';
import type { JournalFile } from './journal-file';
import { STALE_MS, type Lock } from './lock';
import { saveOutline } from './outline';
import { TranscriptWriter } from './transcript-writer';

const SAVE_MS = 250;
const LOCK_CHECK_MS = 500;
/**
 * In a reload the old host may let go, or its lock go stale, after the new one has started. A lock that comes free
 * later is left alone, or a forgotten window would seize the chat whenever the one in use reloads.
 */
const HANDOVER_MS = STALE_MS + 5000;

/** A chat's place on disk, and whether it is ours to write. `unclaimed` is a new chat, or one on a full disk. */
export interface ChatFolder {
  path: string;
  lock: Lock;
  access: 'held' | 'unclaimed' | 'elsewhere';
  dates: Dates;
  journal: JournalFile;
  /** The damaged files that have yet to be kept. */
  damages: Damage[];
}

export interface LockWatcher {
  /** Another window has taken the chat. Nothing more is written. */
  onLost(): void;
  /** The window that had it when it was opened has let go soon after. */
  onFreed(): void;
}

/** Keeps a chat's files up to date with its timeline. A failed write is shown, and tried again. */
export class ChatFile {
  private readonly transcript: TranscriptWriter;
  private readonly subscriptions: Subscription[];
  private readonly ticker = setInterval(() => this.tick(), LOCK_CHECK_MS).unref();
  private readonly written = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private readonly saves = new PQueue({ concurrency: 1 });
  private dirty: boolean;
  private working = false;
  private handoverEnd = performance.now() + HANDOVER_MS;
  /** Set on closing. What happens later is not in the transcript, so it must not be in the status. */
  private lastStatus?: ChatStatus;

  constructor(
    private readonly slice: Slice<'storage'>,
    private readonly place: ChatFolder,
    private readonly timeline: Timeline,
    private readonly watcher: LockWatcher,
  ) {
    slice.set({ elsewhere: place.access === 'elsewhere' });
    // A new chat can be worth keeping from the start, as one in a worktree is.
    this.dirty = place.access === 'unclaimed';
    this.transcript = new TranscriptWriter(join(place.path, FILES.transcript), timeline.state);
    this.subscriptions = [
      timeline.onEvent((event) => this.note(event)),
      place.journal.journal.onLine(() => this.saveSoon()),
    ];
  }

  /** Resolves when all that has happened so far is on disk, or has failed to get there. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return this.saves.add(async () => {
      const saveProblem = await this.save().then(
        () => null,
        (error: unknown) => {
          this.dirty = true;
          return isOutOfRoom(error) ? t('the disk is full') : errorMessage(error).replace(/, \w+ '.*/s, '');
        },
      );
      this.slice.set({ saveProblem });
    });
  }

  /** The same, but fails if it has not got there. */
  async persist(): Promise<void> {
    await this.flush();
    const { elsewhere, saveProblem } = this.slice.value;
    if (elsewhere) throw new Error(t('This chat was opened in another window'));
    if (saveProblem !== null) throw new Error(t('This chat cannot be saved ({0}).', saveProblem));
  }

  /** Saves for the last time. */
  close(): Promise<void> {
    this.lastStatus ??= this.timeline.status;
    for (const subscription of this.subscriptions) subscription.dispose();
    clearInterval(this.ticker);
    return this.flush();
  }

  /** Leaves a closed chat to whoever opens it next. One with nothing in it leaves nothing behind. */
  async release(): Promise<void> {
    const { access, path, lock, damages } = this.place;
    if (access !== 'held') return;
    // So that closing twice writes nothing.
    this.place.access = 'elsewhere';
    if ((await lock.holder()) !== 'us') return;
    const isEmpty = isBlank(this.timeline.state) && damages.length === 0 && (await keptDamages(path)).length === 0;
    if (isEmpty) await remove(path, { recursive: true });
    else await saveOutline(path).finally(() => lock.release());
  }

  private note(event: ChatEvent): void {
    if (event.type !== 'status') {
      this.transcript.note(event);
    } else if (event.change.conversation?.phase) {
      // Only work moves a chat up the history; opening it, or failing to, does not.
      const isRunning = event.change.conversation.phase === 'running';
      if (this.working || isRunning) this.place.dates.updatedAt = new Date().toISOString();
      this.working = isRunning;
    }
    this.saveSoon();
  }

  private saveSoon(): void {
    this.dirty = true;
    this.timer ??= setTimeout(() => void this.flush(), SAVE_MS);
  }

  private tick(): void {
    if (this.saves.pending === 0) void this.flush();
  }

  private async save(): Promise<void> {
    if (!(await this.mayWrite()) || !this.dirty) return;
    this.dirty = false;
    const { place, timeline } = this;
    const status = this.lastStatus ?? timeline.status;
    const meta = metaOf(status, place.dates, timeline.mask);
    const isClosing = this.lastStatus !== undefined;
    // In this order a crash can leave a message in both the transcript and the draft, but never in neither. And the
    // format is raised first, so that an earlier version never opens a chat whose changes have been migrated.
    const writes = [
      ...place.damages.map((damage) => () => keepDamaged(place.path, damage).then(() => void place.damages.shift())),
      () => this.replace(FILES.meta, JSON.stringify(meta)),
      () => this.transcript.write(),
      () => place.journal.write(),
      () =>
        this.replace(
          FILES.state,
          stateJson(status, timeline.mask, { isClosing, meta, journalLength: place.journal.length ?? 0 }),
        ),
    ];
    // A window can be suspended at any point, and its lock be taken meanwhile.
    for (const write of writes) if (await this.mayWrite()) await write();
  }

  private async mayWrite(): Promise<boolean> {
    const { place } = this;
    if (place.access === 'unclaimed' && isBlank(this.timeline.state)) return false;
    const holder = await place.lock.holder();
    if (place.access === 'elsewhere') {
      if (holder === 'nobody' && !this.lastStatus && performance.now() < this.handoverEnd) this.watcher.onFreed();
    } else if (place.access === 'unclaimed' && holder === 'nobody') {
      await place.lock.claim();
      place.access = 'held';
    } else if (holder !== 'us') {
      place.access = 'elsewhere';
      this.handoverEnd = 0;
      this.slice.set({ elsewhere: true });
      this.watcher.onLost();
    }
    if (place.access === 'held') await place.lock.renew().catch(() => undefined);
    return place.access === 'held';
  }

  private async replace(name: string, json: string): Promise<void> {
    if (this.written.get(name) === json) return;
    await writePrivate(join(this.place.path, name), json);
    this.written.set(name, json);
  }
}
