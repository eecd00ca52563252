import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import * as z from 'zod';
import { readdir, stat } from '../../base/fs';
import { parseJson } from '../../base/json';
import { hashOfText } from '../../files/hashes';
import { remove } from '../../files/held-files';
import { isMissing, unlessMissing } from '../../files/paths';
import { appendPrivate, readIfPresent, readUnlessMissing, writePrivate } from '../../files/private-files';
import { titleOf } from '../../model/status/summary';
import { ChatState } from '../../model/transcript/chat-state';
import type { Journal } from '../../review/journal/journal';
import type { ChatFolder } from './chat-file';
import { changesDamagedAt, keepDamaged, type Damage } from './damage';
import {
  FILES,
  FORMAT,
  metaSchema,
  parseMeta,
  parseState,
  salvageMeta,
  storedStatus,
  type LeftOpen,
  type Meta,
} from './format';
import { JournalFile } from './journal-file';
import { Lock } from './lock';
import { mayHold } from './may-hold';
import { readTranscript } from './transcript-reader';

/** Reading a thousand at once could run out of file descriptors. */
const LISTED_AT_ONCE = 64;

const idSchema = z.uuid();
const windowSchema = z.object({ open: z.array(idSchema), active: idSchema.optional() });
export type OpenChats = z.infer<typeof windowSchema>;

export type StoredChat = Meta & { id: string; damage?: Damage };

/** All stored chats. Several windows use one store at the same time. */
export class ChatStore {
  constructor(private readonly root: string) {}

