import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { TextEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';
import { Toggle } from '../controls/toggle';
import { Markdown } from '../markdown/markdown';

export function ThoughtCard({ thought }: { thought: TextEntry }): VNode {
  const choice = useChat().openChoice(thought.id);
  const open = choice.value ?? false;
  return (
    <div class="thought">
      <Toggle open={open} onToggle={(wanted) => (choice.value = wanted)}>
        <Icon name="lightbulb" />
        <span class="title">{t('Thought')}</span>
      </Toggle>
      {open && (
        <div class="nested">
          <Markdown text={thought.text} />
        </div>
      )}
    </div>
  );
}
