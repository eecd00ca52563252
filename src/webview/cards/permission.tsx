import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { oneLine, revealHidden, withoutFolder } from '../../base/text';
import { allowLabel, grantLabel, grantNote, reasonNote, whyLabel } from '../../model/labels/rule-labels';
import type { Action } from '../../model/page/actions';
import { scopesOf } from '../../model/status/rules';
import type { PermissionDecision } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Button, Icon, Link } from '../controls/controls';
import { useArmed } from '../controls/use-armed';
import { pageHeight } from '../host';
import { focusComposer } from '../input/keyboard';
import { Feedback } from './feedback';
import { ToolDetails } from './tool-details';

const RULE_CHARACTERS = 100;
/** In a lower page it would push the usual answers out of view. */
const ROOM_FOR_RULE_PIXELS = 450;

export function PermissionCard({ decision }: { decision: PermissionDecision }): VNode {
  const chat = useChat();
  const { id, entryId, subject, reason, why } = decision;
  const title = subject.mcp
    ? t('MCP tool {0}', subject.mcp)
    : withoutFolder(subject.title, chat.status('identity', 'folder')).replaceAll('`', '') || t('Use a tool');
  return (
    <article class="panel asking permission" aria-label={t('Permission request')}>
      <header>
        <Icon name="shield" />
        <h2>{subject.command === undefined ? revealHidden(title) : t('Run this command?')}</h2>
      </header>
      <ToolDetails tool={subject} fullId={id} />
      {reason && <p class="reason">{revealHidden(reason.replace(/^```\w*\n|\n```\s*$/g, ''))}</p>}
      {why && <p class="facts">{whyLabel(why)}</p>}
      {chat.unsent(entryId).rejecting ? (
        <>
          <p class="facts">{reasonNote()}</p>
          <Feedback
            isRequired
            id={entryId}
            label={t('Reason')}
            placeholder={t('What should the agent do instead?')}
            onReject={(text) => chat.conclude({ type: 'rejectWithReason', id, text })}
          />
        </>
      ) : (
        <Choices decision={decision} />
      )}
    </article>
  );
}

function Choices({ decision: { id, entryId, options, offer } }: { decision: PermissionDecision }): VNode {
  const chat = useChat();
  const inert = !useArmed();
  const answer = (action: Action): void => {
    chat.act(action);
    focusComposer();
  };
  const nth = chat.remember(id, 'rule', offer?.usual ?? 0);
  const isAskedFor = chat.remember(id, 'showsRule', false);
  const showsRule = isAskedFor.value || pageHeight.value >= ROOM_FOR_RULE_PIXELS;
  return (
    <>
      <div class="buttons">
        {options.map((option) => (
          <Button
            label={option.label}
            primary={option === options[0] && option.allows && !option.always}
            inert={inert}
            onClick={() => answer({ type: 'answerPermission', id, optionId: option.id })}
          />
        ))}
        <Button
          label={t('Reject with a reason…')}
          hint={reasonNote()}
          onClick={() => chat.enter(entryId, { rejecting: true })}
        />
      </div>
      {options.map(({ label, note }) => note && <p class="facts">{t('{0}: {1}', label, note)}</p>)}
      {offer && !showsRule && (
        <Link onOpen={() => (isAskedFor.value = true)}>{t('Allow for this chat or project…')}</Link>
      )}
      {offer && showsRule && (
        <div class="rule" role="group" aria-label={t('Rule')}>
          <label>
            {t('Rule')}
            <select value={nth.value} onChange={(event) => (nth.value = Number(event.currentTarget.value))}>
              {offer.grants.map((grant, index) => (
                <option value={index}>{revealHidden(oneLine(grantLabel(grant), RULE_CHARACTERS))}</option>
              ))}
            </select>
          </label>
          <div class="buttons">
            {scopesOf(offer).map((scope) => (
              <Button
                label={allowLabel(scope)}
                inert={inert}
                onClick={() => answer({ type: 'allowByRule', id, scope, nth: nth.value })}
              />
            ))}
          </div>
          <p class="facts">{grantNote(offer.grants[nth.value] ?? [])}</p>
        </div>
      )}
    </>
  );
}
