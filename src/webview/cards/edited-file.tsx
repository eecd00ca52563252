import type { VNode } from 'preact';
import { revealHidden, withoutFolder } from '../../base/text';
import { useChat } from '../chat-view';
import { LineCounts } from '../controls/controls';

interface Counts {
  added: number;
  removed: number;
}

/** The name comes first, since a narrow view cuts off the end. */
export function EditedFile({ path, added, removed }: Counts & { path: string }): VNode {
  const shown = revealHidden(withoutFolder(path, useChat().status('identity', 'folder')));
  const [, folder, name = shown] = /^(.+)[\\/]([^\\/]+)$/.exec(shown) ?? [];
  return (
    <>
      <span class="title" title={shown}>
        {name} {folder && <span class="facts">{folder}</span>}
      </span>{' '}
      <LineCounts added={added} removed={removed} />
    </>
  );
}
