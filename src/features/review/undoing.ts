// Undo, Rewind, Restore and Stage, with the questions that each may have for the user.
import type { RestoringUser, RewindingUser, RewindRequest, StagingUser, UndoingUser } from '../../api/review';
import type { RewindChoice } from '../../chat/changes/file-rewinds';
import type { Chat } from '../../chat/chat';
import { EDITS, type Author, type Outcome, type Refusal, type Selected, type Wanted } from '../../model/changes';
import type { Staged } from '../../review/staging/stage';
import { toChangedFile } from './changed-files';

export async function undo({ changes }: Chat, given: Selected[], user: UndoingUser): Promise<Outcome | undefined> {
  // From an editor, where no row has said whose changes are meant, the agent's edits go before any others.
  const all = given.map((one) => {
    const hasEdits = changes.pending.get(one.path)?.parts.some(({ source }) => source === EDITS);
    return !one.sources && hasEdits ? { ...one, sources: [EDITS] } : one;
  });
  const refused = await user.wait('looking', () => changes.previewUndo(all));
  const selected = without(all, refused);
  if (selected.length === 0) return { done: [], refused };
  if (!(await agrees(user, all, refused))) return undefined;
  return user.wait('writing', (onProgress) => changes.undo(selected, onProgress));
}

export async function rewind(chat: Chat, request: RewindRequest, user: RewindingUser): Promise<Outcome | undefined> {
  const { promptId, conversation, resends } = request;
  if (chat.timeline.original(promptId)?.kind !== 'user') return undefined;
  const choice = request.files ? await chooseFiles(chat, promptId, user) : { files: [] };
  if (!choice) return undefined;
  return user.wait('writing', (onProgress) =>
    chat.rewinds.rewind(promptId, { ...choice, conversation, resends }, onProgress),
  );
}

export async function restore({ changes }: Chat, wanted: Wanted, user: RestoringUser): Promise<Outcome | undefined> {
  const newer = await user.wait('looking', () => changes.restores.newerAmong(wanted));
  const overwritten = newer.length > 0 ? await user.mayReplace(newer) : [];
  if (!overwritten) return undefined;
  const outcome = await user.wait('writing', (onProgress) => changes.restores.restore(wanted, overwritten, onProgress));
  const kept = new Set(overwritten.length > 0 ? [] : newer);
  const refused = outcome.refused.filter(({ path }) => !kept.has(path));
  // The user has chosen to keep all that there was.
  if (!outcome.undoId && refused.length === 0 && outcome.refused.length > 0) return undefined;
  return { ...outcome, refused };
}

export async function stage(chat: Chat, user: StagingUser): Promise<Staged | undefined> {
  const authors = await authorsToStage(chat, user);
  return authors && user.wait('writing', () => chat.changes.stage(authors));
}

/** Undefined if the user backs out. */
export async function authorsToStage({ changes }: Chat, user: StagingUser): Promise<Author[] | undefined> {
  const ofCommands = await changes.unstagedOfCommands();
  const takesCommands = ofCommands.length > 0 && (await user.takesCommands(ofCommands));
  if (takesCommands === undefined) return undefined;
  return takesCommands ? ['edit', 'command'] : ['edit'];
}

async function chooseFiles(chat: Chat, promptId: string, user: RewindingUser): Promise<RewindChoice | undefined> {
  const { rewinds } = chat.changes;
  const preview = await user.wait('looking', () => rewinds.preview(promptId));
  const choice = await user.choose({ ...preview, files: preview.files.map((file) => toChangedFile(chat, file)) });
  if (!choice) return undefined;
  const refused = await user.wait('looking', () => rewinds.check(promptId, choice));
  if (!(await agrees(user, [...choice.files, ...choice.lost], refused))) return undefined;
  return { files: without(choice.files, refused), lost: without(choice.lost, refused) };
}

async function agrees(user: UndoingUser, wanted: { path: string }[], refused: Refusal[]): Promise<boolean> {
  return (
    refused.length === 0 || user.agreesToPart(refused, new Set([...wanted, ...refused].map(({ path }) => path)).size)
  );
}

function without<T extends { path: string }>(files: T[], refused: Refusal[]): T[] {
  const stuck = new Set(refused.map(({ path }) => path));
  return files.filter(({ path }) => !stuck.has(path));
}
