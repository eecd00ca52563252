import { createHash, randomUUID } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { isMissing } from '../../files/paths';
import { appendPrivate, readIfPresent, writePrivate } from '../../files/private-files';
import { ChatState } from '../../model/chat-state';
import { titleOf } from '../../model/summary';
import { Ledger } from '../../review/ledger';
import type { ChatFolder } from './chat-file';
import { FILES, FORMAT, metaSchema, storedStatus, type LeftOpen, type Meta } from './format';
import { Lock } from './lock';
import { readTranscript } from './transcript-reader';

/** Reading a thousand at once could run out of file descriptors. */
const LISTED_AT_ONCE = 64;

const idSchema = z.uuid();
const windowSchema = z.object({ open: z.array(idSchema), active: idSchema.optional() });
export type OpenChats = z.infer<typeof windowSchema>;

export type StoredChat = Meta & { id: string };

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

  async read(id: string): Promise<{ meta: Meta; state: ChatState; left: LeftOpen }> {
    const meta = await this.supportedMeta(id);
    const { status, left } = storedStatus(meta, await readIfPresent(this.pathOf(id, FILES.state)));
    const state = new ChatState(status);
    await readTranscript(state, this.pathOf(id));
    return { meta, state, left };
  }

  /** Reads a chat, having become its writer unless another window is and `takeOver` is not set. */
  async open(
    id: string,
    takeOver: boolean,
  ): Promise<{ state: ChatState; left: LeftOpen; ledger: Ledger; place: ChatFolder }> {
    await this.supportedMeta(id);
    const lock = this.lockOf(id);
    const access =
      !takeOver && (await lock.holder()) === 'other'
        ? 'elsewhere'
        : await lock.claim().then(
            () => 'held' as const,
            () => 'unclaimed' as const,
          );
    try {
      const { meta, state, left } = await this.read(id);
      const dates = { createdAt: meta.createdAt, updatedAt: meta.updatedAt };
      return { state, left, ledger: await this.ledgerOf(id), place: { path: this.pathOf(id), lock, access, dates } };
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  async ledgerOf(id: string): Promise<Ledger> {
    return new Ledger(await readIfPresent(this.pathOf(id, FILES.ledger)));
  }

  /** The place for a new chat. Nothing is written until it has something in it. */
  reserve(id: string, date = new Date().toISOString()): ChatFolder {
    const dates = { createdAt: date, updatedAt: date };
    return { path: this.pathOf(id), lock: this.lockOf(id), access: 'unclaimed', dates };
  }

  async rename(id: string, title: string): Promise<void> {
    const meta = metaSchema.parse(await this.unopenedMeta(id));
    await writePrivate(this.pathOf(id, FILES.meta), JSON.stringify({ ...meta, title, renamed: true }));
  }

  async delete(id: string): Promise<void> {
    const { sessionId } = await this.unopenedMeta(id);
    await rm(this.pathOf(id), { recursive: true, force: true, maxRetries: 3 });
    if (sessionId) await appendPrivate(this.deletedPath, `${digest(sessionId)}\n`);
  }

  /** The agent still lists the session of a deleted chat. */
  async withoutDeleted<T extends { sessionId: string }>(sessions: T[]): Promise<T[]> {
    const deleted = new Set((await readIfPresent(this.deletedPath)).split('\n'));
    return sessions.filter(({ sessionId }) => !deleted.has(digest(sessionId)));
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

  async has(id: string): Promise<boolean> {
    return (await this.meta(id)) !== undefined;
  }

  private async meta(id: string): Promise<StoredChat | undefined> {
    const meta = parseJson(metaSchema, await readIfPresent(this.pathOf(id, FILES.meta)));
    return meta && { ...meta, id };
  }

  private async supportedMeta(id: string): Promise<Meta> {
    const meta = await this.meta(id);
    if (!meta) throw new Error(t('This chat has been deleted, or {0} is damaged.', this.pathOf(id, FILES.meta)));
    if (meta.format > FORMAT) {
      throw new Error(
        t('"{0}" was saved by a newer version of Cursor ACP. Update the extension to use it.', titleOf(meta)),
      );
    }
    return meta;
  }

  private async unopenedMeta(id: string): Promise<Meta> {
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
    return join(this.root, 'workspaces', `${digest(workspace)}.json`);
  }

  private get deletedPath(): string {
    return join(this.root, 'deleted-sessions');
  }
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
