import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import { MASK } from '../../base/mask';
import { errorMessage } from '../../base/text';
import { isSame, joined } from '../../model/message/attached';
import { MAX_ATTACHED_CHARACTERS, MAX_ATTACHMENTS, tooLongToAttach } from '../../model/message/limits';
import { inStep, isMentioned, mentionRanges, withoutChip } from '../../model/message/mentions';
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
  private failed?: { mention: string; problem: string };
  /** Messages that have been sent, and wait. What arrives is the first one's: the box may hold another by now. */
  private readonly leaving: Composed[] = [];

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

  attachMentioned(mention: string, source: () => Promise<Attachment>): Promise<boolean> {
    return this.attach(async () => {
      try {
        return { ...(await source()), mention };
      } catch (error) {
        this.failed = { mention, problem: errorMessage(error) };
        throw error;
      }
    }).finally(() => this.dropStaleProblem());
  }

  /** For what a typed mention stands for. It gives way to a chip of the same thing, and is not waited for. */
  adopt(attachment: Attachment): void {
    const { text, attachments } = this.slice.value;
    if (attachments.length < MAX_ATTACHMENTS && !attachments.some((other) => isSame(other, attachment)))
      this.change({ text, attachments: [...attachments, attachment] });
  }

  write(text: string): void {
    this.change({ ...this.slice.value, text });
    this.dropStaleProblem();
  }

  /** The pastes of an earlier message take the place of those of the one that was recalled before. */
  recallPastes(message: Composed | undefined, before: Composed | undefined): void {
    const { text, attachments } = this.slice.value;
    const own = attachments.filter((chip) => !before?.attachments.some((old) => isDeepStrictEqual(old, chip)));
    this.change({ text, attachments: [...own, ...(message?.attachments.filter(isEditable) ?? [])] });
  }

  /** Changes the text of a paste. */
  rewrite(id: string, text: string): void {
    const { attachments } = this.slice.value;
    const chip = attachments.find((one) => one.id === id);
    if (!chip || !isEditable(chip)) return;
    if (text.length > MAX_ATTACHED_CHARACTERS) throw new Error(tooLongToAttach(chip.label));
    this.slice.set({ attachments: attachments.map((one) => (one === chip ? { ...chip, text } : one)) });
  }

  assertTakesImages(): void {
    if (this.timeline.status.connection.acceptsImages === false) throw new Error(noImages());
  }

  detach(id: string): void {
    this.change(withoutChip(this.slice.value, id));
    this.dismissProblem();
  }

  dismissProblem(): void {
    this.slice.set({ problem: null });
  }

  /** Empties the draft into a prompt for `send`, unless it cannot be sent as it is. `offered` was shown beside its chips. */
  submit(text: string, offered: Attachment[], send: (prompt: Prompt) => void): void {
    // A mentioned chip belongs to each text that names it.
    const besides = (taken: Attachment[]): Attachment[] =>
      this.slice.value.attachments.filter((chip) => chip.mention !== undefined || !taken.includes(chip));
    const shown = inStep({ text, attachments: besides(this.leaving.flatMap((one) => one.attachments)) }).attachments;
    const finish = (attachments: Attachment[], isWhole: boolean): void => {
      const takesImages = this.timeline.status.connection.acceptsImages !== false;
      const refused = !takesImages && attachments.some(({ kind }) => kind === 'image');
      this.change({ ...this.slice.value, attachments: besides(attachments) });
      if (refused) this.slice.set({ problem: noImages() });
      if (refused || !isWhole) {
        this.change(before(this.slice.value, { text, attachments }));
      } else if (text.trim() || attachments.length > 0) {
        this.dismissProblem();
        send({ id: randomUUID(), text, attachments: joined(attachments, offered) });
      }
    };
    if (this.attaching.pending === 0) {
      this.slice.set({ text: '' });
      finish(shown, true);
      return;
    }
    // Until then the text stays in the stored draft, where a reload or a new chat cannot lose it.
    const { setAside } = this.slice.value;
    const leaving = { text, attachments: shown };
    this.leaving.push(leaving);
    void this.attaching.add(() => {
      this.leaving.shift();
      if (!setAside !== !this.slice.value.setAside) {
        // An edit has been cancelled, or has taken the box from a new message.
        if (!setAside)
          this.changeNewMessage((next) => before(next.text === text ? { ...next, text: '' } : next, leaving));
        return;
      }
      if (this.slice.value.text === text) this.slice.set({ text: '' });
      finish(leaving.attachments, !this.hasFailed);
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

  /** Lends the message box to a queued message, or to the earlier one that `resendId` names. */
  beginEdit(message: Composed, resendId: string | null = null): void {
    this.keepEditAsNew();
    const setAside = { text: this.slice.value.text, attachments: this.slice.value.attachments };
    this.slice.set({ ...inStep(message), problem: null, setAside, resendId });
    this.warnOfMask();
  }

  /** Resolves when all that is being attached has arrived. */
  settled(): Promise<void> {
    return this.attaching.onIdle();
  }

  /** Returns what the box held. */
  endEdit(): Composed {
    const { text, attachments, setAside } = this.slice.value;
    this.slice.set({ ...setAside, problem: null, setAside: null, resendId: null });
    this.warnOfMask();
    return { text, attachments };
  }

  /** An earlier message that was being edited can no longer be sent in its place. What was typed stays. */
  keepEditAsNew(): void {
    if (this.slice.value.resendId !== null) this.takeBack(this.endEdit());
  }

  /** The page has its own copy of the text, which only a change of it may overwrite. */
  private change(message: Composed): void {
    const { text, attachments } = inStep(message);
    const now = this.slice.value;
    this.slice.set({ ...(text !== now.text && { text }), ...(attachments !== now.attachments && { attachments }) });
  }

  private changeNewMessage(change: (composed: Composed) => Composed): void {
    const { setAside } = this.slice.value;
    this.slice.set(setAside ? { setAside: change(setAside) } : change(this.slice.value));
  }

  /** What went wrong with a mention matters only for as long as the text has it. */
  private dropStaleProblem(): void {
    const { text, problem } = this.slice.value;
    if (problem === this.failed?.problem && !isMentioned(text, this.failed.mention)) this.dismissProblem();
  }

  private warnOfMask(): void {
    if (!holdsMask(this.slice.value)) return;
    const problem = t('Secrets are not stored, so this message or its attached text has {0} in place of one.', MASK);
    this.slice.set({ problem });
  }

  private add(attachment: Attachment): void {
    const [leaving] = this.leaving;
    const { text, attachments } = leaving ?? this.slice.value;
    const different = attachments.filter((other) => !isSame(other, attachment));
    // Each range stands for one chip, so what was picked for a mention replaces what that meant before.
    const ranges = mentionRanges({ text, attachments }).filter(({ mention }) => mention === attachment.mention);
    const rivals = different.filter(({ mention }) => mention !== undefined && mention === attachment.mention);
    const others = different.filter((other) => rivals.length < ranges.length || other !== rivals.at(-1));
    if (others.length >= MAX_ATTACHMENTS) {
      throw new Error(t('A message takes at most {0} attachments. Attach their folder instead.', MAX_ATTACHMENTS));
    }
    if (attachment.kind === 'text' && attachment.text.length > MAX_ATTACHED_CHARACTERS) {
      throw new Error(tooLongToAttach(attachment.label));
    }
    const place = attachments.findIndex((other) => isSame(other, attachment));
    const next = inStep({ text, attachments: others.toSpliced(place < 0 ? others.length : place, 0, attachment) });
    if (leaving) leaving.attachments = next.attachments;
    if (text === this.slice.value.text) this.change(next);
  }
}

export function isEditable(chip: Attachment): chip is Attachment & { kind: 'text' } {
  return chip.kind === 'text' && chip.isPaste === true;
}

function noImages(): string {
  return t('This agent does not accept images.');
}

function before(composed: Composed, message: Composed): Composed {
  return inStep({
    text: [message.text, composed.text].filter(Boolean).join('\n\n'),
    attachments: joined(message.attachments, composed.attachments),
  });
}
