import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { oneLine } from '../../base/text';
import { chosenName } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Icon, Link } from '../controls/controls';
import { goTo } from '../transcript/go-to';
import { FullContext } from './usage-meter';

export function Banners(): VNode {
  const chat = useChat();
  const stall = chat.status('conversation', 'stall');
  const saveProblem = chat.status('storage', 'saveProblem');
  const snapshotPercent = chat.status('review', 'snapshotPercent');
  const [decision] = chat.status('decisions', 'pending');
  const isOutOfSight = decision && (!chat.following.value || chat.rows.at(-1) !== decision.entryId);
  return (
    <>
      {saveProblem && (
        <div class="notice error banner" role="alert">
          <Icon name="error" />
          <p>
            {t('This chat cannot be saved ({0}). Keep this window open; saving is tried until it works.', saveProblem)}
          </p>
        </div>
      )}
      {chat.status('connection', 'insecureTls') && (
        <Banner
          icon="unlock"
          text={t('TLS certificate checks are off.')}
          link={t('Open Settings')}
          onOpen={() => chat.act({ type: 'openSettings' })}
        />
      )}
      {snapshotPercent !== null && (
        <div class="notice info banner">
          <Icon name="loading" spin />
          <p>
            {t('Taking a snapshot for undo… {0}%', snapshotPercent)}{' '}
            {chat.status('conversation', 'phase') === 'preparing' && (
              <Link
                title={t('The changes of this turn cannot then be undone.')}
                onOpen={() => chat.act({ type: 'skipSnapshot' })}
              >
                {t('Skip')}
              </Link>
            )}
          </p>
        </div>
      )}
      <RunBanner />
      <WaitingChoices />
      <FullContext />
      {stall && (
        <Banner
          icon="warning"
          text={stall === 'silent' ? t('The agent has said nothing for a minute.') : t('The agent is not stopping.')}
          link={t('Restart Agent')}
          onOpen={() => chat.act({ type: 'restart' })}
        />
      )}
      {isOutOfSight && (
        <Banner
          icon="bell-dot"
          text={t('The agent needs your answer.')}
          link={t('Show')}
          onOpen={() => void goTo(chat, decision.entryId)}
        />
      )}
    </>
  );
}

function RunBanner(): VNode | null {
  const chat = useChat();
  const run = chat.status('run', 'current');
  if (!run) return null;
  return (
    <div class="notice info banner" role="status" title={run.command}>
      <Icon name={chat.isBusy ? 'sync' : 'debug-pause'} />
      <p>
        {t('Round {0} of {1}', run.round, run.rounds)} · <code>{oneLine(run.command, 40)}</code>
      </p>
    </div>
  );
}

/** The picker shows a new model at once, although the running turn keeps the old one. */
function WaitingChoices(): VNode | null {
  const chat = useChat();
  const chosen = chat.status('options', 'chosen');
  const names = chat.status('options', 'current').flatMap((option) => {
    const value = chosen[option.id] ?? option.value;
    return value === option.value || option.category === 'mode'
      ? []
      : t('{0}: {1}', option.name, chosenName({ ...option, value }));
  });
  if (names.length === 0 || chat.status('conversation', 'phase') !== 'running') return null;
  return (
    <div class="notice info banner" role="status">
      <Icon name="info" />
      <p>{t('{0} applies from your next message.', names.join(', '))}</p>
    </div>
  );
}

function Banner({ icon, text, link, onOpen }: { icon: string; text: string; link: string; onOpen: () => void }): VNode {
  return (
    <div class="notice warning banner" role="status">
      <Icon name={icon} />
      <p>
        {text} <Link onOpen={onOpen}>{link}</Link>
      </p>
    </div>
  );
}
