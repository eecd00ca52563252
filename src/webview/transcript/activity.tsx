import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { durationLabel } from '../../model/labels/labels';
import type { Phase } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';

/** The line under the transcript that says what the turn is doing, and for how long. */
export function Activity(): VNode {
  const chat = useChat();
  const waiting = chat.status('decisions', 'pending').length > 0;
  const startedAt = chat.status('clock', 'startedAt');
  // Text that grows shows the progress itself, and a spinner's frames would delay it.
  const isWriting = chat.status('conversation', 'phase') === 'running' && chat.lastKind === 'answer';
  const labels: Partial<Record<Phase, string>> = {
    preparing: t('Starting…'),
    running: t('Working…'),
    stopping: t('Stopping…'),
  };
  const text = waiting ? t('Waiting for your answer') : labels[chat.status('conversation', 'phase')];
  return (
    <div class="activity">
      {text && <Icon name={waiting ? 'bell-dot' : isWriting ? 'ellipsis' : 'loading'} spin={!waiting && !isWriting} />}
      {text && <span>{text}</span>}
      {text && startedAt !== null && <Stopwatch since={startedAt + chat.clockLead} />}
    </div>
  );
}

function Stopwatch({ since }: { since: number }): VNode {
  const [tick, setTick] = useState(0);
  const ms = Math.max(0, Date.now() - since);
  useEffect(() => {
    const timer = setTimeout(setTick, 1000 - (ms % 1000), tick + 1);
    return () => clearTimeout(timer);
  }, [tick]);
  return <span role="timer">{durationLabel(ms)}</span>;
}
