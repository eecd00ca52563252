import type { Slice } from './status-board';

/** The mark on a chat whose work has ended out of sight. */
export class Attention {
  constructor(private readonly slice: Slice<'attention'>) {}

  mark(unseen: 'finished' | 'failed' | 'cutOff'): void {
    this.slice.set({ unseen });
  }

  clear(): void {
    this.slice.set({ unseen: null });
  }
}
