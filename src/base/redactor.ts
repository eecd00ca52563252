import { existsSync } from 'node:fs';

const MASK = '[redacted]';
/** Masking anything shorter would riddle ordinary text. */
const MIN_SECRET_LENGTH = 6;
const MIN_GUESSED_SECRET_LENGTH = 12;
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION)$/i;

export interface StreamRedactor {
  write(chunk: string): string;
  end(): string;
}

/** Removes every credential that this window has handled from text on its way to a log, a page or a file. */
export class Redactor {
  private secrets: string[] = [];
  private wider?: Redactor;

  add(secret: string | undefined): void {
    if (secret === undefined || secret.length < MIN_SECRET_LENGTH) return;
    const asJson = JSON.stringify(secret).slice(1, -1);
    this.secrets = [...new Set([...this.secrets, secret, asJson])].sort((a, b) => b.length - a.length);
    this.wider?.add(secret);
  }

  /** A variable such as SSH_KEY may hold the path of a secret, which is none itself. */
  addFromEnvironment(environment: Record<string, string | undefined>): void {
    for (const [name, value = ''] of Object.entries(environment)) {
      if (SECRET_NAME.test(name) && value.length >= MIN_GUESSED_SECRET_LENGTH && !existsSync(value)) this.add(value);
    }
  }

  /**
   * Secrets from a file that a repository may supply. The chat still shows them, or the file could hide any part of a
   * command that awaits approval.
   */
  addForeign(named: Record<string, string>): void {
    if (!this.wider) {
      this.wider = new Redactor();
      this.wider.secrets = this.secrets;
    }
    this.wider.addFromEnvironment(named);
  }

  /** Also masks the foreign secrets. For what may be passed on to others: a log, an export or a report. */
  get forSharing(): Redactor {
    return this.wider ?? this;
  }

  text(text: string): string {
    return this.secrets.reduce((result, secret) => result.replaceAll(secret, MASK), text);
  }

  /** For text that may have been cut, with an ellipsis, in the middle of a secret. */
  shortened(text: string): string {
    return text.endsWith('…') ? `${this.stream().write(text.slice(0, -1))}…` : this.text(text);
  }

  /** Redacts every string in plain data. */
  deep<T>(value: T): T {
    if (this.secrets.length === 0) return value;
    if (typeof value === 'string') return this.text(value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.deep(item)) as T;
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.deep(item)])) as T;
  }

  /** For text that arrives in pieces: holds back an ending only while it could be the start of a secret. */
  stream(): StreamRedactor {
    let held = '';
    return {
      write: (chunk) => {
        const text = this.text(held + chunk);
        const safe = this.secrets.reduce((end, secret) => Math.min(end, startOfPartial(text, secret)), text.length);
        held = text.slice(safe);
        return text.slice(0, safe);
      },
      end: () => {
        // A short start, such as a vendor's prefix, is ordinary text. A long one is a secret that was cut off.
        const rest = held.length < MIN_GUESSED_SECRET_LENGTH ? held : MASK;
        held = '';
        return rest;
      },
    };
  }
}

function startOfPartial(text: string, secret: string): number {
  const first = secret.charAt(0);
  let start = text.indexOf(first, Math.max(0, text.length - secret.length + 1));
  while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(first, start + 1);
  return start === -1 ? text.length : start;
}
