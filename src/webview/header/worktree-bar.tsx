import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lastName } from '../../base/text';
import { useChat } from '../chat-view';
import { Icon, IconButton } from '../controls/controls';

/** Says where a chat works, if that is not the project's own folder. */
export function WorktreeBar(): VNode | null {
  const chat = useChat();
  const folder = chat.status('identity', 'folder');
  const projectRoot = chat.status('identity', 'projectRoot');
  if (folder === null || projectRoot === null || chat.status('conversation', 'blocker')?.kind === 'worktreeGone')
    return null;
  return (
    <header class="worktree-bar">
      <Icon name="git-branch" />
      <span class="title" title={folder}>
        {t('In a worktree of {0}', lastName(projectRoot))}
      </span>
      {!chat.isReadOnly && (
        <>
          <IconButton
            icon="git-merge"
            label={t('Apply Worktree Changes')}
            onClick={() => chat.act({ type: 'applyWorktree' })}
          />
          <IconButton
            icon="ellipsis"
            label={t('More for This Worktree')}
            onClick={() => chat.act({ type: 'worktreeMenu' })}
          />
        </>
      )}
    </header>
  );
}
