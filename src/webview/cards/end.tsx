import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { endLabel } from '../../model/labels/labels';
import type { EndEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { CopyButton } from '../controls/controls';
import { CheckRemarks, NewProblems } from './problems';

export function EndCard({ end }: { end: EndEntry }): VNode {
  const chat = useChat();
  const { id, hasAnswer, problems } = end;
  return (
    <>
      {problems && <NewProblems id={id} problems={problems} />}
      <div class="turn-end facts">
        <span class="title">{endLabel(end)}</span>
        {hasAnswer && <CopyButton label={t('Copy Answer')} onClick={() => chat.act({ type: 'copyAnswer', id })} />}
        {problems && <CheckRemarks id={id} problems={problems} />}
      </div>
    </>
  );
}
