import type { Token } from 'markdown-it';

const SHELLS = /^(sh|bash|zsh|fish|shell|shellscript|console|terminal|powershell|pwsh|ps1?|cmd|bat|batch)$/i;
/** A line break would run it, a tab or an escape would drive the shell's editor, and the rest cannot be seen. */
const NOT_FOR_TYPING = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
/** The indent, perhaps with the mark of a list item, then the fence and the rest of the line. */
const OPENING = /^(\s*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}|~~~(?!~))([^`]*)$/;
const CLOSING = /^(\s*)(`+|~+)\s*$/;
const LANGUAGE = /^[\w+#.-]{0,20}$/;

export type FencedCode = Pick<Token, 'content' | 'info' | 'map'>;

export interface FenceHeader {
  language: string;
  /** The file that the code is quoted from, and a link to its first line. */
  source?: { label: string; href: string };
}

/** Cursor heads a quotation `12:16:src/a.ts`, and others `ts:src/a.ts`. */
export function parseFence(info: string): FenceHeader {
  const [, named, first, last, path] = /^(?:([\w+#-]+) )?(\d+):(\d+):(.+)$/.exec(info.trim()) ?? [];
  if (path) {
    const label = first === last ? `${path}:${first}` : `${path}:${first}-${last}`;
    return {
      language: named ?? (/[^.\\/]*$/.exec(path)?.[0] ?? '').toLowerCase(),
      source: { label, href: `${path}:${first}` },
    };
  }
  const [, language = '', file] = /^([^\s:]*)(?::(\S+\.\w+)$)?/.exec(info.trim()) ?? [];
  return file ? { language, source: { label: file, href: file } } : { language };
}

/** A user's message is plain text, but for the code between two fences. Markdown's rules would hide some of its words. */
export function splitAtFences(text: string): (string | FencedCode)[] {
  if (!/```|~~~/.test(text)) return [text];
  const lines = text.split(/\r\n?|\n/);
  const parts: (string | FencedCode)[] = [];
  let shown = 0;
  for (let start = 0; start < lines.length; start++) {
    const [, before = '', fence, info = ''] = OPENING.exec(lines[start] ?? '') ?? [];
    if (!fence) continue;
    const closes = (line = ''): boolean => {
      const [, indent = '', marks = ''] = CLOSING.exec(line) ?? [];
      return marks.startsWith(fence) && indent.length <= before.length + 3;
    };
    let end = start + 1;
    while (end < lines.length && !closes(lines[end])) end++;
    // A block does not show what stands after its opening fence, which in a paste can be the first line.
    if (end < lines.length && (LANGUAGE.test(info.trim()) || parseFence(info).source)) {
      const indent = new RegExp(`^\\s{0,${before.length}}`);
      const code = lines.slice(start + 1, end).map((line) => `${line.replace(indent, '')}\n`);
      const above = [...lines.slice(shown, start), ...(before.trim() ? [before.trimEnd()] : [])];
      parts.push(above.join('\n'), { content: code.join(''), info, map: [start, end + 1] });
      shown = end + 1;
    }
    start = end;
  }
  return [...parts, lines.slice(shown).join('\n')].filter(Boolean);
}

/** What can be typed into a terminal for a block of code, if anything. */
export function terminalLine(code: string, language: string): string | undefined {
  const line = code.replace(/\n$/, '').replace(/^ *\$ /, '');
  return SHELLS.test(language) && canBeTyped(line) ? line.trim() : undefined;
}

export function canBeTyped(line: string): boolean {
  return line.trim() !== '' && !NOT_FOR_TYPING.test(line);
}
