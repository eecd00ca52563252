import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lastName } from '../base/text';
import { useChat } from './chat-view';
import { Icon, IconButton } from './controls';

/** Says where a chat works, if that is not the project's own folder. */
export function WorktreeBar(): VNode | null {
  const chat = useChat();
  const folder = chat.status('identity', 'folder');
  if (folder === null || chat.status('identity', 'projectRoot') === null) return null;
  const isGone = chat.status('conversation', 'blocker')?.kind === 'worktreeGone';
  return (
    <header class="worktree-bar">
      <Icon name="git-branch" />
      <span class="title" title={folder}>
        {t('Worktree {0}', lastName(folder))}
      </span>
      {!isGone && !chat.status('storage', 'elsewhere') && (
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
