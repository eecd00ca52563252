import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { BlockParser, type Block } from '../../model/text/markdown-blocks';

/** More than this at once would be one long task. */
const SLICE_CHARACTERS = 16_000;

/**
 * The blocks of a growing text. A flood is parsed in slices between which nothing is drawn, since each slice would
 * build a screen that the next one replaces.
 */
export function useBlocks(text: string): Block[] {
  const parsed = useMemo(() => ({ parser: new BlockParser(), upTo: text.length, blocks: [] as Block[] }), []);
  const [, setDrawn] = useState(0);
  const isBehind = (): boolean => text.length - parsed.upTo > SLICE_CHARACTERS;
  if (!isBehind()) {
    parsed.upTo = text.length;
    parsed.blocks = parsed.parser.parse(text);
  }
  useLayoutEffect(() => {
    if (!isBehind()) return undefined;
    // Unlike a timer's, these turns are neither delayed nor held back in a hidden page.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      parsed.upTo += SLICE_CHARACTERS;
      parsed.blocks = parsed.parser.parse(text.slice(0, parsed.upTo));
      if (isBehind()) port2.postMessage(null);
      else setDrawn((count) => count + 1);
    };
    port2.postMessage(null);
    return () => port1.close();
  }, [text]);
  return parsed.blocks;
}
