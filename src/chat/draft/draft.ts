import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { errorMessage } from '../../base/text';
import type { Attachment, Prompt } from '../../model/entries';
import { MAX_ATTACHED_CHARACTERS, MAX_ATTACHMENTS } from '../../model/limits';
import type { Timeline } from '../timeline';

/** The message that is being written. Whatever goes wrong with an attachment, the rest of it stays. */
export class Draft {
  /** Resolves to whether all that is being attached has been. */
  private attaching?: Promise<boolean>;

  constructor(private readonly timeline: Timeline) {}

  /** Attachments arrive in the order asked for. The first failure is shown, and does not stop the others. */
  attach(...sources: (() => Attachment | Promise<Attachment>)[]): Promise<boolean> {
    const attaching = Promise.resolve(this.attaching ?? true).then(async (fine) => {
      const problems: string[] = [];
      for (const source of sources) {
        try {
          this.add(await source());
        } catch (error) {
          problems.push(errorMessage(error));
        }
      }
      if (fine || problems.length > 0) this.timeline.patch({ draftProblem: problems[0] ?? null });
      if (this.attaching === attaching) this.attaching = undefined;
      return fine && problems.length === 0;
    });
    this.attaching = attaching;
    return attaching;
  }

  /** An attachment goes with its mention. */
  write(draft: string): void {
    const { attachments } = this.timeline.status;
    const kept = attachments.filter(({ mention }) => mention === undefined || draft.includes(mention));
    this.timeline.patch(kept.length < attachments.length ? { draft, attachments: kept } : { draft });
  }

  assertTakesImages(): void {
    if (this.timeline.status.acceptsImages === false) throw new Error(noImages());
  }

  detach(id: string): void {
    const attachments = this.timeline.status.attachments.filter((attachment) => attachment.id !== id);
    this.timeline.patch({ attachments, draftProblem: null });
  }

  /** Empties the draft into a prompt for `send`, unless it cannot be sent as it is. */
  submit(text: string, implied: Attachment[], send: (prompt: Prompt) => void): void {
    const finish = (attached: boolean): void => {
      const { attachments, acceptsImages } = this.timeline.status;
      const refused = acceptsImages === false && attachments.some(({ kind }) => kind === 'image');
      if (refused) this.timeline.patch({ draftProblem: noImages() });
      if (refused || !attached) {
        this.takeBack({ text, attachments: [] });
      } else if (text.trim() || attachments.length > 0) {
        this.timeline.patch({ attachments: [], draftProblem: null });
        send({ id: randomUUID(), text, attachments: joined(attachments, implied) });
      }
    };
    if (!this.attaching) {
      this.timeline.patch({ draft: '' });
      finish(true);
      return;
    }
    // Until then the text stays in the stored draft, where a reload or a new chat cannot lose it.
    void this.attaching.then((attached) => {
      if (this.timeline.status.draft === text) this.timeline.patch({ draft: '' });
      finish(attached);
    });
  }

  /** Puts a message into the composer, before what is there. */
  takeBack({ text, attachments }: Pick<Prompt, 'text' | 'attachments'>): void {
    const { status } = this.timeline;
    const draft = [text, status.draft].filter(Boolean).join('\n\n');
    this.timeline.patch({ draft, attachments: joined(attachments, status.attachments) });
  }

  private add(attachment: Attachment): void {
    const others = this.timeline.status.attachments.filter((other) => !isSame(other, attachment));
    if (others.length >= MAX_ATTACHMENTS) {
      throw new Error(t('A message takes at most {0} attachments. Attach their folder instead.', MAX_ATTACHMENTS));
    }
    if (attachment.kind === 'text' && attachment.text.length > MAX_ATTACHED_CHARACTERS) {
      const limit = MAX_ATTACHED_CHARACTERS.toLocaleString();
      throw new Error(t('{0} is longer than {1} characters. Attach a part, or the file.', attachment.label, limit));
    }
    this.timeline.patch({ attachments: [...others, attachment] });
  }
}

function noImages(): string {
  return t('This agent does not accept images.');
}

function joined(first: Attachment[], second: Attachment[]): Attachment[] {
  return second.reduce((all, next) => (all.some((other) => isSame(other, next)) ? all : [...all, next]), first);
}

function isSame(a: Attachment, b: Attachment): boolean {
  if (a.kind === 'text' && b.kind === 'text' && a.text !== b.text) return false;
  return a.kind === b.kind && a.path === b.path && (a.kind !== 'text' || a.label === b.label);
}
