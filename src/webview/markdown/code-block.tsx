import { signal } from '@preact/signals';
import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { useChat } from '../chat-view';
import { IconButton } from '../controls';
import type * as Highlighter from './highlighter';

/** Longer code is highlighted only once it has stopped growing, and past the second limit not at all. */
const LIVE_CHARACTERS = 5000;
const MAX_CHARACTERS = 100_000;
const QUIET_MS = 200;
const LINES_PER_PIECE = 200;

const highlighter = signal<typeof Highlighter | undefined>(undefined);

export function CodeBlock({ code, language }: { code: string; language: string }): VNode {
  const chat = useChat();
  const html = useHighlighting(code, language);
  const [copied, setCopied] = useState(false);
  const text = code.replace(/\n$/, '');
  const copy = (): void => {
    chat.act({ type: 'copy', text });
    setCopied(true);
    setTimeout(setCopied, 1500, false);
  };
  return (
    <div class="code-block">
      <div class="toolbar">
        <IconButton icon={copied ? 'check' : 'copy'} label={t('Copy')} onClick={copy} />
        <IconButton icon="insert" label={t('Insert at Cursor')} onClick={() => chat.act({ type: 'insert', text })} />
      </div>
      <pre tabIndex={0}>
        {html === undefined ? (
          <code key="plain">{pieces(code)}</code>
        ) : (
          <code key="highlighted" dangerouslySetInnerHTML={{ __html: html }} />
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

function useHighlighting(code: string, language: string): string | undefined {
  const [quietCode, setQuietCode] = useState(code);
  const isLong = code.length > LIVE_CHARACTERS;
  useEffect(() => {
    if (language && !highlighter.peek()) void import('./highlighter').then((loaded) => (highlighter.value = loaded));
  }, [language]);
  useEffect(() => {
    const timer = isLong ? setTimeout(setQuietCode, QUIET_MS, code) : undefined;
    return () => clearTimeout(timer);
  }, [code, isLong]);
  const isDue = language && code.length <= MAX_CHARACTERS && (!isLong || code === quietCode);
  const loaded = isDue ? highlighter.value : undefined;
  return useMemo(() => loaded?.highlight(code, language), [loaded, code, language]);
}
