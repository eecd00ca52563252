// The list of changes, as the editor shows it.
import type { ChangedFile, Changes } from '../../api/review';
import type { Chat } from '../../chat/chat';
import { nameOnDisk } from '../../files/paths';
import { EDITS, OTHER, type Source } from '../../model/changes';
import { Journal } from '../../review/journal/journal';
import type { ChangeRecord } from '../../review/journal/lines';
import { sourceOf, type PendingFile } from '../../review/pending/pending-file';
import { explainNoCopy } from '../../review/refusals';

interface Listing extends Changes {
  /** By a file's path as the editor spells it, its name on disk. */
  names: Map<string, string>;
}

/** Each lasts for as long as the list that it was made of. */
const listings = new WeakMap<ReadonlyMap<string, PendingFile>, Listing>();

export function changesOf(chat: Chat): Listing {
  const { changes, timeline } = chat;
  const known = listings.get(changes.pending);
  if (known) return known;
  const files = [...changes.pending.values()].map((file) => toChangedFile(chat, file));
  const sources = new Set(files.flatMap(({ shares }) => shares.map(({ source }) => source)));
  const commands = [...sources]
    .filter((source) => source !== EDITS && source !== OTHER)
    .sort((a, b) => timeline.state.rowOf(a) - timeline.state.rowOf(b))
    .map((source) => ({ source, label: changes.commandOf(source) }));
  const listing = {
    files: new Map(files.map((file) => [file.path, file])),
    commands,
    names: new Map<string, string>(),
  };
  listings.set(changes.pending, listing);
  return listing;
}

/** It is asked for every keystroke, so the disk is asked once for each list. */
export function changedNameOf(chat: Chat, file: string): string | undefined {
  const { files, names } = changesOf(chat);
  if (files.size === 0) return undefined;
  const name = names.get(file) ?? nameOnDisk(chat.status.identity.folder ?? '', file);
  names.set(file, name);
  return files.has(name) ? name : undefined;
}

export function toChangedFile({ changes }: Chat, file: PendingFile): ChangedFile {
  const shares = file.parts.map(({ gap, ...part }) => ({
    ...shareOf(changes.journal, file, part.source),
    ...part,
    whyNoCopy: gap && explainNoCopy(gap),
    label: part.author === 'command' ? changes.commandOf(part.source) : undefined,
  }));
  return { ...file, whyNoCopy: file.gap && explainNoCopy(file.gap), shares };
}

/** A file with only what one source did to it: of several, just one has created, deleted or moved it. */
function shareOf(journal: Journal, file: PendingFile, source: Source): PendingFile {
  if (file.parts.length === 1) return file;
  const records = journal.recordsAt(file.path);
  const isOthers = (did: (record: ChangeRecord) => boolean): boolean => {
    const record = records.findLast(did);
    return record !== undefined && sourceOf(record) !== source;
  };
  const side = file.kind === 'created' ? 'before' : 'after';
  const from = isOthers((record) => record.from !== undefined) ? undefined : file.from;
  return {
    ...file,
    kind: isOthers((record) => record[side].is === 'absent') ? 'modified' : file.kind,
    from,
    only: file.only ?? (from === undefined ? undefined : 'name'),
  };
}
