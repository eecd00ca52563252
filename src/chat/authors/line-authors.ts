import { resolve } from 'node:path';
import type { LineAuthor } from '../../api/in-editor';
import type { UnsavedFiles } from '../../api/ports';
import { existsSync } from '../../base/fs';
import { hasWords } from '../../base/text';
import type { Blobs } from '../../checkout/blobs';
import { isUncaptured, readContent } from '../../checkout/disk';
import { isWithin, nameOnDisk } from '../../files/paths';
import { titleOf } from '../../model/status/summary';
import { hashOfLine, traceLine, type LineIn } from '../../review/authors/written-lines';
import type { Turn } from '../../review/journal/journal';
import type { ChangeRecord } from '../../review/journal/lines';
import { hasLines, textOf } from '../../review/weave/text';
import type { Chats } from '../chats';
import type { History } from '../history';
import type { ChatStore } from '../store/chat-store';
import { hashesOf, type LineIndex, type WrittenFile, type WrittenLines } from './line-index';

/** Many chats have written a line such as `}` in a busy file. Only so many are asked, the latest first. */
const MAX_CANDIDATES = 20;

interface Host {
  chats: Chats;
  store: ChatStore;
  history: History;
  blobs: Blobs;
  index: LineIndex;
  unsaved: UnsavedFiles;
}

interface Claim {
  chatId: string;
  /** The file's name in that chat. */
  path: string;
  record: ChangeRecord;
  turn: Turn;
}

/** Finds the turn that wrote a line, among all chats. */
export class LineAuthors {
  constructor(private readonly host: Host) {}

  async of(file: string, line: number): Promise<LineAuthor | undefined> {
    const { chats, index, unsaved } = this.host;
    const bytes = await unsaved.read(file);
    const content = bytes ? { bytes, mode: 0o644 } : readContent(file);
    const asked = { text: textOf(isUncaptured(content) ? null : content), line };
    if (!hasLines(asked.text.kind) || line >= asked.text.lines.length) return undefined;
    await chats.flush();
    const all = [...(await index.current())];
    const folders = new Set(all.map(([, { folder }]) => folder));
    const names = new Map(
      [...folders].flatMap((one) => (one && isWithin(one, file) ? [[one, nameOnDisk(one, file)]] : [])),
    );
    let claim = await this.claimAmong(all, names, asked);
    // An Apply has only brought the line. It was written in the worktree, by a chat or by a person.
    if (claim?.turn.isApply) claim = await this.claimAmong(all, new Map([[claim.turn.from ?? '', claim.path]]), asked);
    return claim && this.describe(claim);
  }

  /** `names` has the file's name in each folder whose chats count. */
  private async claimAmong(
    all: [string, WrittenLines][],
    names: Map<string, string>,
    asked: LineIn,
  ): Promise<Claim | undefined> {
    const { chats, store, blobs } = this.host;
    const line = asked.text.lines[asked.line] ?? '';
    const isDistinct = hasWords(line) && asked.text.lines.indexOf(line) === asked.text.lines.lastIndexOf(line);
    const hash = hashOfLine(line);
    const present = new Set(asked.text.lines.map(hashOfLine));
    const mayBeRenamed = (folder: string, file: WrittenFile): boolean => {
      const hashes = hashesOf(file);
      // They include lines that the chat has replaced itself, so a distinct one is sign enough.
      const isLikely = isDistinct || 2 * hashes.filter((one) => present.has(one)).length >= hashes.length;
      return isLikely && !existsSync(resolve(folder, file.path));
    };
    const candidates = all.flatMap(([chatId, { folder, files }]) =>
      (names.has(folder) ? files : [])
        .filter(
          (file) => hashesOf(file).includes(hash) && (file.path === names.get(folder) || mayBeRenamed(folder, file)),
        )
        .map(({ path, at }) => ({ chatId, path, at, isRenamed: path !== names.get(folder) })),
    );
    candidates.sort((a, b) => Number(a.isRenamed) - Number(b.isRenamed) || b.at - a.at);
    // Back one chat at a time, since one diff across the work of many would mix up lines that repeat.
    let [place, addedAfter] = [asked, 0];
    for (const candidate of candidates.slice(0, MAX_CANDIDATES)) {
      const { chatId, path, at, isRenamed } = candidate;
      if (at < addedAfter) continue;
      const journal = chats.get(chatId)?.changes.journal ?? (await store.journalOf(chatId)).journal;
      const { record, earlier } = await traceLine(blobs, journal, candidate, place);
      const turn = journal.turns.get(record?.turnId ?? '');
      if (record && turn) return { chatId, path, record, turn };
      place = earlier ?? place;
      // Somebody else has added it since this chat began. Only a distinct line can be an older chat's that has come back.
      if (!earlier && !isRenamed && !isDistinct)
        addedAfter = Math.max(addedAfter, journal.turns.get(journal.recordsAt(path)[0]?.turnId ?? '')?.at ?? 0);
    }
    return undefined;
  }

  private async describe({ chatId, record, turn }: Claim): Promise<LineAuthor> {
    const state = await this.host.history.stateOf(chatId);
    const request = state.get(turn.promptId);
    const end = state.undeferred().findLast((entry) => entry.kind === 'end' && entry.promptId === turn.promptId);
    return {
      chatId,
      entryId: turn.promptId,
      title: titleOf(state.status.identity),
      request: request?.kind === 'user' ? request.text : '',
      model: (end?.kind === 'end' ? end.model : undefined) ?? state.status.identity.agentName,
      date: new Date(turn.at ?? (await this.host.store.supportedMeta(chatId)).createdAt),
      isByCommand: record.author === 'command',
    };
  }
}
