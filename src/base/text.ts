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

/** Shortens the paths inside a folder to relative ones. */
export function withoutFolder(text: string, folder: string | null): string {
  return folder && folder.length > 1 ? text.replaceAll(`${folder}/`, '').replaceAll(`${folder}\\`, '') : text;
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
