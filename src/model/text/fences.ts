const SHELLS = /^(sh|bash|zsh|fish|shell|shellscript|console|terminal|powershell|pwsh|ps1?|cmd|bat|batch)$/i;
/** A line break would run it, a tab or an escape would drive the shell's editor, and the rest cannot be seen. */
const NOT_FOR_TYPING = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;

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

/** What can be typed into a terminal for a block of code, if anything. */
export function terminalLine(code: string, language: string): string | undefined {
  const line = code.replace(/\n$/, '').replace(/^ *\$ /, '');
  return SHELLS.test(language) && canBeTyped(line) ? line.trim() : undefined;
}

export function canBeTyped(line: string): boolean {
  return line.trim() !== '' && !NOT_FOR_TYPING.test(line);
}
