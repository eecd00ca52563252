import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { filesLabel } from '../../model/labels/labels';
import { todoProgress } from '../../model/transcript/todos';
import { useChat } from '../chat-view';
import { Button, IconButton, LineCounts, once } from '../controls/controls';
import { surroundings } from '../host';

/** The todos and the unreviewed changes in one line, which leads to their trees. */
export function ProgressLine(): VNode | null {
  const chat = useChat();
  const todos = chat.status('todos', 'proposed') ?? chat.status('todos', 'agreed');
  const { unreviewed, canCommit } = surroundings.value.chats.find(({ id }) => id === chat.id) ?? {};
  const offersCommit = canCommit === true && !chat.isBusy && !chat.isReadOnly;
  const commit = (): void => chat.act({ type: 'commit' });
  const hasChanges = unreviewed !== undefined && unreviewed.files > 0;
  if (todos.length === 0 && !hasChanges && !offersCommit) return null;
  return (
    <div class="progress facts" role="group" aria-label={t('Todos and changes')}>
      <span>
        {todos.length > 0 && (
          <button title={t('Show Todos')} onClick={once(() => chat.act({ type: 'showTodos' }))}>
            {t('Todos {0}', todoProgress(todos))}
          </button>
        )}
        {todos.length > 0 && hasChanges && ' · '}
        {hasChanges && (
          <button title={t('Show Changes')} onClick={once(() => chat.act({ type: 'showChanges' }))}>
            {filesLabel(unreviewed.files)} <LineCounts {...unreviewed} />
          </button>
        )}
      </span>
      {hasChanges && !chat.isReadOnly && (
        <span class="actions">
          <Button label={t('Keep All')} onClick={() => chat.conclude({ type: 'keepAll' })} />
          <Button label={t('Undo All')} onClick={() => chat.act({ type: 'undoAll' })} />
          {offersCommit && <IconButton icon="git-commit" label={t("Commit Chat's Changes…")} onClick={commit} />}
        </span>
      )}
      {!hasChanges && offersCommit && <Button label={t("Commit Chat's Changes…")} onClick={commit} />}
    </div>
  );
}
