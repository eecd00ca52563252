// Loaded on demand, with its parser.
import { parse, type Command, type Redirection, type Statement, type Word, type WordPart } from 'unbash';

const MAX_CHARACTERS = 20_000;

/** Shells disagree on these, and the user cannot see them. */
const HIDDEN = /[^\P{C}\n\t]|[^\P{Z} ]/u;

/** All that may stand between words. A comment is not among it, since zsh can be set to run one. */
const JOINTS = /^(?:[ \t\n;|]|&&|(?<=[ \t])\\\n)*$/;

class NotPlain extends Error {}

/**
 * The words of each command in a line, if the line does nothing but run them as they are written. Undefined for any
 * other: one with a substitution, a variable, a redirection to a file, a compound command or a mistake.
 */
export function plainCommands(line: string): string[][] | undefined {
  if (line.length > MAX_CHARACTERS || HIDDEN.test(line)) return undefined;
  try {
    const { commands: statements, errors = [] } = parse(line);
    const commands = statements.flatMap(commandsOf);
    const spans = commands.flatMap(({ name, suffix }) => (name ? [name, ...suffix] : []));
    // The parser forgives, so all that it has not accounted for is checked here.
    const gaps = [...spans, undefined].map((span, index) => line.slice(spans[index - 1]?.end ?? 0, span?.pos));
    return errors.length === 0 && gaps.every((gap) => JOINTS.test(gap)) ? commands.map(wordsOf) : undefined;
  } catch {
    return undefined;
  }
}

function commandsOf(node: Statement | Statement['command']): Command[] {
  if (node.type === 'Command' && node.prefix.length === 0) return [node];
  if (node.type === 'Statement' && !node.background) return commandsOf(node.command);
  if (node.type === 'AndOr' || (node.type === 'Pipeline' && node.prefixes.length === 0))
    return node.commands.flatMap(commandsOf);
  throw new NotPlain();
}

function wordsOf({ name, args, redirects }: Command): string[] {
  if (!name || !redirects.every(touchesNoFile)) throw new NotPlain();
  return [name, ...args].map((word, index) => {
    if (word.type !== 'Word' || !isLiteral(word, index > 0)) throw new NotPlain();
    return word.value;
  });
}

function touchesNoFile(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || (redirect.descriptor?.type ?? 'FileDescriptor') !== 'FileDescriptor')
    return false;
  const target = redirect.target?.text ?? '';
  return redirect.operator === '>&' ? /^[12]$/.test(target) : redirect.operator === '>' && target === '/dev/null';
}

/** A pattern must start with a folder, or it could match a file that is named like an option or a subcommand. */
function isLiteral({ text, parts }: Word, isArgument: boolean): boolean {
  const mayMatch = isArgument && /^[\w.][\w.-]*\//.test(text);
  const isBare = (written: string): boolean =>
    !(mayMatch ? /[$`(){}]/ : /[$`(){}*?[]/).test(written.replace(/\\./gs, ''));
  const isPlain = (part: WordPart): boolean => {
    if (part.type === 'DoubleQuoted') return part.parts.every(({ type }) => type === 'Literal');
    if (part.type === 'Glob') return mayMatch && part.kind !== 'bracket';
    return part.type === 'SingleQuoted' || (part.type === 'Literal' && isBare(part.text));
  };
  // zsh expands a leading equals sign to a program's path.
  return !/^[~=]/.test(text) && !text.includes('\\\n') && (parts?.every(isPlain) ?? isBare(text));
}
