import MarkdownIt, { type Env, type Token } from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import type { FencedCode } from './fences';
import { formulas } from './formulas';
import { isPartOfPath, isWindowsPath } from './paths-in-prose';

/** More text can still change the last block, and join it to the one before: "1" becomes "1." in a list. */
const UNSETTLED_BLOCKS = 2;
const MAX_INLINE_CHARACTERS = 10_000;
const CELL_BREAK = /<br ?\/?>/i;

const parser = new MarkdownIt({ html: false, linkify: true }).use(cjkFriendly).use(formulas);
// "main.rs" is a file far more often than a Serbian web site.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
// The renderer decides what is a link; the parser's own list would refuse `file:`.
parser.validateLink = () => true;

// Agents write paths without escaping them.
parser.inline.ruler.before('escape', 'path', (state, silent) => {
  const mark = state.src.charAt(state.pos);
  if (!'\\_*'.includes(mark) || !isPartOfPath(state.src, state.pos)) return false;
  if (!silent) state.pending += mark;
  state.pos++;
  return true;
});
const { parseLinkDestination } = parser.helpers;
Object.assign(parser.helpers, {
  parseLinkDestination: (source: string, start: number, end: number) => {
    const found = parseLinkDestination(source, start, end);
    const written = source.slice(start, found.pos).replace(/^<|>$/g, '');
    return isWindowsPath(written) ? { ...found, str: written } : found;
  },
});

// A table's cell has no other way to break a line. All other HTML stays text.
parser.core.ruler.after('text_join', 'cell_breaks', ({ tokens, Token: Made }) => {
  tokens.forEach((token, index) => {
    if (!token.children || !/^t[dh]$/.test(tokens[index - 1]?.tag ?? '') || !CELL_BREAK.test(token.content)) return;
    token.children = token.children.flatMap((child) =>
      child.type === 'text'
        ? child.content
            .split(CELL_BREAK)
            .flatMap((content, nth) => [
              ...(nth > 0 ? [new Made('hardbreak', 'br', 0)] : []),
              Object.assign(new Made('text', '', 0), { content, level: child.level }),
            ])
        : child,
    );
  });
});

// No real paragraph is this long, and one full of marks would hold up the page at each chunk.
const parseInline = parser.inline.parse.bind(parser.inline);
parser.inline.parse = (source, owner, environment, tokens) => {
  if (source.length <= MAX_INLINE_CHARACTERS) parseInline(source, owner, environment, tokens);
  else new parser.inline.State(source, owner, environment, tokens).push('verbatim', '', 0).content = source;
};

/** The tokens of one top-level paragraph, list, table or the like. */
export type Block = Token[];

/** Parses a growing text, going over only its unsettled end each time. A settled block keeps its identity. */
export class BlockParser {
  private settled: Block[] = [];
  private settledText = '';

  parse(text: string): Block[] {
    if (!text.startsWith(this.settledText)) this.reset();
    const rest = text.slice(this.settledText.length);
    const environment: Env = {};
    const blocks = toBlocks(parser.parse(rest, environment));
    if (environment.references) {
      // A link definition reaches back into what was settled.
      this.reset();
      return rest === text ? blocks : toBlocks(parser.parse(text, {}));
    }
    const firstOpenLine = blocks.at(-UNSETTLED_BLOCKS)?.[0]?.map?.[0] ?? 0;
    for (const block of blocks.slice(0, -UNSETTLED_BLOCKS)) this.settled.push(block);
    this.settledText = text.slice(0, this.settledText.length + offsetOfLine(rest, firstOpenLine));
    return [...this.settled, ...blocks.slice(-UNSETTLED_BLOCKS)];
  }

  private reset(): void {
    this.settled = [];
    this.settledText = '';
  }
}

/** What a reader sees of a Markdown text. */
export function shownText(markdown: string): string {
  return textIn(parser.parse(markdown, {}));
}

/** Whether a block of code has had its closing fence. */
export function isClosed({ map, content }: FencedCode): boolean {
  const [start = 0, end = 0] = map ?? [];
  return content.endsWith('\n') && end - start > content.split('\n').length;
}

export function textIn(tokens: Token[]): string {
  const textOf = ({ type, content, children }: Token): string =>
    type === 'inline' ? (children ?? []).map(textOf).join('') : type.endsWith('break') ? '\n' : content;
  return tokens.map(textOf).filter(Boolean).join('\n');
}

function toBlocks(tokens: Token[]): Block[] {
  const blocks: Block[] = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting !== -1) blocks.push([token]);
    else blocks.at(-1)?.push(token);
  }
  return blocks;
}

function offsetOfLine(text: string, line: number): number {
  const lineBreak = /\r\n?|\n/g;
  for (let passed = 0; passed < line; passed++) lineBreak.exec(text);
  return lineBreak.lastIndex;
}