  /** Newest first. Reads no transcript. `onUnreadable` hears of what is left out. */
  async list(onUnreadable: (error: unknown) => void = () => undefined): Promise<StoredChat[]> {
    const skip = (error: unknown): undefined => {
      if (!isMissing(error)) onUnreadable(error);
    };
    const names = (await readdir(join(this.root, 'chats')).catch(skip)) ?? [];
    const ids = names.filter((name) => idSchema.safeParse(name).success);
    const listed = await pMap(ids, (id) => this.meta(id).catch(skip), { concurrency: LISTED_AT_ONCE });
    return listed.filter((meta) => meta !== undefined).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  async read(
    id: string,
  ): Promise<{ meta: Meta; state: ChatState; left: LeftOpen & { journalLength: number }; damages: Damage[] }> {
    const meta = await this.supportedMeta(id);
    const bytes = await readUnlessMissing(this.pathOf(id, FILES.state));
    const { state: left, isDamaged } = parseState(bytes?.toString());
    const state = new ChatState(storedStatus(meta, left));
    await readTranscript(state, this.pathOf(id));
    const damages = [
      meta.damage ?? [],
      bytes && isDamaged ? { name: FILES.state, bytes, foundAt: Date.now() } : [],
    ].flat();
    return { meta, state, left, damages };
  }

  /** False if a chat lacks one of the words, whatever their case. This spares parsing most chats for a search. */
  mayHold(id: string, words: string[]): Promise<boolean> {
    return mayHold(this.pathOf(id), words);
  }

  /** Reads a chat, having become its writer unless another window is and `takeOver` is not set. */
  async open(id: string, takeOver: boolean): Promise<{ state: ChatState; left: LeftOpen; place: ChatFolder }> {
    await this.supportedMeta(id);
    const [path, lock] = [this.pathOf(id), this.lockOf(id)];
    const access =
      !takeOver && (await lock.holder()) === 'other'
        ? 'elsewhere'
        : await lock.claim().then(
            () => 'held' as const,
            () => 'unclaimed' as const,
          );
    try {
      const { meta, state, left, damages } = await this.read(id);
      const dates = { createdAt: meta.createdAt, updatedAt: meta.updatedAt };
      const journal = await JournalFile.read(path, left.journalLength);
      return {
        state,
        left,
        place: { path, lock, access, dates, journal, damages: [damages, journal.damage ?? []].flat() },
      };
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** `damagedAt` is the last time at which it was found damaged; 0 if never. */
  async journalOf(id: string): Promise<{ journal: Journal; damagedAt: number }> {
    const { state } = parseState((await readUnlessMissing(this.pathOf(id, FILES.state)))?.toString());
    const { journal, damage } = await JournalFile.read(this.pathOf(id), state.journalLength);
    return { journal, damagedAt: damage?.foundAt ?? (await changesDamagedAt(this.pathOf(id))) };
  }

  /** The place for a new chat. Nothing is written until it has something in it. */
  reserve(id: string, date = new Date().toISOString()): ChatFolder {
    const [path, dates] = [this.pathOf(id), { createdAt: date, updatedAt: date }];
    return {
      path,
      lock: this.lockOf(id),
      access: 'unclaimed',
      dates,
      journal: new JournalFile(path, [], 0),
      damages: [],
    };
  }

  async rename(id: string, title: string): Promise<void> {
    const stored = await this.unopenedMeta(id);
    if (stored.damage) await keepDamaged(this.pathOf(id), stored.damage);
    const meta = metaSchema.parse({ ...stored, title, renamed: true });
    await writePrivate(this.pathOf(id, FILES.meta), JSON.stringify(meta));
    const { state, isDamaged } = parseState(await readIfPresent(this.pathOf(id, FILES.state)));
    if (state.meta && !isDamaged) await writePrivate(this.pathOf(id, FILES.state), JSON.stringify({ ...state, meta }));
  }

  async delete(id: string): Promise<void> {
    const { sessionId, formerSessionIds } = await this.unopenedMeta(id);
    await remove(this.pathOf(id), { recursive: true });
    const lines = [...formerSessionIds, sessionId ?? []].flat().map((one) => `${hashOfText(one)}\n`);
    if (lines.length > 0) await appendPrivate(this.deletedPath, lines.join(''));
  }

  /** The agent still lists the session of a deleted chat. */
  async withoutDeleted<T extends { sessionId: string }>(sessions: T[]): Promise<T[]> {
    const deleted = new Set((await readIfPresent(this.deletedPath)).split('\n'));
    return sessions.filter(({ sessionId }) => !deleted.has(hashOfText(sessionId)));
  }

  /** Returns the path of the copy. */
  async saveImage(id: string, bytes: Buffer, extension: string): Promise<string> {
    const path = this.pathOf(id, 'images', `${randomUUID()}.${extension}`);
    await writePrivate(path, bytes);
    return path;
  }

  async openChatsOf(workspace: string): Promise<OpenChats> {
    return parseJson(windowSchema, await readIfPresent(this.windowPath(workspace))) ?? { open: [] };
  }

  saveOpenChats(workspace: string, chats: OpenChats): Promise<void> {
    return writePrivate(this.windowPath(workspace), JSON.stringify(chats));
  }

  async isHeld(id: string): Promise<boolean> {
    return (await this.lockOf(id).holder()) !== 'nobody';
  }

  async has(id: string): Promise<boolean> {
    return (await this.meta(id)) !== undefined;
  }

  /** From its second copy, or from what is left of it, if the file is damaged. */
  private async meta(id: string): Promise<StoredChat | undefined> {
    const bytes = await readUnlessMissing(this.pathOf(id, FILES.meta));
    const sound = bytes && parseMeta(bytes.toString());
    if (sound) return { ...sound, id };
    const transcript = await stat(this.pathOf(id, FILES.transcript)).catch(unlessMissing);
    if (!bytes && !transcript) return undefined;
    const { state } = parseState((await readUnlessMissing(this.pathOf(id, FILES.state)))?.toString());
    const meta = state.meta ?? salvageMeta(bytes?.toString() ?? '', (transcript?.mtime ?? new Date()).toISOString());
    return { ...meta, id, damage: { name: FILES.meta, bytes: bytes ?? Buffer.alloc(0), foundAt: Date.now() } };
  }

  /** Fails if the chat has been deleted, or is of a newer format. */
  async supportedMeta(id: string): Promise<StoredChat> {
    const meta = await this.meta(id);
    if (!meta) throw new Error(t('This chat has been deleted.'));
    if (meta.format > FORMAT) {
      throw new Error(
        t('"{0}" was saved by a newer version of Cursor ACP. Update the extension to use it.', titleOf(meta)),
      );
    }
    return meta;
  }

  private async unopenedMeta(id: string): Promise<StoredChat> {
    const meta = await this.supportedMeta(id);
    if ((await this.lockOf(id).holder()) === 'other') {
      throw new Error(t('"{0}" is open in another window. Close it there first.', titleOf(meta)));
    }
    return meta;
  }

  private lockOf(id: string): Lock {
    return new Lock(this.pathOf(id, FILES.lock));
  }

  private pathOf(id: string, ...names: string[]): string {
    return join(this.root, 'chats', idSchema.parse(id), ...names);
  }

  private windowPath(workspace: string): string {
    return join(this.root, 'workspaces', `${hashOfText(workspace)}.json`);
  }

  private get deletedPath(): string {
    return join(this.root, 'deleted-sessions');
  }
}
