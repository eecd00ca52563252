import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { EndEntry } from '../../model/entries';
import { endLabel } from '../../model/labels';
import { useChat } from '../chat-view';
import { CopyButton } from '../controls';

export function EndCard({ end }: { end: EndEntry }): VNode {
  const chat = useChat();
  const { id, hasAnswer } = end;
  return (
    <div class="turn-end facts">
      <span class="title">{endLabel(end)}</span>
      {hasAnswer && <CopyButton label={t('Copy Answer')} onClick={() => chat.act({ type: 'copyAnswer', id })} />}
    </div>
  );
}
