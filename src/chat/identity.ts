import { oneLine } from '../base/text';
import { TITLE_LENGTH } from '../model/status/summary';
import type { Prompt } from '../model/transcript/entries';
import type { Slice } from './status-board';

/** A chat's title and folder. */
export class Identity {
  constructor(private readonly slice: Slice<'identity'>) {}

  rename(title: string): void {
    this.slice.set({ title, renamed: true });
  }

  takeAgentTitle(title: string): void {
    if (!this.slice.value.renamed) this.slice.set({ title });
  }

  nameAfterFirst({ text, attachments }: Prompt): void {
    if (this.slice.value.title === null)
      this.slice.set({ title: oneLine(text || (attachments[0]?.label ?? ''), 2 * TITLE_LENGTH) });
  }

  joinList(): void {
    if (this.slice.value.isAside) this.slice.set({ isAside: false });
  }

  moveTo(folder: string): void {
    this.slice.set({ folder });
  }
}
