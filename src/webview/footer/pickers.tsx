import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { lastName } from '../../base/text';
import { levelLabel } from '../../model/labels/rule-labels';
import { chosenName, withChoices } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';
import { surroundings } from '../host';

/** The agent's mode, model and other options. Each opens a native pick. */
export function Pickers(): VNode {
  const chat = useChat();
  const options = withChoices({ current: chat.status('options', 'current'), chosen: chat.status('options', 'chosen') });
  const badge = chat.status('connection', 'badge');
  return (
    <div class="pickers">
      {badge !== null && (
        <span class="facts title" title={[badge, ...chat.status('connection', 'accounts')].join('\n')}>
          {badge}
        </span>
      )}
      <FolderPicker />
      {options.length === 0 && chat.status('conversation', 'connecting') && <span class="facts">{t('Starting…')}</span>}
      {options.map((option) => {
        const label = t('{0}: {1}', option.name, chosenName(option));
        const open = (): void => chat.act({ type: 'pickOption', id: option.id });
        if (option.isSwitch) {
          const isOn = option.value === 'true';
          return (
            <button key={option.id} class="picker" role="switch" aria-checked={isOn} title={label} onClick={open}>
              <Icon name={isOn ? 'pass-filled' : 'circle-large-outline'} />
              <span class="title">{option.name}</span>
            </button>
          );
        }
        const speaksForItself = option.category === 'mode' || option.category === 'model';
        return (
          <button
            key={option.id}
            class="picker"
            aria-label={label}
            aria-haspopup="listbox"
            title={option.note ? `${label}\n${option.note}` : label}
            onClick={open}
          >
            <span class="title">{speaksForItself ? chosenName(option) : label}</span>
            <Icon name="chevron-down" />
          </button>
        );
      })}
      <LevelPicker />
    </div>
  );
}

function LevelPicker(): VNode {
  const chat = useChat();
  const level = chat.status('rules', 'level');
  const label = t('Approvals: {0}', levelLabel(level));
  const short = { ask: t('Ask'), read: t('Reading'), work: t('Work') }[level];
  return (
    <button
      class="picker level"
      aria-label={label}
      aria-haspopup="listbox"
      title={label}
      onClick={() => chat.act({ type: 'pickLevel' })}
    >
      <Icon name={{ ask: 'shield', read: 'eye', work: 'tools' }[level]} />
      <span class="title">{short}</span>
    </button>
  );
}

function FolderPicker(): VNode | null {
  const chat = useChat();
  const folder = chat.status('identity', 'folder');
  if (!surroundings.value.multiRoot || folder === null || chat.status('identity', 'projectRoot') !== null) return null;
  const isFixed =
    chat.status('conversation', 'promptId') !== null ||
    chat.status('connection', 'sessionId') !== null ||
    chat.hasBegun;
  return (
    <button
      class="picker"
      aria-label={t('Folder: {0}', lastName(folder))}
      aria-disabled={isFixed}
      title={
        isFixed
          ? t('This chat works in {0}, and undo covers only that. Start a new chat for another folder.', folder)
          : folder
      }
      onClick={isFixed ? undefined : () => chat.act({ type: 'pickFolder' })}
    >
      <Icon name="folder" />
      <span class="title">{lastName(folder)}</span>
      {!isFixed && <Icon name="chevron-down" />}
    </button>
  );
}
