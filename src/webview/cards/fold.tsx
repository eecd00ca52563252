import { batch } from '@preact/signals';
import type { VNode } from 'preact';
import { looksLabel } from '../../model/labels/labels';
import type { Fold } from '../../model/page/folding';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';
import { Toggle } from '../controls/toggle';
import { Card } from './card';
import { EditedFile } from './edited-file';

export function FoldCard({ fold }: { fold: Fold }): VNode {
  const chat = useChat();
  const open = fold.ids.some((id) => chat.unfolded(id).value);
  const toggle = (wanted: boolean): void =>
    batch(() => {
      for (const id of fold.ids) chat.unfolded(id).value = wanted;
    });
  return (
    <div class="fold">
      <Toggle open={open} onToggle={toggle}>
        <Icon name={fold.kind === 'edits' ? 'edit' : fold.files > 0 ? 'files' : 'search'} />
        {fold.kind === 'edits' ? <EditedFile {...fold} /> : <span class="title">{looksLabel(fold)}</span>}
      </Toggle>
      {open && (
        <div class="nested">
          {fold.ids.map((id) => (
            <Card key={id} id={id} />
          ))}
        </div>
      )}
    </div>
  );
}
