import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { fenced } from '../base/text';
import { recapOf } from '../model/text/recap';
import type { Attachment, Prompt } from '../model/transcript/entries';
import type { Timeline } from './timeline';

/**
 * The message that has the agent carry on with the turn that was cut off, if there is one. It says what was asked and
 * done, since Cursor's session lacks a turn that was killed.
 */
export function continuationOf(timeline: Timeline): { request: Prompt; message: Prompt } | undefined {
  const { state } = timeline;
  const notice = timeline.original(timeline.status.conversation.retryId ?? '');
  const request = timeline.original((notice?.kind === 'notice' && notice.isCutOff && notice.promptId) || '');
  if (request?.kind !== 'user') return undefined;
  const done = state.range(state.rowOf(request.id) + 1).entries.filter(({ kind }) => kind !== 'notice');
  const text = [
    'Your last turn was cut off, and you may not remember it. Carry on with it, and do not repeat what is done.',
    'A command that was running may have done a part of its work, so look at the files before you rely on them.',
    `The request was:\n${fenced(request.text)}`,
    `What you had done:\n\n${recapOf(done.flatMap(({ id }) => timeline.original(id) ?? [])) || 'Nothing that is on record.'}`,
  ].join('\n\n');
  const summary: Attachment = { id: randomUUID(), kind: 'text', label: t('The turn that was cut off'), text };
  const attachments = [...request.attachments.map((one) => ({ ...one, mention: undefined })), summary];
  return { request, message: { id: randomUUID(), text: t('Continue where you were cut off.'), attachments } };
}
