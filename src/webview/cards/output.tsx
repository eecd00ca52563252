import { createColorPalette, parseAnsiSequences, type Color, type ParseToken } from 'ansi-sequence-parser';
import type { ComponentChild, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { pathsInOutput } from '../../model/text/paths-in-prose';
import { PathLink } from '../markdown/path-link';

const palette = createColorPalette();
const DECORATIONS = ['bold', 'dim', 'italic', 'underline', 'strikethrough'] as const;

/** The host is asked about each. */
const MAX_LINKS = 300;

/** A call's output. With `showsEnd` it is a terminal's screen: in colour, and scrolled to its last line. */
export function Output({ text, showsEnd, isDone }: { text: string; showsEnd: boolean; isDone: boolean }): VNode {
  const content = useMemo(() => {
    if (!showsEnd) return text;
    // The parser does not know the short form of a reset, which git uses.
    const tokens = parseAnsiSequences(text.trimEnd().replaceAll('\x1b[m', '\x1b[0m'));
    return isDone ? withLinks(tokens) : tokens.map(painted);
  }, [text, showsEnd, isDone]);
  return (
    <pre class={showsEnd ? 'output screen' : 'output'} tabIndex={0}>
      <span>{content}</span>
    </pre>
  );
}

/** Compilers give a path, its line and its column a colour each, so paths are looked for in the text as a whole. */
function withLinks(tokens: ParseToken[]): ComponentChild[] {
  const whole = tokens.map(({ value }) => value).join('');
  let [next, tokenStart, taken] = [0, 0, 0];
  const takeUpTo = (end: number): ComponentChild[] => {
    const nodes = [];
    for (let token = tokens[next]; token && taken < end; token = tokens[next]) {
      const tokenEnd = tokenStart + token.value.length;
      nodes.push(painted({ ...token, value: whole.slice(taken, Math.min(end, tokenEnd)) }));
      taken = Math.min(end, tokenEnd);
      if (taken === tokenEnd) [next, tokenStart] = [next + 1, tokenEnd];
    }
    return nodes;
  };
  const nodes = pathsInOutput(whole)
    .slice(-MAX_LINKS)
    .flatMap(({ start, end, href }) => {
      const [before, path] = [takeUpTo(start), takeUpTo(end)];
      return [...before, <PathLink href={href} linked={path} otherwise={path} />];
    });
  return [...nodes, ...takeUpTo(whole.length)];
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
