/** Spells out characters that could make a command read differently from how it runs. */
export function revealHidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `⟨U+${code.toString(16).toUpperCase().padStart(4, '0')}⟩`;
  });
}

/** The start of a text on one line of at most `length` characters; an ellipsis marks a cut. */
export function oneLine(text: string, length: number): string {
  const trimmed = text.trim();
  const start = (trimmed.split('\n', 1)[0] ?? '').slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
  return start === trimmed ? start : `${start.trimEnd()}…`;
}

/** Shortens the paths inside a folder to relative ones. The page has no disk to ask, so the folder's form tells its rules. */
export function withoutFolder(text: string, folder: string | null): string {
  const trimmed = folder?.replace(/[\\/]$/, '');
  if (!trimmed || /^[a-z]:$/i.test(trimmed)) return text;
  const isOfWindows = /^([a-z]:|\\\\)/i.test(trimmed);
  const isOfMac = /^\/(Users|Volumes|private|var\/folders)\//.test(trimmed);
  const separator = isOfWindows ? '[\\\\/]' : '/';
  const forms = (isOfMac ? [trimmed.normalize('NFC'), trimmed.normalize('NFD')] : [trimmed]).map((form) =>
    form
      .replace(/^\/private(?=\/(var|tmp)\/)/, '')
      .split(new RegExp(separator))
      .map(asPattern)
      .join(separator),
  );
  const pattern = `(?<![\\w./\\\\-])(?:/private(?=/(?:var|tmp)/))?(?:${forms.join('|')})${separator}`;
  return text.replace(new RegExp(pattern, isOfWindows || isOfMac ? 'gi' : 'g'), '');
}

/** More than white space and ASCII's punctuation. */
export function hasWords(line: string): boolean {
  return /[^\s!-/:-@[-`{-~]/.test(line);
}

export function lastName(path: string): string {
  return path.replace(/.*[\\/](?=.)/, '');
}

/** A Markdown code block that no backticks in the text can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The source of a regular expression that matches a text literally. */
export function asPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Quotes words as a POSIX shell needs them. */
export function commandLine(words: string[]): string {
  return words.map(quoted).join(' ');
}

/** The words of a typed command. Quotes join words, and a backslash is a letter, as in a Windows path. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
