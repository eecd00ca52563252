import { t } from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { revealHidden } from '../../base/text';
import type { Attempt, CompareAction, Comparison } from '../../model/attempts';
import { changedFilesLabel, durationLabel, toolStatusLabel } from '../../model/labels/labels';
import { Button, Icon, LineCounts, Link } from '../controls/controls';
import { Markdown } from '../markdown/markdown';

const MAX_NAMED = 10;

interface Props {
  comparison: Comparison;
  act: (action: CompareAction) => void;
}

export function ComparisonTable({ comparison: { request, attempts }, act }: Props): VNode {
  const row = (title: string, cell: (attempt: Attempt) => ComponentChildren): VNode => (
    <tr>
      <th scope="row">{title}</th>
      {attempts.map((attempt) => (
        <td key={attempt.id}>{cell(attempt)}</td>
      ))}
    </tr>
  );
  return (
    <main class="comparison">
      <h1>{request || t('Compare Attempts')}</h1>
      <table>
        <thead>
          <tr>
            <td />
            {attempts.map(({ id, label }) => (
              <th key={id} scope="col">
                {label}
              </th>
            ))}
          </tr>
          <tr>
            <td />
            {attempts.map(({ id, state, counts, isApplied }) => (
              <td key={id}>
                <div class="buttons">
                  <Button
                    primary={state === 'finished'}
                    label={isApplied ? t('Applied') : t('Apply')}
                    inert={isApplied || !counts?.files || state === 'working' || state === 'waiting'}
                    onClick={() => act({ type: 'apply', id })}
                  />
                  <Button label={t('Open Chat')} onClick={() => act({ type: 'openChat', id })} />
                  <Button label={t('Remove…')} onClick={() => act({ type: 'remove', id })} />
                </div>
              </td>
            ))}
          </tr>
        </thead>
        <tbody>
          {row(t('State'), (attempt) => (
            <State attempt={attempt} onOpen={() => act({ type: 'openChat', id: attempt.id })} />
          ))}
          {row(t('Working time'), (attempt) => (
            <Time attempt={attempt} />
          ))}
          {row(t('Changes'), ({ id, counts, problem }) =>
            counts?.files ? (
              <>
                <Link onOpen={() => act({ type: 'diff', id })}>{changedFilesLabel(counts.files)}</Link>{' '}
                <LineCounts {...counts} />
              </>
            ) : (
              (problem ?? t('None'))
            ),
          )}
          {attempts.some(({ stranded }) => stranded?.length) &&
            row(t('To copy by hand'), ({ stranded = [] }) => stranded.slice(0, MAX_NAMED).join(', ') || t('None'))}
          {attempts.length > 1 &&
            row(t('Diff with'), ({ id }) => (
              <div class="others">
                {attempts
                  .filter((other) => other.id !== id)
                  .map((other) => (
                    <Link key={other.id} onOpen={() => act({ type: 'diffBetween', id, otherId: other.id })}>
                      {other.label}
                    </Link>
                  ))}
              </div>
            ))}
          {row(t('Last command'), ({ lastCommand }) => (lastCommand ? <LastCommand {...lastCommand} /> : t('None')))}
          {row(t('Closing words'), ({ closingWords }) => (
            <div class="words" tabIndex={0}>
              <Markdown key={closingWords} text={closingWords} />
            </div>
          ))}
        </tbody>
      </table>
    </main>
  );
}

function State({ attempt: { state, remark }, onOpen }: { attempt: Attempt; onOpen: () => void }): VNode {
  const { icon, label } = {
    working: { icon: 'loading', label: t('Working') },
    waiting: { icon: 'bell-dot', label: t('Needs your answer') },
    finished: { icon: 'check', label: t('Finished') },
    failed: { icon: 'error', label: t('Failed') },
    stopped: { icon: 'circle-slash', label: t('Stopped') },
    chatDeleted: { icon: 'trash', label: t('No chat') },
  }[state];
  return (
    <>
      <span class={`fact ${state}`}>
        <Icon name={icon} spin={state === 'working'} />{' '}
        {state === 'waiting' ? <Link onOpen={onOpen}>{label}</Link> : label}
      </span>
      {remark && <p class="facts">{remark}</p>}
    </>
  );
}

function Time({ attempt: { ms, state } }: { attempt: Attempt }): VNode {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    setSeconds(0);
    const timer = state === 'working' ? setInterval(() => setSeconds((count) => count + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ms, state]);
  return <>{ms === undefined ? '' : durationLabel(ms + 1000 * seconds)}</>;
}

function LastCommand({ command = '', status, exitCode }: NonNullable<Attempt['lastCommand']>): VNode {
  const hasFailed = status === 'failed' || !!exitCode;
  const icon = hasFailed ? 'error' : status === 'completed' ? 'check' : 'circle-large-outline';
  return (
    <>
      <code>{revealHidden(command)}</code>
      <span class={hasFailed ? 'fact failed' : 'fact'}>
        <Icon name={icon} /> {exitCode === undefined ? toolStatusLabel(status) : t('Exit code {0}', exitCode)}
      </span>
    </>
  );
}
