// Loaded on demand, with its parser.
import { parse, type Command, type Redirection, type Statement, type Word, type WordPart } from 'unbash';

const MAX_CHARACTERS = 20_000;

/** Shells disagree on these, and the user cannot see them. The joiner of emoji and the full-width space are letters to all. */
const HIDDEN = /[^\P{C}\n\t\u200d]|[^\P{Z} \u3000]/u;

/** All that may stand between words. zsh can be set to run a comment, so that must be a line of harmless characters. */
const JOINTS = /^(?:(?<=^[ \t]*|\n[ \t]*)#[\p{L}\p{N} .,:/_-]*\n|[ \t\n;|]|&&|(?<=[ \t])\\\n)*$/u;

/** What makes an expansion of a dollar sign. The first four are zsh's. */
const EXPANSION = /\$[=~^+[{(\w#?@*!$-]|`/;

/** The usual way to pass a text of several lines. Old versions of bash end it early at a bracket that they cannot pair, and expand the rest. */
const QUOTED_TEXT = /^\$\(cat <<-? ?(['"])(\w+)\1\n([^$`"\\]*|[^()]*(?:\([^()'"`#\\]*\)[^()]*)*)\n\2\n\s*\)$/;

/** An argument as its program gets it. A pattern has yet to be matched with the names of files. */
export interface Argument {
  value: string;
  isPattern?: boolean;
}

export interface PlainCommand {
  is: 'command';
  variables: { name: string; value: string }[];
  words: Argument[];
  /** The files of its redirections. */
  reads: Argument[];
  writes: Argument[];
}

/** `and` and `or` have two parts. */
export type Flow = PlainCommand | { is: 'sequence' | 'and' | 'or' | 'pipe' | 'subshell'; parts: Flow[] };

class NotPlain extends Error {}

/**
 * The commands of a line, if it does nothing but run them as they are written. Undefined for any other: one with a
 * substitution, a variable, a loop, a function or a mistake.
 */
export function flowOf(line: string): Flow | undefined {
  if (line.length > MAX_CHARACTERS || HIDDEN.test(line)) return undefined;
  try {
    const { commands, errors = [] } = parse(line);
    const reader = new Reader(line);
    const flow = reader.sequence(commands);
    return errors.length === 0 && reader.hasReadAll() ? flow : undefined;
  } catch {
    return undefined;
  }
}

class Reader {
  private readonly spans: { pos: number; end: number }[] = [];

  constructor(private readonly line: string) {}

  /** The parser forgives, so all that it has not accounted for is checked here. */
  hasReadAll(): boolean {
    const spans = this.spans.toSorted((a, b) => a.pos - b.pos);
    return [...spans, undefined].every((span, index) => {
      const gap = this.line.slice(spans[index - 1]?.end ?? 0, span?.pos);
      return JOINTS.test(gap) && (index === 0 || !/^[ \t]*#/.test(gap));
    });
  }

  sequence(statements: readonly Statement[]): Flow {
    if (statements.some(({ background }) => background)) throw new NotPlain();
    return { is: 'sequence', parts: statements.map(({ command }) => this.flow(command)) };
  }

  private flow(node: Statement['command']): Flow {
    switch (node.type) {
      case 'Command':
        return this.command(node);
      case 'AndOr':
        return node.commands
          .map((one) => this.flow(one))
          .reduce((left, right, nth) => ({
            is: node.operators[nth - 1] === '&&' ? 'and' : 'or',
            parts: [left, right],
          }));
      case 'Pipeline': {
        if (node.prefixes.some(({ type }) => type !== 'Time')) throw new NotPlain();
        this.spans.push(...node.prefixes);
        return { is: 'pipe', parts: node.commands.map((one) => this.flow(one)) };
      }
      case 'Subshell': {
        const { pos, end, body } = node;
        if (this.line[pos] !== '(' || this.line[end - 1] !== ')' || /\(\(|\(\s*\)/.test(this.line.slice(pos, end)))
          throw new NotPlain();
        this.spans.push({ pos, end: pos + 1 }, { pos: end - 1, end });
        return { is: 'subshell', parts: [this.sequence(body.commands)] };
      }
      default:
        throw new NotPlain();
    }
  }

  private command({ name, prefix, suffix, args, redirects }: Command): PlainCommand {
    if (!name) throw new NotPlain();
    this.spans.push(name, ...prefix, ...suffix);
    const variables = prefix.flatMap((one) => {
      if (one.type !== 'Assignment') return [];
      if (one.value.type !== 'Word' || one.append || one.index || /[~]/.test(one.text)) throw new NotPlain();
      return { name: one.name, value: argumentOf(one.value).value };
    });
    const words = [name, ...args].map((word) => {
      if (word.type !== 'Word') throw new NotPlain();
      return word === name && word.text === '[' ? { value: '[' } : argumentOf(word);
    });
    if (words[0]?.isPattern) throw new NotPlain();
    const command: PlainCommand = { is: 'command', variables, words, reads: [], writes: [] };
    for (const redirect of redirects) this.redirect(redirect, command);
    return command;
  }

  private redirect(redirect: Redirection, command: PlainCommand): void {
    if ((redirect.descriptor?.type ?? 'FileDescriptor') !== 'FileDescriptor') throw new NotPlain();
    if (redirect.type === 'HereDoc') {
      const { delimiter, body, closing } = redirect;
      const isLiteral = delimiter?.quoted ? true : !/[$`\\]/.test(body.text);
      if (!closing || !isLiteral || !/^(['"]?)\w+\1$/.test(delimiter?.text ?? '')) throw new NotPlain();
      this.spans.push({ pos: body.pos, end: closing.end });
      return;
    }
    if (!redirect.target) throw new NotPlain();
    const { operator } = redirect;
    const target = argumentOf(redirect.target);
    // In dash, "&>" would end the command and make another of the words behind it.
    const isLast = this.spans.every(({ pos }) => pos <= redirect.pos);
    if (operator === '>&' ? !/^[12]$/.test(target.value) : !['>', '>>', '<', '<<<', isLast && '&>'].includes(operator))
      throw new NotPlain();
    if (operator !== '>&' && operator !== '<<<' && target.value !== '/dev/null')
      command[operator === '<' ? 'reads' : 'writes'].push(target);
  }
}

function argumentOf({ text, value, parts }: Word): Argument {
  // zsh expands a leading equals sign to a program's path, and bash a tilde behind one to a home folder.
  if (/^~|^=[^=]|^\w+=(.*:)?~/.test(text) || (text.includes('\\\n') && !text.includes('$(cat <<')))
    throw new NotPlain();
  if (!parts) return { value, isPattern: isPattern(text) || undefined };
  const bare = parts.map((part) => (part.type === 'Literal' || part.type === 'Glob' ? part.text : '"')).join('');
  return { value: parts.map(valueOf).join(''), isPattern: isPattern(bare) || undefined };
}

/** Of what is not quoted. Braces are themselves only with a plain word between them, as in `stash@{0}`. */
function isPattern(written: string): boolean {
  const bare = written.replace(/\\./gs, '_').replace(/\{\w*\}|(?<!\$)\$$/g, '_');
  if (/[$`(){}]/.test(bare)) throw new NotPlain();
  return /[*?[]/.test(bare);
}

function valueOf(part: WordPart): string {
  switch (part.type) {
    case 'SingleQuoted':
    case 'Literal':
      return part.value;
    case 'Glob':
      return part.text;
    case 'DoubleQuoted':
      return part.parts.map(quotedValueOf).join('');
    default:
      if (part.text !== '$?') throw new NotPlain();
      return '0';
  }
}

function quotedValueOf(part: WordPart): string {
  if (part.type === 'Literal' && EXPANSION.test(part.text.replace(/\\./gs, '_'))) throw new NotPlain();
  const [, , delimiter = '', body] = (part.type === 'CommandExpansion' && QUOTED_TEXT.exec(part.text)) || [];
  if (body === undefined) return valueOf(part);
  if (body.split('\n').some((line) => line.trim().startsWith(delimiter))) throw new NotPlain();
  return body.replace(/\n+$/, '');
}
