// The scripts that a command line can carry, and the names of a project's own.

/** The text up to a delimiter. Versions of sed differ on a delimiter in brackets, so there is none. */
function patternUpTo(delimiter: string): string {
  return String.raw`(?:\\[^\n]|\[\^?\]?(?:\[:\w+:\]|[^\]\[\n${delimiter}])*\]|[^\\\[\n${delimiter}])*[${delimiter}]`;
}

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${patternUpTo('/')}I?)`;
const SUBSTITUTIONS = ['/', '|', '#', ',', '@', ':', '!'].map(
  (mark) => String.raw`s[${mark}]${patternUpTo(mark)}(?:\\[^]|[^\\\n${mark}])*[${mark}][gpiI\d]*`,
);
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?:\s*,\s*(?:${ADDRESS}|\+\d+))?)?\s*!?\s*` +
    String.raw`(?:\{|(?:[}pPdDnNqQ=lgGhHx]|${SUBSTITUTIONS.join('|')})(?=[ \t]*(?:[;}\n]|$))|[aic](?:\\[^]|[^\\\n])*(?=\n|$))`,
  'y',
);

/** Whether it only picks, prints and rewrites lines: it opens no file and runs nothing. */
export function isHarmlessSed(script: string): boolean {
  const end = script.replace(/[\s;]+$/, '').length;
  for (SED_COMMAND.lastIndex = 0; SED_COMMAND.lastIndex < end;) if (!SED_COMMAND.test(script)) return false;
  return end > 0;
}

/** Only `print` and `printf` can write to a file or a program, through a sign that comes after them. */
export function isHarmlessAwk(script: string): boolean {
  const printing = script.slice(script.includes('print') ? script.indexOf('print') : script.length);
  return !/system|getline|ENVIRON|ARGV|SYMTAB|@|\\\n/.test(script) && !/[>|]/.test(printing.replace(/\|\||>=/g, ''));
}

const FAR_REACHING = new Set(
  `release push upload ship promote rollback apply destroy drop reset prune purge nuke wipe flush truncate delete remove rm
  install uninstall require migrate seed flyway jib shell tinker console ssh prod production`.split(/\s+/),
);
const BUILDING = ['build', 'assemble', 'compile', 'lint', 'check', 'spotless', 'config', 'configuration'];

function wordsIn(name: string): string[] {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

/**
 * Whether the name of a script, or one of its arguments, says that it does more than build and check. What is given to
 * a test only picks cases, and prose says nothing.
 */
export function soundsFarReaching([name = '', ...args]: string[]): boolean {
  const own = wordsIn(name.replace(/^\.\/(node_modules\/\.bin\/)?/, ''));
  if (
    own.some((word) => /^(run)?(tests?|specs?)$/.test(word)) &&
    !own.some((word) => /deploy|publish|^and$/.test(word))
  )
    return false;
  const isBuild = own.some((word) => BUILDING.includes(word)) && !own.includes('and');
  return [name, ...args].some((text) => {
    const isVariant = (word: string): boolean =>
      /^(prod|release|apply)/.test(word) && (isBuild || /^(-|[A-Z])/.test(text));
    const words = /\s/.test(text) ? [] : wordsIn(text);
    return words.some((word) => /deploy|publish/.test(word) || (FAR_REACHING.has(word) && !isVariant(word)));
  });
}
