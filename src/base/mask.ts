import { asPattern } from './text';

export const MASK = '[redacted]';
/** A shorter text, such as a vendor's prefix, may well be ordinary. */
export const MIN_TELLING_LENGTH = 12;
const MIN_TELLING_END = 6;

/** The fields that identify something or choose a case. A mask in one would break what refers to it. */
const VERBATIM = new Set([
  ...[
    'id',
    'parentId',
    'entryId',
    'promptId',
    'retryId',
    'rewoundId',
    'planId',
    'correctsPlan',
    'sessionId',
    'questionId',
    'selectedOptionIds',
  ],
  ...[
    'path',
    'paths',
    'folder',
    'projectRoot',
    'searched',
    'unchecked',
    'checkedFiles',
    'oldSide',
    'mention',
    'agentName',
    'value',
    'mode',
    'mimeType',
    'base64',
    'action',
  ],
  ...['kind', 'type', 'toolKind', 'status', 'level', 'remedy', 'change', 'typed', 'category', 'scope'],
  ...['state', 'severity', 'key'],
]);

export interface StreamMask {
  write(chunk: string): string;
  end(): string;
}

/** Hides secrets in text on its way to a log, a page or a file. Masking twice gives the same as masking once. */
export class Mask {
  private compiled?: { secrets: readonly string[]; folder: string | null; spared: string[]; pattern: RegExp };

  constructor(
    private readonly secrets: () => readonly string[],
    private readonly folder: () => string | null = () => null,
  ) {}

  /** Leaves a folder's path whole, also in prose. It is on screen anyway, and links are made from it. */
  sparing(folder: () => string | null): Mask {
    return new Mask(this.secrets, folder);
  }

  text(text: string): string {
    if (this.secrets().length === 0) return text;
    const { pattern, spared } = this.compile();
    return text.replace(pattern, (found) => (spared.includes(found) ? found : MASK));
  }

  /** For text that may have been cut, with an ellipsis, in the middle of a secret. */
  shortened(text: string): string {
    return text.endsWith('…') ? `${this.stream().write(text.slice(0, -1))}…` : this.text(text);
  }

  /** Whether a text is enough of a secret's end to tell of it. */
  endsSecret(text: string): boolean {
    return text.length >= MIN_TELLING_END && this.secrets().some((secret) => secret.endsWith(text));
  }

  /** Masks the prose in plain data, and no id or path. What has nothing to hide comes back as the same object. */
  deep<T>(value: T): T {
    if (this.secrets().length === 0) return value;
    if (typeof value === 'string') return this.text(value) as T;
    if (typeof value !== 'object' || value === null) return value;
    const isNamedAfterPath = 'path' in value && value.path !== undefined;
    const before: [string, unknown][] = Object.entries(value);
    const after = before.map(([key, item]) =>
      VERBATIM.has(key) || (key === 'label' && isNamedAfterPath) ? item : this.deep(item),
    );
    if (before.every(([, item], index) => item === after[index])) return value;
    return (Array.isArray(value) ? after : Object.fromEntries(before.map(([key], index) => [key, after[index]]))) as T;
  }

  /** For text that arrives in pieces: holds back an ending only while it could be the start of a secret. */
  stream(): StreamMask {
    let held = '';
    return {
      write: (chunk) => {
        const text = held + chunk;
        const safe = this.undecidedFrom(text);
        held = text.slice(safe);
        return this.text(text.slice(0, safe));
      },
      end: () => {
        const rest = this.text(held);
        const isCutOff = held.length >= MIN_TELLING_LENGTH && this.secrets().some((secret) => secret.startsWith(held));
        held = '';
        return isCutOff ? MASK : rest;
      },
    };
  }

  /** Where the ending starts that more text could turn into a secret, or into the spared folder. */
  private undecidedFrom(text: string): number {
    if (this.secrets().length === 0) return text.length;
    const { secrets, spared, pattern } = this.compile();
    const partialFrom = (from: number): number =>
      [...secrets, ...spared].reduce((first, word) => Math.min(first, startOfPartial(text, word, from)), text.length);
    let safe = partialFrom(0);
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (index < safe && safe < index + found.length) safe = partialFrom(index + found.length);
    }
    return safe;
  }

  private compile(): NonNullable<Mask['compiled']> {
    const [secrets, folder] = [this.secrets(), this.folder()];
    if (this.compiled?.secrets === secrets && this.compiled.folder === folder) return this.compiled;
    const spared = [MASK, folder ?? ''].filter((text) => secrets.some((secret) => text.includes(secret)));
    const longestFirst = [...spared, ...secrets].sort((a, b) => b.length - a.length);
    return (this.compiled = {
      secrets,
      folder,
      spared,
      pattern: new RegExp(longestFirst.map(asPattern).join('|'), 'g'),
    });
  }
}

function startOfPartial(text: string, word: string, from: number): number {
  const first = word.charAt(0);
  let start = text.indexOf(first, Math.max(from, text.length - word.length + 1));
  while (start !== -1 && !word.startsWith(text.slice(start))) start = text.indexOf(first, start + 1);
  return start === -1 ? text.length : start;
}
