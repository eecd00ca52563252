import { Emitter, type Subscription } from './emitter';
import { existsSync } from './fs';
import { Mask, MIN_TELLING_LENGTH } from './mask';

/** Masking anything shorter would riddle ordinary text. */
const MIN_SECRET_LENGTH = 6;
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION)$/i;

/** Knows every credential that this window has handled, and hands out the masks that hide them. */
export class Redactor {
  private readonly learnt = new Emitter<void>();
  /** A credential has become known, which what is already on screen may hold. */
  readonly onLearn = this.learnt.on;
  private own: readonly string[] = [];
  private all: readonly string[] = [];
  readonly mask = new Mask(() => this.own);
  /** Also hides the foreign secrets. For what may be passed on to others: a log, an export or a report. */
  readonly forSharing = new Mask(() => this.all);

  add(secret: string | undefined): void {
    if (secret === undefined || secret.length < MIN_SECRET_LENGTH || this.own.includes(secret)) return;
    this.own = including(this.own, secret);
    this.all = including(this.all, secret);
    this.learnt.fire();
  }

  /** For a secret that has only just been made, so that nothing holds it yet, and that is worthless once disposed of. */
  addWhileValid(secret: string): Subscription {
    [this.own, this.all] = [including(this.own, secret), including(this.all, secret)];
    const without = (secrets: readonly string[]): string[] => secrets.filter((other) => other !== secret);
    return { dispose: () => void ([this.own, this.all] = [without(this.own), without(this.all)]) };
  }

  isAnyIn(bytes: Buffer): boolean {
    return this.own.some((secret) => bytes.includes(secret) || bytes.includes(secret, 0, 'utf16le'));
  }

  addFromEnvironment(environment: Record<string, string | undefined>): void {
    for (const secret of secretsIn(environment)) this.add(secret);
  }

  /**
   * Secrets from a file that a repository may supply. The chat still shows them, or the file could hide any part of a
   * command that awaits approval.
   */
  addForeign(named: Record<string, string>): void {
    this.all = secretsIn(named).reduce(including, this.all);
  }
}

function including(secrets: readonly string[], secret: string): readonly string[] {
  return [...new Set([...secrets, secret, JSON.stringify(secret).slice(1, -1)])];
}

/** A variable such as SSH_KEY may hold the path of a secret, which is none itself. */
function secretsIn(environment: Record<string, string | undefined>): string[] {
  return Object.entries(environment).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= MIN_TELLING_LENGTH && !existsSync(value) ? [value] : [],
  );
}
