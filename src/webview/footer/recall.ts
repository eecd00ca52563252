import type { ChatView } from '../chat-view';

/** Steps through earlier messages with the arrow keys. It never replaces text that the user has written. */
export class Recall {
  private prompts: string[] = [];
  private index = -1;

  constructor(private readonly chat: ChatView) {}

  /** Whether the draft is empty, or an earlier message as it was recalled. */
  get isAvailable(): boolean {
    return this.chat.draft.peek() === '' || this.isShowing;
  }

  get isShowing(): boolean {
    return this.chat.draft.peek() === this.prompts[this.index];
  }

  async step(direction: 'older' | 'newer'): Promise<void> {
    if (!this.isShowing) {
      const prompts = await this.chat.ask({ type: 'prompts' });
      if (this.chat.draft.peek() === '') [this.prompts, this.index] = [prompts, -1];
    }
    if (!this.isAvailable) return;
    this.index = Math.max(-1, Math.min(this.prompts.length - 1, this.index + (direction === 'older' ? 1 : -1)));
    this.chat.draft.value = this.prompts[this.index] ?? '';
    this.chat.act({ type: 'recall', text: this.chat.draft.peek() });
  }
}
