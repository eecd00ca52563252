import { signal, type Signal } from '@preact/signals';
import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Attachment } from '../../model/transcript/entries';
import { useChat, type ChatView } from '../chat-view';
import { AttachmentChip } from '../controls/attachment-chip';
import { Icon, IconButton, Link } from '../controls/controls';
import { surroundings } from '../host';
import { focusComposer } from '../input/keyboard';

/** Outside any one view, so that switching chats does not bring a removed offer back. */
const declined = new Map<string, Signal<string | undefined>>();

function declinedIn(chat: ChatView): Signal<string | undefined> {
  const state = declined.get(chat.id) ?? signal<string | undefined>(undefined);
  declined.set(chat.id, state);
  return state;
}

/** The active file or selection, unless the user has removed it or attached the same. */
export function currentOffer(chat: ChatView): Attachment | undefined {
  const { offer } = surroundings.value;
  if (!offer || offer.id === declinedIn(chat).value || chat.isEditing) return undefined;
  if (offer.worktree !== undefined && offer.worktree !== chat.status('identity', 'folder')) return undefined;
  const isAttached = chat
    .status('draft', 'attachments')
    .some(({ label, path }) => label === offer.label && path === offer.path);
  return isAttached ? undefined : offer;
}

export function DraftAttachments(): VNode | null {
  const chat = useChat();
  const attachments = chat.status('draft', 'attachments');
  const offer = currentOffer(chat);
  const plans = [...new Set([...chat.status('plans', 'untoldEdits'), ...chat.status('plans', 'unsaved')])];
  if (attachments.length + plans.length === 0 && !offer) return null;
  const removing = (remove: () => void) => (): void => {
    remove();
    focusComposer();
  };
  return (
    <div class="chips" role="group" aria-label={t('Attachments')}>
      {attachments.map((attachment) => (
        <AttachmentChip
          key={attachment.id}
          attachment={attachment}
          onRemove={removing(() => chat.act({ type: 'detach', id: attachment.id }))}
        />
      ))}
      {plans.map((id) => (
        <span key={id} class="chip">
          <Icon name="checklist" />
          <Link title={t('Goes with your next message')} onOpen={() => chat.act({ type: 'editPlan', id })}>
            {t('Edited plan')}
          </Link>
          <IconButton
            icon="close"
            label={t('Remove {0}', t('Edited plan'))}
            onClick={removing(() => chat.act({ type: 'dropPlanEdit', id }))}
          />
        </span>
      ))}
      {offer && (
        <AttachmentChip offered attachment={offer} onRemove={removing(() => (declinedIn(chat).value = offer.id))} />
      )}
    </div>
  );
}

export function DraftProblem(): VNode | null {
  const chat = useChat();
  const problem = chat.status('draft', 'problem');
  if (!problem) return null;
  return (
    <div class="notice warning banner" role="alert">
      <Icon name="warning" />
      <p>{problem}</p>
      <IconButton icon="close" label={t('Dismiss')} onClick={() => chat.act({ type: 'dismissDraftProblem' })} />
    </div>
  );
}
