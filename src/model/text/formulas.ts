// Finds TeX in Markdown before its backslashes, stars and underscores are taken for marks.
import type { MarkdownIt, StateBlock, StateCore, StateInline, Token } from 'markdown-it';

const CLOSERS = new Map([
  ['\\(', '\\)'],
  ['\\[', '\\]'],
  ['$$', '$$'],
  ['$', '$'],
]);
const OPENER = /^(?:\\[([]|\$\$?)/;
const ENVIRONMENT = /\\begin(\{[a-z]+\*?\})[^`]*?\\end\1/y;
const MATH_SIGN = /[\\^=]|_[{\d]|\b\w_\w\b/;
const PROSE =
  /(?:^|\s)\p{Ll}{2,}\s(?![+*<>-] )|\s\p{L}{3,}(?:\s|$)|[\p{Script=Han}\p{Script=Hangul}\p{Script=Hiragana}]/u;
/** What stands before a second price or variable, as in `$A/$*`, and ends no formula. */
const LOOSE_END = /[^\\^_][-–—+*/,:;(]$/;
/** A cell of a table, in which a formula or a code span may hold bars. */
const CELL = /((?:\\\(.{1,200}?\\\)|\$\$?[^\s$][^$]{0,200}(?<=\S)\$\$?(?!\w)|`[^`]{1,200}`|\\.|[^|])*)\|/g;

export interface Formula {
  tex: string;
  isDisplay: boolean;
}

/** A `formula` token holds what was written, with its opening sign as `markup`. An environment needs none. */
export function formulaOf({ content, markup }: Token): Formula {
  if (!markup) return { tex: content, isDisplay: true };
  return { tex: content.slice(markup.length, -markup.length), isDisplay: markup === '$$' || markup === '\\[' };
}

export function formulas(parser: MarkdownIt): void {
  parser.block.ruler.after('code', 'formula', keepLinesTogether, { alt: ['paragraph'] });
  parser.core.ruler.after('block', 'formula', keepCellsWhole);
  parser.inline.ruler.after('text', 'formula', readFormula);
  parser.inline.ruler.after('text', 'environment', readEnvironment);
}

/** A line of a formula can look like a list item, or like the rule under a heading. */
function keepLinesTogether(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const lineAt = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
  const [opener, rest] = [lineAt(start).slice(0, 2), lineAt(start).slice(2)];
  const closer = CLOSERS.get(opener) ?? '';
  if ((opener !== '$$' && opener !== '\\[') || rest.includes(closer) || !readsAsMath(rest)) return false;
  // It may be the end of a formula that began within the paragraph.
  if (isProbe && opener === closer && state.getLines(state.line, start, 0, false).split(opener).length % 2 === 0)
    return false;
  // The end of the text ends it too, since the rest may be on its way.
  let next = start + 1;
  while (next < end) {
    const line = lineAt(next);
    if (!line || (state.sCount[next] ?? 0) < state.blkIndent || /^(```|~~~|\\\[)/.test(line)) return false;
    next++;
    if (line.includes(closer)) break;
  }
  if (isProbe) return true;
  state.line = next;
  state.push('paragraph_open', 'p', 1).map = [start, next];
  const content = state.getLines(start, next, state.blkIndent, false).trim();
  Object.assign(state.push('inline', '', 0), { content, map: [start, next], children: [] });
  state.push('paragraph_close', 'p', -1);
  return true;
}

/** Markdown splits a row at each bar, as in `$P(A|B)$`, and drops the cells that are then too many. */
function keepCellsWhole({ src, tokens }: StateCore): void {
  let lines: string[] | undefined;
  let [row, cells]: [string, Token[]] = ['', []];
  for (const token of tokens) {
    if (token.type === 'tr_open') {
      lines ??= src.split('\n');
      [row, cells] = [/^[\s>]*\|(.*\|)\s*$/.exec(lines[token.map?.[0] ?? -1] ?? '')?.[1] ?? '', []];
    } else if (token.type === 'inline') {
      cells.push(token);
    } else if (token.type === 'tr_close' && row.split(/(?<!\\)\|/).length - 1 > cells.length) {
      const whole = [...row.matchAll(CELL)].map(([, text = '']) => text.trim().replaceAll('\\|', '|'));
      if (whole.length === cells.length) cells.forEach((cell, nth) => (cell.content = whole[nth] ?? ''));
    }
  }
}

function readEnvironment(state: StateInline, isProbe: boolean): boolean {
  ENVIRONMENT.lastIndex = state.pos;
  const content = ENVIRONMENT.exec(state.src)?.[0];
  if (!content || state.pos + content.length > state.posMax) return false;
  if (!isProbe) Object.assign(state.push('formula', '', 0), { content, markup: '' });
  state.pos += content.length;
  return true;
}

function readFormula(state: StateInline, isProbe: boolean): boolean {
  const { src, pos, posMax } = state;
  const pair = src.slice(pos, pos + 2);
  const opener = OPENER.exec(pair)?.[0] ?? '';
  const closer = CLOSERS.get(opener) ?? '';
  const close = opener ? indexOfCloser(src, opener, closer, pos + opener.length) : -1;
  const end = close + closer.length;
  const tex = src.slice(pos + opener.length, close);
  if (close >= 0 && end <= posMax && isFormula(opener, tex, src.charAt(pos - 1), src.charAt(end))) {
    if (!isProbe) Object.assign(state.push('formula', '', 0), { content: src.slice(pos, end), markup: opener });
    state.pos = end;
    return true;
  }
  // Markdown would drop the backslash. Only a bracket within a line is commonly escaped on purpose.
  const isAlone = /^\n?\\[[\]]\n?$/.test(src.slice(Math.max(0, pos - 1), pos + 3));
  if (!isAlone && !['\\(', '\\)', '$$'].includes(pair)) return false;
  if (!isProbe) state.pending += pair;
  state.pos += pair.length;
  return true;
}

function indexOfCloser(text: string, opener: string, closer: string, from: number): number {
  for (let at = from; at < text.length; at += text[at] === '\\' ? 2 : 1) {
    if (text.startsWith(closer, at)) return at;
    if (text.startsWith(opener, at)) break;
  }
  return -1;
}

function readsAsMath(tex: string): boolean {
  return MATH_SIGN.test(tex) || !PROSE.test(tex);
}

/** Prices, shell variables and escaped brackets use the same signs. */
function isFormula(opener: string, tex: string, before: string, after: string): boolean {
  // The closing sign may belong to a code span, or to the address of a link.
  if (!tex.trim() || /`|\]\([^)]*$/.test(tex)) return false;
  if (opener === '\\(') return MATH_SIGN.test(tex) || !(/[a-z^]/i.test(before) || /\p{L}{3}\s+\p{L}/u.test(tex));
  if (!readsAsMath(tex)) return false;
  if (opener === '\\[') return MATH_SIGN.test(tex) || /^\s|\w ?[+*<>] ?\w/.test(tex);
  if (opener === '$$') return /[\p{L}\p{N}\\]/u.test(tex) && !/\w/.test(before + after);
  if (/^ .*(\\[a-z]{2}|\w[*^][\w{]).* $/.test(tex)) return !/\w/.test(before + after);
  return !/^[\s{]|\s$|["\n]/.test(tex) && !LOOSE_END.test(tex) && !/\w/.test(before) && !/[\w{($]/.test(after);
}
