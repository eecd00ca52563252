import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealHidden, withoutFolder } from '../../base/text';
import type { AbridgedTool } from '../../model/abridge';
import type { ToolStatus } from '../../model/entries';
import { toolIcon, toolStatusLabel } from '../../model/labels';
import { useChat } from '../chat-view';
import { Icon, Toggle } from '../controls';
import { PermissionCard } from './permission';
import { hasDetails, ToolDetails } from './tool-details';

const STATUS_ICONS: Record<ToolStatus, string> = {
  running: 'loading',
  completed: 'check',
  failed: 'error',
  rejected: 'circle-slash',
  denied: 'circle-slash',
  cancelled: 'debug-stop',
  unknown: 'question',
};

/** `nested` is a subagent's own work. */
export function ToolCard({ tool, nested }: { tool: AbridgedTool; nested: VNode[] }): VNode {
  const chat = useChat();
  const decision = chat.status('decisions', 'pending').find(({ entryId }) => entryId === tool.id);
  if (decision?.kind === 'permission') return <PermissionCard key={decision.id} decision={decision} />;

  const choice = chat.remember<boolean | undefined>(tool.id, 'open', undefined);
  const startsOpen = tool.command !== undefined || tool.diffs.length > 0 || tool.status === 'failed';
  const open = choice.value ?? (startsOpen || nested.length > 0);
  const headline = <Headline tool={tool} open={open} />;
  return (
    <article class={`tool ${tool.status}`} aria-label={tool.subagent ? t('Subagent') : t('Tool call')}>
      {hasDetails(tool) || nested.length > 0 ? (
        <Toggle choice={choice} open={open}>
          {headline}
        </Toggle>
      ) : (
        <div class="headline">{headline}</div>
      )}
      {open && <ToolDetails tool={tool} fullId={tool.id} />}
      {open && nested.length > 0 && <div class="nested">{nested}</div>}
      <Facts tool={tool} />
    </article>
  );
}

function Headline({ tool, open }: { tool: AbridgedTool; open: boolean }): VNode {
  const folder = useChat().status('identity', 'folder');
  const { status } = tool;
  const isQuiet = status === 'running' || status === 'completed';
  return (
    <>
      <Icon name={toolIcon(tool)} />
      {open && tool.command ? (
        <span class="title">{t('Command')}</span>
      ) : (
        <span class="title searched">{titleOf(tool, folder)}</span>
      )}
      <span class="status" title={toolStatusLabel(status)}>
        <Icon name={STATUS_ICONS[status]} spin={status === 'running'} />
        <span class={isQuiet ? 'unseen' : undefined}>{toolStatusLabel(status)}</span>
      </span>
    </>
  );
}

/** Agents put paths and patterns in backticks. */
function titleOf({ title, command }: AbridgedTool, folder: string | null): string {
  const text = command === undefined ? withoutFolder(title, folder).replace(/`([^`]+)`/g, '$1') : command;
  return revealHidden(text.slice(0, 300)) || t('Use a tool');
}

function Facts({ tool: { decision, exitCode, subagent, status } }: { tool: AbridgedTool }): VNode | null {
  const facts = [
    decision && t('You chose "{0}"', decision.label),
    exitCode !== undefined && t('Exit code {0}', exitCode),
    status === 'denied' && t("One of the agent's rules blocked this, or it ended without a result"),
    subagent && t('Subagent'),
    subagent?.model,
    subagent?.durationMs !== undefined && t('{0} s', (subagent.durationMs / 1000).toFixed(1)),
    subagent?.background && t('Runs in the background'),
  ].filter(Boolean);
  return facts.length > 0 ? <div class="facts">{facts.join(' · ')}</div> : null;
}
