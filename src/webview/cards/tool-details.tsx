import { t } from '@vscode/l10n';
import type { ComponentChild, VNode } from 'preact';
import { revealHidden, withoutFolder } from '../../base/text';
import { showsEnd, type AbridgedTool } from '../../model/page/abridge';
import { useChat } from '../chat-view';
import { Link } from '../controls/controls';
import { Diff } from './diff';
import { Output } from './output';

const MAX_LOCATIONS = 50;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

export function hasDetails({ command, input, output, diffs, locations }: AbridgedTool): boolean {
  return Boolean(command ?? input) || Boolean(output) || diffs.length + locations.length > 0;
}

/** `fullId` is what the host knows the uncut call by. */
export function ToolDetails({ tool, fullId }: { tool: AbridgedTool; fullId: string }): VNode | null {
  const chat = useChat();
  if (!hasDetails(tool)) return null;
  const { command, input, output, diffs } = tool;
  const locations = tool.locations.filter(({ path }) => !diffs.some((diff) => diff.path === path));
  return (
    <div class="details">
      {command && <pre class="command">{inOrder(revealHidden(command))}</pre>}
      {input && <pre tabIndex={0}>{revealHidden(input)}</pre>}
      {locations.slice(0, MAX_LOCATIONS).map(({ path, line }) => (
        <div class="file">
          <Link title={path} onOpen={() => chat.act({ type: 'openFile', path, line })}>
            {revealHidden(withoutFolder(path, chat.status('identity', 'folder'))) + (line ? `:${line}` : '')}
          </Link>
        </div>
      ))}
      {diffs.map((diff) => (
        <Diff diff={diff} />
      ))}
      {output && <Output text={output} showsEnd={showsEnd(tool)} isDone={tool.status !== 'running'} />}
      {tool.cut && (
        <div class="file">
          <span>{t('This is cut short.')}</span>
          <Link onOpen={() => chat.act({ type: 'openInFull', id: fullId })}>{t('Show in Full')}</Link>
        </div>
      )}
    </div>
  );
}

/** Two Hebrew or Arabic arguments in a row would change places, and `mv` would seem to go the other way. */
function inOrder(command: string): ComponentChild {
  if (!RIGHT_TO_LEFT.test(command)) return command;
  return command
    .split(/("[^"\n]*"|'[^'\n]*'|[^\s"'/<>|&;]+)/)
    .map((part) => (RIGHT_TO_LEFT.test(part) ? <bdi dir="ltr">{part}</bdi> : part));
}
