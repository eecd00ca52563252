import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import { MASK } from '../../base/mask';
import { errorMessage } from '../../base/text';
import { arranged, isSame, joined, keptBy } from '../../model/message/attached';
import { MAX_ATTACHED_CHARACTERS, MAX_ATTACHMENTS, tooLongToAttach } from '../../model/message/limits';
import type { Composed } from '../../model/status/status';
import type { Attachment, Prompt } from '../../model/transcript/entries';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import { holdsMask } from './restored';

/** The message that is being written. Whatever goes wrong with an attachment, the rest of it stays. */
export class Draft {
  private readonly attaching = new PQueue({ concurrency: 1 });
  /** Something has failed since nothing was last being attached. */
  private hasFailed = false;

  constructor(
    private readonly slice: Slice<'draft'>,
    private readonly timeline: Timeline,
  ) {
    this.warnOfMask();
  }

  /** Attachments arrive in the order asked for. The first failure is shown, and does not stop the others. */
  attach(...sources: (() => Attachment | Promise<Attachment>)[]): Promise<boolean> {
    if (this.attaching.pending === 0) this.hasFailed = false;
    return this.attaching.add(async () => {
      const problems: string[] = [];
      for (const source of sources) {
        try {
          this.add(await source());
        } catch (error) {
          problems.push(errorMessage(error));
        }
      }
      if (!this.hasFailed || problems.length > 0) this.slice.set({ problem: problems[0] ?? null });
      this.hasFailed ||= problems.length > 0;
      return !this.hasFailed;
    });
  }

  write(text: string): void {
    const { attachments } = this.slice.value;
    const kept = keptBy(text, attachments);
    this.slice.set(kept.length < attachments.length ? { text, attachments: kept } : { text });
  }

  assertTakesImages(): void {
    if (this.timeline.status.connection.acceptsImages === false) throw new Error(noImages());
  }

  detach(id: string): void {
    const attachments = this.slice.value.attachments.filter((attachment) => attachment.id !== id);
    this.slice.set({ attachments, problem: null });
  }

  dismissProblem(): void {
    this.slice.set({ problem: null });
  }

  /** Empties the draft into a prompt for `send`, unless it cannot be sent as it is. */
  submit(text: string, implied: Attachment[], send: (prompt: Prompt) => void): void {
    const finish = (attached: boolean): void => {
      const { attachments } = this.slice.value;
      const takesImages = this.timeline.status.connection.acceptsImages !== false;
      const refused = !takesImages && attachments.some(({ kind }) => kind === 'image');
      if (refused) this.slice.set({ problem: noImages() });
      if (refused || !attached) {
        this.slice.set(before(this.slice.value, { text, attachments: [] }));
      } else if (text.trim() || attachments.length > 0) {
        this.slice.set({ attachments: [], problem: null });
        send({ id: randomUUID(), text, attachments: arranged(text, attachments, implied) });
      }
    };
    if (this.attaching.pending === 0) {
      this.slice.set({ text: '' });
      finish(true);
      return;
    }
    // Until then the text stays in the stored draft, where a reload or a new chat cannot lose it.
    const { editingId } = this.timeline.status.queue;
    void this.attaching.add(() => {
      if (editingId !== this.timeline.status.queue.editingId) return;
      if (this.slice.value.text === text) this.slice.set({ text: '' });
      finish(!this.hasFailed);
    });
  }

  /** Puts a message before the new one that is being written, and not into an edit that Escape would discard. */
  takeBack(message: Composed): void {
    this.changeNewMessage((composed) => before(composed, message));
    this.warnOfMask();
  }

  /** Replaces a text that was taken back with a later state of it. */
  revise(earlier: string, later: string): void {
    this.changeNewMessage(({ text, attachments }) => ({ text: text.replace(earlier, () => later), attachments }));
  }

  /** Lends the message box to a queued message. */
  beginEdit(message: Composed): void {
    const { text, attachments } = this.slice.value;
    this.slice.set({
      text: message.text,
      attachments: message.attachments,
      problem: null,
      setAside: { text, attachments },
    });
    this.warnOfMask();
  }

  endEdit(): void {
    this.slice.set({ ...this.slice.value.setAside, problem: null, setAside: null });
    this.warnOfMask();
  }

  private changeNewMessage(change: (composed: Composed) => Composed): void {
    const { setAside } = this.slice.value;
    this.slice.set(setAside ? { setAside: change(setAside) } : change(this.slice.value));
  }

  private warnOfMask(): void {
    if (!holdsMask(this.slice.value)) return;
    const problem = t('Secrets are not stored, so this message or its attached text has {0} in place of one.', MASK);
    this.slice.set({ problem });
  }

  private add(attachment: Attachment): void {
    const { attachments } = this.slice.value;
    const others = attachments.filter((other) => !isSame(other, attachment));
    if (others.length >= MAX_ATTACHMENTS) {
      throw new Error(t('A message takes at most {0} attachments. Attach their folder instead.', MAX_ATTACHMENTS));
    }
    if (attachment.kind === 'text' && attachment.text.length > MAX_ATTACHED_CHARACTERS) {
      throw new Error(tooLongToAttach(attachment.label));
    }
    const place = attachments.findIndex((other) => isSame(other, attachment));
    this.slice.set({ attachments: others.toSpliced(place < 0 ? others.length : place, 0, attachment) });
  }
}

function noImages(): string {
  return t('This agent does not accept images.');
}

function before(composed: Composed, message: Composed): Composed {
  return {
    text: [message.text, composed.text].filter(Boolean).join('\n\n'),
    attachments: joined(message.attachments, composed.attachments),
  };
}
