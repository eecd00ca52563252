import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { oneLine, revealHidden } from '../../base/text';
import { allowLabel, grantLabel, grantNote } from '../../model/labels/rule-labels';
import type { Action } from '../../model/page/actions';
import { scopesOf, type Scope } from '../../model/status/rules';
import type { PermissionDecision, PermissionOption } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Button } from '../controls/controls';
import { Menu, type MenuItem } from '../controls/menu';
import { useArmed } from '../controls/use-armed';
import { focusComposer } from '../input/keyboard';

const RULE_CHARACTERS = 100;

/** What would last beyond this request: a rule of ours, or one that the agent keeps. */
type Lasting = { scope: Scope } | { option: PermissionOption };

/** Two buttons, and a menu for the rest. Nothing that is chosen in the menu allows anything yet. */
export function Choices({ decision }: { decision: PermissionDecision }): VNode {
  const chat = useChat();
  const { id, entryId, options, offer } = decision;
  const inert = !useArmed();
  const lasting = chat.remember<Lasting | undefined>(id, 'lasting', undefined);
  const answer = (action: Action): void => {
    chat.act(action);
    focusComposer();
  };
  const back = (): void => {
    lasting.value = undefined;
    focusComposer();
  };
  if (lasting.value) return <Confirmation decision={decision} lasting={lasting.value} answer={answer} back={back} />;

  const usual = [true, false].flatMap((allows) => options.find((one) => one.allows === allows && !one.always) ?? []);
  const items: MenuItem[] = [
    ...(offer ? scopesOf(offer) : []).map((scope) => ({
      label: t('{0}…', allowLabel(scope)),
      onChoose: () => (lasting.value = { scope }),
    })),
    ...options
      .filter((option) => !usual.includes(option))
      .map((option) => ({ label: t('{0}…', option.label), onChoose: () => (lasting.value = { option }) })),
    { label: t('Reject with a reason…'), onChoose: () => chat.enter(entryId, { rejecting: true }) },
    { label: t('Change Approvals…'), onChoose: () => chat.act({ type: 'pickLevel' }) },
  ];
  return (
    <div class="buttons">
      {usual.map((option) => (
        <Button
          label={option.label}
          primary={option.allows}
          inert={inert}
          onClick={() => answer({ type: 'answerPermission', id, optionId: option.id })}
        />
      ))}
      <Menu label={t('More Choices')} items={items} />
    </div>
  );
}

interface ConfirmationProps {
  decision: PermissionDecision;
  lasting: Lasting;
  answer: (action: Action) => void;
  back: () => void;
}

function Confirmation({ decision: { id, offer }, lasting, answer, back }: ConfirmationProps): VNode {
  const nth = useChat().remember(id, 'rule', offer?.usual ?? 0);
  const inert = !useArmed();
  const group = useRef<HTMLDivElement>(null);
  // Not the button, which a second Enter would press; and not when the card only scrolls back into view.
  useEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) group.current?.focus();
  }, []);
  const rules = 'scope' in lasting ? (offer?.grants[nth.value] ?? []) : [];
  const [label, note, action]: [string, string | undefined, Action] =
    'scope' in lasting
      ? [allowLabel(lasting.scope), grantNote(rules), { type: 'allowByRule', id, scope: lasting.scope, nth: nth.value }]
      : [
          lasting.option.label,
          lasting.option.note ?? t('The agent decides what this covers, and for how long.'),
          { type: 'answerPermission', id, optionId: lasting.option.id },
        ];
  return (
    <div
      ref={group}
      class="rule"
      role="group"
      aria-label={label}
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && back()}
    >
      {'scope' in lasting && (
        <label>
          {t('Rule')}
          <select value={nth.value} onChange={(event) => (nth.value = Number(event.currentTarget.value))}>
            {offer?.grants.map((grant, index) => (
              <option value={index}>{revealHidden(oneLine(grantLabel(grant), RULE_CHARACTERS))}</option>
            ))}
          </select>
        </label>
      )}
      {/* The drop-down has room for the first of several only. */}
      {rules.length > 1 && <p class="facts">{t('Covers {0}.', revealHidden(grantLabel(rules)))}</p>}
      <p class="facts">{note}</p>
      <div class="buttons">
        <Button primary label={label} inert={inert} onClick={() => answer(action)} />
        <Button label={t('Cancel')} onClick={back} />
      </div>
    </div>
  );
}
