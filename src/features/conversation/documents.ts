import { extname } from 'node:path';
import { t } from '@vscode/l10n';
import type { ChatDocument } from '../../api/conversation';
import { revealHidden } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { isEditable } from '../../chat/draft/draft';
import { refreshAttachment, type ContextHost } from '../../chat/draft/fresh';
import { showsEnd } from '../../model/page/abridge';
import { answerBefore } from '../../model/status/summary';
import type { Attachment, ToolEntry } from '../../model/transcript/entries';

/** A part of a chat as a text of its own. An attachment of the draft is as it would be sent now. */
export async function documentOf(chat: Chat, id: string, host: ContextHost): Promise<ChatDocument | undefined> {
  const { timeline, plans, decisions, status } = chat;
  const { state, mask } = timeline;
  const entry = decisions.subjectOf(id) ?? state.get(id);
  if (entry?.kind === 'end') return { name: 'answer.md', text: answerBefore(state, id) };
  if (entry?.kind === 'tool') {
    const name = entry.diffs.length > 0 ? `${t('Changes')}.diff` : `${t('Tool call')}.txt`;
    return { name, text: inFull(entry), showsEnd: !!entry.output && showsEnd(entry) };
  }
  const plan = plans.get(id);
  if (plan) {
    const name = `${mask
      .text(plan.name)
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .slice(0, 60)}.plan.md`;
    const [text, canEdit] = [plan.edited ?? plan.text, plans.isEditable(id)];
    // Text that can be edited is never masked, or saving it would lose the secret.
    return { name, text: canEdit ? text : mask.text(text), isEditable: canEdit, hasLostSecret: plans.holdsMask(id) };
  }
  const isIt = (attachment: Attachment): boolean => attachment.id === id;
  const waiting = status.draft.attachments.find(isIt);
  const sent = state.undeferred().flatMap((one) => (one.kind === 'user' ? one.attachments : []));
  const attachment = waiting
    ? (await refreshAttachment(waiting, status.identity, host)).attachment
    : sent.findLast(isIt);
  if (attachment?.kind !== 'text') return undefined;
  const { source, label, path = '.txt', text } = attachment;
  const extension = source === 'changes' || source === 'branch' ? '.diff' : extname(path);
  const canEdit = waiting !== undefined && isEditable(waiting) && !status.storage.elsewhere;
  return {
    name: label.replace(/[\\/:]/g, ' ') + extension,
    text: canEdit ? text : mask.text(text),
    isEditable: canEdit,
  };
}

function inFull({ title, command, input, diffs, output }: ToolEntry): string {
  const patches = diffs.map(({ path, patch }) => revealHidden(`--- ${path}\n+++ ${path}\n`) + patch);
  return [revealHidden(command ?? title), revealHidden(input ?? ''), ...patches, output].filter(Boolean).join('\n\n');
}
