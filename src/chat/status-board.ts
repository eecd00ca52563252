import type { Mask } from '../base/mask';
import { withChange, type ChatStatus, type SliceName, type StatusChange } from '../model/status/status';

/** The right to change one slice of a chat's status. Only its owner is handed it. */
export interface Slice<Name extends SliceName> {
  /** As it was set, unmasked. */
  readonly value: ChatStatus[Name];
  set(change: Partial<ChatStatus[Name]>): void;
}

export type Slices = { [Name in SliceName]: Slice<Name> };

type Masker<T> = (value: T, mask: Mask) => T;
const deep = <T>(value: T, mask: Mask): T => mask.deep(value);

/** The fields that are shown masked. What is being typed, in `draft` and `unsent`, is not among them. */
const MASKED: { [Name in SliceName]?: { [Field in keyof ChatStatus[Name]]?: Masker<ChatStatus[Name][Field]> } } = {
  identity: { title: (title, mask) => title && mask.shortened(title) },
  conversation: { blocker: deep },
  queue: { next: deep, paused: deep },
  connection: {
    accounts: deep,
    commands: (commands, mask) =>
      commands.map(({ name, description }) => ({ name, description: mask.text(description) })),
  },
  options: { current: deep },
  decisions: { pending: deep },
  rules: { allowed: deep },
  run: { current: deep },
  todos: { agreed: deep, proposed: deep },
  storage: { saveProblem: deep },
};

/** Holds a chat's status as its owners set it, and publishes what changes in the form that may be shown. */
export class StatusBoard {
  readonly slices: Slices;

  constructor(
    private unmasked: ChatStatus,
    private readonly mask: Mask,
    private readonly publish: (change: StatusChange) => void,
  ) {
    this.slices = Object.fromEntries(this.names.map((name) => [name, this.sliceOf(name)])) as Slices;
  }

  /** Publishes the fields that may hold a secret once more. */
  maskAgain(): void {
    for (const name of this.names) {
      const masked = Object.entries(this.unmasked[name]).filter(([field]) => field in (MASKED[name] ?? {}));
      this.show(name, masked);
    }
  }

  private get names(): SliceName[] {
    return Object.keys(this.unmasked) as SliceName[];
  }

  private sliceOf<Name extends SliceName>(name: Name): Slice<Name> {
    const read = (): ChatStatus[Name] => this.unmasked[name];
    return {
      get value() {
        return read();
      },
      set: (change) => {
        const before: Record<string, unknown> = read();
        const changed = Object.entries(change).filter(([field, value]) => value !== before[field]);
        this.unmasked = withChange(this.unmasked, { [name]: change });
        this.show(name, changed);
      },
    };
  }

  private show(name: SliceName, fields: [string, unknown][]): void {
    if (fields.length === 0) return;
    const maskers = (MASKED[name] ?? {}) as Partial<Record<string, Masker<unknown>>>;
    const shown = fields.map(([field, value]) => [field, maskers[field]?.(value, this.mask) ?? value]);
    this.publish({ [name]: Object.fromEntries(shown) as object });
  }
}
