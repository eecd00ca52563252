import { createColorPalette, parseAnsiSequences, type Color, type ParseToken } from 'ansi-sequence-parser';
import type { ComponentChild, VNode } from 'preact';
import { useMemo } from 'preact/hooks';

const palette = createColorPalette();
const DECORATIONS = ['bold', 'dim', 'italic', 'underline', 'strikethrough'] as const;

/** A call's output. With `showsEnd` it is a terminal's screen: in colour, and scrolled to its last line. */
export function Output({ text, showsEnd }: { text: string; showsEnd: boolean }): VNode {
  const content = useMemo(() => (showsEnd ? inColour(text) : text), [text, showsEnd]);
  return (
    <pre class={showsEnd ? 'output screen' : 'output'} tabIndex={0}>
      <span>{content}</span>
    </pre>
  );
}

/** The parser does not know the short form of a reset, which git uses. */
function inColour(text: string): ComponentChild[] {
  return parseAnsiSequences(text.trimEnd().replaceAll('\x1b[m', '\x1b[0m')).map(painted);
}

/** The style sheet makes the colours readable on the theme's background. */
function painted({ value, foreground, background, decorations }: ParseToken): ComponentChild {
  const ground = decorations.has('reverse') ? foreground : background;
  const classes = [foreground && 'ink', ground && 'ground', ...DECORATIONS.filter((name) => decorations.has(name))];
  if (!classes.some(Boolean)) return value;
  return (
    <span class={classes.filter(Boolean).join(' ')} style={{ '--ink': cssOf(foreground), '--ground': cssOf(ground) }}>
      {value}
    </span>
  );
}

function cssOf(colour: Color | null): string | undefined {
  if (colour?.type !== 'named') return colour ? palette.value(colour) : undefined;
  return `var(--vscode-terminal-ansi${colour.name.charAt(0).toUpperCase()}${colour.name.slice(1)})`;
}
