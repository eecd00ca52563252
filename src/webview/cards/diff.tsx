import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealHidden, withoutFolder } from '../../base/text';
import type { FileDiff } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { LineCounts, Link } from '../controls/controls';

const LINE_CLASSES = new Map([
  ['+', 'added'],
  ['-', 'removed'],
  ['@', 'gap'],
  ['\\', 'gap'],
]);

export function Diff({ diff: { path, change, added, removed, patch, isTooLarge } }: { diff: FileDiff }): VNode {
  const chat = useChat();
  const lines = patch.split(/\r?\n/);
  const [header = '', ...body] = lines;
  const firstChange = body.findIndex((line) => /^[+-]/.test(line));
  const line = Math.max(1, Number(/\+(\d+)/.exec(header)?.[1] ?? 1) + firstChange);
  return (
    <div class="diff">
      <div class="file">
        <Link title={path} onOpen={() => chat.act({ type: 'openFile', path, line })}>
          {revealHidden(withoutFolder(path, chat.status('identity', 'folder')))}
        </Link>
        {change !== 'modified' && <span>{change === 'created' ? t('New') : t('Deleted')}</span>}
        {isTooLarge ? <span>{t('Too large to compare')}</span> : <LineCounts added={added} removed={removed} />}
      </div>
      <pre tabIndex={0} hidden={isTooLarge}>
        <div class="lines">
          {body.map((text) => (
            <div class={LINE_CLASSES.get(text.charAt(0))}>{revealHidden(text.replace(/\r$/, ''))}</div>
          ))}
        </div>
      </pre>
    </div>
  );
}
