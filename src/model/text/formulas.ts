// Finds TeX in Markdown before its backslashes, stars and underscores are taken for marks.
import type { MarkdownIt, StateBlock, StateInline, Token } from 'markdown-it';

const CLOSERS = new Map([
  ['\\(', '\\)'],
  ['\\[', '\\]'],
  ['$$', '$$'],
  ['$', '$'],
]);
const OPENER = /^(?:\\[([]|\$\$?)/;
const MATH_SIGN = /[\\^=]|_[{\d]|\b\w_\w\b/;
const PROSE = /(?:^|\s)\p{Ll}{2,}\s|\s\p{L}{3,}(?:\s|$)|[\p{Script=Han}\p{Script=Hangul}\p{Script=Hiragana}]/u;

export interface Formula {
  tex: string;
  isDisplay: boolean;
}

/** A `formula` token holds what was written, with its opening sign as `markup`. */
export function formulaOf({ content, markup }: Token): Formula {
  return { tex: content.slice(markup.length, -markup.length), isDisplay: markup === '$$' || markup === '\\[' };
}

export function formulas(parser: MarkdownIt): void {
  parser.block.ruler.before('table', 'formula', keepLinesTogether, { alt: ['paragraph'] });
  parser.inline.ruler.after('text', 'formula', readFormula);
}

/** A line of a formula can look like a list item, or like the rule under a heading. */
function keepLinesTogether(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const lineAt = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
  const opener = lineAt(start).trimEnd();
  if (opener !== '$$' && opener !== '\\[') return false;
  const closer = CLOSERS.get(opener) ?? '';
  // After an opening `$$` that shares its line with the formula, this one is the end.
  if (isProbe) return !lineAt(start - 1).includes('$$') && !state.isEmpty(start + 1);
  let next = start + 1;
  while (next < end && !state.isEmpty(next) && !lineAt(next++).includes(closer));
  state.line = next;
  state.push('paragraph_open', 'p', 1).map = [start, next];
  const content = state.getLines(start, next, state.blkIndent, false).trim();
  Object.assign(state.push('inline', '', 0), { content, map: [start, next], children: [] });
  state.push('paragraph_close', 'p', -1);
  return true;
}

function readFormula(state: StateInline, isProbe: boolean): boolean {
  const { src, pos, posMax } = state;
  const pair = src.slice(pos, pos + 2);
  const opener = OPENER.exec(pair)?.[0] ?? '';
  const closer = CLOSERS.get(opener) ?? '';
  const close = opener ? indexOfUnescaped(src, closer, pos + opener.length) : -1;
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

function indexOfUnescaped(text: string, closer: string, from: number): number {
  for (let at = from; at < text.length; at += text[at] === '\\' ? 2 : 1) if (text.startsWith(closer, at)) return at;
  return -1;
}

/** Prices, shell variables and escaped brackets use the same signs. */
function isFormula(opener: string, tex: string, before: string, after: string): boolean {
  if (!tex.trim() || tex.includes('`')) return false;
  if (opener === '\\(') return true;
  const readsAsMath = MATH_SIGN.test(tex) || !PROSE.test(tex);
  if (opener === '\\[') return MATH_SIGN.test(tex) || (readsAsMath && /^\s|\w ?[+*<>] ?\w/.test(tex));
  if (opener === '$$') return readsAsMath && !/\w/.test(before + after);
  return readsAsMath && !/^[\s{]|\s$|["\n]/.test(tex) && !/\w/.test(before) && !/[\w{($]/.test(after);
}
