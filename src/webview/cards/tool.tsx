import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { oneLine, revealHidden, withoutFolder } from '../../base/text';
import { toolIcon, toolStatusLabel } from '../../model/labels/labels';
import { allowedByLabel } from '../../model/labels/rule-labels';
import type { AbridgedTool } from '../../model/page/abridge';
import { countsOf } from '../../model/page/folding';
import type { ToolStatus } from '../../model/transcript/entries';
import { useChat, type ChatView } from '../chat-view';
import { Icon, LineCounts } from '../controls/controls';
import { Toggle } from '../controls/toggle';
import { EditedFile } from './edited-file';
import { PermissionCard } from './permission';
import { hasDetails, ToolDetails } from './tool-details';

const STATUS_ICONS: Record<ToolStatus, string> = {
  running: 'loading',
  completed: 'check',
  failed: 'error',
  rejected: 'circle-slash',
  denied: 'circle-slash',
  cancelled: 'debug-stop',
  stopped: 'debug-stop',
  unknown: 'question',
};

/** `card` draws what is nested in the call: a subagent's own work, or the pictures of a result. */
export function ToolCard({ tool, card }: { tool: AbridgedTool; card: (id: string) => VNode }): VNode {
  const chat = useChat();
  const decision = chat.status('decisions', 'pending').find(({ entryId }) => entryId === tool.id);
  if (decision?.kind === 'permission') return <PermissionCard key={decision.id} decision={decision} />;

  const children = chat.childrenOf(tool.id);
  const hasWork = children.some((id) => chat.kindOf(id) !== 'image');
  const choice = chat.openChoice(tool.id);
  const open =
    choice.value ?? (opensByItself(tool) || (hasWork && (tool.status !== 'completed' || awaitsUser(chat, children))));
  const headline = <Headline tool={tool} open={open} />;
  return (
    <article class={`tool ${tool.status}`} aria-label={tool.subagent ? t('Subagent') : t('Tool call')}>
      {hasDetails(tool) || hasWork ? (
        <Toggle open={open} onToggle={(wanted) => (choice.value = wanted)}>
          {headline}
        </Toggle>
      ) : (
        <div class="headline">{headline}</div>
      )}
      {open && <ToolDetails tool={tool} fullId={tool.id} />}
      {(open || !hasWork) && children.length > 0 && <div class="nested">{children.map(card)}</div>}
      {(open || !isUneventful(tool)) && <Facts tool={tool} />}
    </article>
  );
}

function opensByItself({ status, command, output, diffs }: AbridgedTool): boolean {
  return status === 'failed' || (status === 'running' && (Boolean(command ?? output) || diffs.length > 0));
}

function awaitsUser(chat: ChatView, ids: readonly string[]): boolean {
  const pending = chat.status('decisions', 'pending');
  if (pending.length === 0) return false;
  return ids.some((id) => pending.some(({ entryId }) => entryId === id) || awaitsUser(chat, chat.childrenOf(id)));
}

/** It did what it was meant to, so its line says enough. */
function isUneventful({ status, exitCode = 0, decision, subagent }: AbridgedTool): boolean {
  return status === 'completed' && exitCode === 0 && decision?.allowed !== false && !subagent;
}

function Headline({ tool, open }: { tool: AbridgedTool; open: boolean }): VNode {
  const { status } = tool;
  const isQuiet = status === 'running' || status === 'completed';
  return (
    <>
      <Icon name={toolIcon(tool)} />
      <Title tool={tool} open={open} />
      {tool.decision?.allowed && <AllowedBy decision={tool.decision} />}
      <span class="status" title={toolStatusLabel(status)}>
        <Icon name={STATUS_ICONS[status]} spin={status === 'running'} />
        <span class={isQuiet ? 'unseen' : undefined}>{toolStatusLabel(status)}</span>
      </span>
    </>
  );
}

function AllowedBy({ decision: { rule, label } }: { decision: NonNullable<AbridgedTool['decision']> }): VNode {
  const text = rule ? revealHidden(oneLine(allowedByLabel(rule), 200)) : t('You chose "{0}"', label);
  return (
    <span class="allowed-by" role="img" title={text} aria-label={text}>
      <Icon name={rule ? 'shield' : 'account'} />
    </span>
  );
}

function Title({ tool, open }: { tool: AbridgedTool; open: boolean }): VNode {
  const folder = useChat().status('identity', 'folder');
  const { command, diffs, status } = tool;
  if (open && command) return <span class="title">{tool.isCheck ? t('Check') : t('Command')}</span>;
  const isEdited = !open && status === 'completed' && command === undefined;
  if (isEdited && diffs[0] && diffs.length === 1) return <EditedFile {...diffs[0]} />;
  const title = titleOf(tool, folder);
  return (
    <>
      <span class="title searched" title={title}>
        {title}
      </span>
      {isEdited && diffs.length > 0 && <LineCounts {...countsOf(diffs)} />}
    </>
  );
}

/** Agents put paths and patterns in backticks. */
function titleOf({ title, command }: AbridgedTool, folder: string | null): string {
  const text = command === undefined ? withoutFolder(title, folder).replace(/`([^`]+)`/g, '$1') : command;
  return revealHidden(text.slice(0, 300)) || t('Use a tool');
}

function Facts({ tool: { decision, exitCode, subagent, status, isCheck } }: { tool: AbridgedTool }): VNode | null {
  const facts = [
    isCheck && t('Run by the editor'),
    decision?.allowed === false && t('You chose "{0}"', decision.label),
    decision?.allowed === false && status === 'completed' && t('The agent did it anyway'),
    exitCode !== undefined && t('Exit code {0}', exitCode),
    status === 'denied' && t("One of the agent's rules blocked this, or it ended without a result"),
    subagent && t('Subagent'),
    subagent?.model,
    subagent?.durationMs !== undefined && t('{0} s', (subagent.durationMs / 1000).toFixed(1)),
    subagent?.background && t('Runs in the background'),
  ].filter(Boolean);
  return facts.length > 0 ? <div class="facts">{facts.join(' · ')}</div> : null;
}
