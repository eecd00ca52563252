import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls/controls';
import { Banners } from './banners';
import { BlockerPanel } from './blocker';
import { Composer } from './composer';
import { DraftProblem } from './draft-attachments';
import { ProgressLine } from './progress-line';
import { Queue } from './queue';

export function Footer(): VNode {
  if (useChat().status('storage', 'elsewhere')) return <Elsewhere />;
  return (
    <footer>
      <div class="above-composer">
        <BlockerPanel />
        <Banners />
        <Queue />
        <DraftProblem />
      </div>
      <ProgressLine />
      <Composer />
    </footer>
  );
}

function Elsewhere(): VNode {
  const chat = useChat();
  return (
    <footer>
      <section class="panel" role="alert">
        <header>
          <Icon name="multiple-windows" />
          <h2>{t('This chat was opened in another window')}</h2>
        </header>
        <p>
          {t('This copy is read-only and does not update. Using the chat here stops any work that it is doing there.')}
        </p>
        <div class="buttons">
          <Button primary label={t('Use in This Window')} onClick={() => chat.act({ type: 'takeOver' })} />
        </div>
      </section>
    </footer>
  );
}
