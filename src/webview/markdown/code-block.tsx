import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { parseFence, terminalLine, type FencedCode } from '../../model/text/fences';
import { isClosed } from '../../model/text/markdown-blocks';
import { CopyButton, IconButton } from '../controls/controls';
import { highlight, remembered, type Highlighted } from './highlighter';
import { PathLink } from './path-link';
import { TextHost } from './text-host';
import { useDrawing } from './use-drawing';

/** Longer code is highlighted only once it has stopped growing, and past the second limit not at all. */
const LIVE_CHARACTERS = 5000;
const MAX_CHARACTERS = 100_000;
const QUIET_MS = 200;
const LINES_PER_PIECE = 200;
/** One that would have to shrink more scrolls instead, so that it can still be read. */
const SMALLEST_DIAGRAM_SCALE = 0.65;

export function CodeBlock({ token }: { token: FencedCode }): VNode {
  const { content: code, info } = token;
  const chat = useContext(TextHost);
  const { language, source } = parseFence(info);
  // Marks at the very end may be half of the closing fence.
  const start = useHighlighting(code.replace(/[`~]{1,2}$/, ''), language);
  const text = code.replace(/\n$/, '');
  const line = terminalLine(code, language);
  const drawing = useDrawing(/^mermaid$/i.test(language) && isClosed(token) ? code : undefined);
  const [showsSource, setShowsSource] = useState(false);
  return (
    <div class="code-block" dir="ltr">
      {source && (
        <div class="file">
          <PathLink href={source.href} linked={source.label} otherwise={source.label} />
        </div>
      )}
      {chat && (
        <div class="toolbar">
          {drawing && (
            <IconButton
              icon={showsSource ? 'type-hierarchy-sub' : 'code'}
              label={showsSource ? t('Show Diagram') : t('Show Source')}
              repeats
              onClick={() => setShowsSource(!showsSource)}
            />
          )}
          <CopyButton label={t('Copy')} onClick={() => chat.act({ type: 'copy', text })} />
          <IconButton icon="insert" label={t('Insert at Cursor')} onClick={() => chat.act({ type: 'insert', text })} />
          {line !== undefined && (
            <IconButton
              icon="terminal"
              label={t('Insert in Terminal')}
              hint={t('Types the command without running it.')}
              onClick={() => chat.act({ type: 'insertInTerminal', text: line })}
            />
          )}
        </div>
      )}
      {drawing && !showsSource && (
        // As a picture, nothing in it can run, load or be clicked.
        <div class="diagram" tabIndex={0}>
          <img
            src={`data:image/svg+xml,${drawing.svg.replace(/[%#\n]/g, encodeURIComponent)}`}
            alt={t('Diagram: {0}', text)}
            width={drawing.width}
            height={drawing.height}
            style={{ minWidth: drawing.width * SMALLEST_DIAGRAM_SCALE }}
          />
        </div>
      )}
      <pre tabIndex={0} hidden={drawing && !showsSource}>
        {start?.html === undefined ? (
          <code key="plain">{pieces(code)}</code>
        ) : (
          <code key="highlighted">
            <span dangerouslySetInnerHTML={{ __html: start.html }} />
            {code.slice(start.code.length)}
          </code>
        )}
      </pre>
    </div>
  );
}

/** Blocks of their own, so that the browser lays out only the last one again as the code grows. */
function pieces(code: string): VNode[] {
  const starts = [0];
  for (let lines = 1, end = code.indexOf('\n'); end !== -1; end = code.indexOf('\n', end + 1)) {
    if (lines++ % LINES_PER_PIECE === 0) starts.push(end + 1);
  }
  return starts.map((start, index) => <span class="piece">{code.slice(start, starts[index + 1])}</span>);
}

/** The last result stands for the start of growing code until the next one comes. */
function useHighlighting(code: string, language: string): Highlighted | undefined {
  const [last, setLast] = useState(() => remembered({ code, language }));
  useEffect(() => {
    if (!language || code.length > MAX_CHARACTERS) return undefined;
    const unwanted = new AbortController();
    const ask = (): void =>
      void highlight({ code, language }, unwanted.signal).then((result) => result && setLast(result));
    const timer = setTimeout(ask, code.length > LIVE_CHARACTERS ? QUIET_MS : 0);
    return () => {
      clearTimeout(timer);
      unwanted.abort();
    };
  }, [code, language]);
  if (last?.language !== language || code.length > MAX_CHARACTERS) return undefined;
  return code.startsWith(last.code) ? last : undefined;
}
