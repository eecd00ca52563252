import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { changedFilesLabel, filesLabel } from '../../model/labels/labels';
import type { ChangesEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Icon, LineCounts } from '../controls/controls';

export function ChangesCard({ changes: { id, files, unreported, added, removed } }: { changes: ChangesEntry }): VNode {
  const chat = useChat();
  return (
    <button
      class="headline changes"
      title={t('Open the changes of this turn')}
      onClick={() => chat.act({ type: 'openChanges', id })}
    >
      <Icon name="diff-multiple" />
      <span>{changedFilesLabel(files)}</span> <LineCounts added={added} removed={removed} />
      {unreported > 0 && (
        <span class="title" title={t('The agent did not report its changes to {0}', filesLabel(unreported))}>
          {t('({0} other)', unreported)}
        </span>
      )}
    </button>
  );
}
