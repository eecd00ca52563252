import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import { fenced } from '../../base/text';
import { isInside, nameIn, unlessMissing } from '../../files/paths';
import type { TextFiles } from '../../files/text-files';
import type { ReviewComment } from '../../model/status/status';
import { findAgain } from '../../model/text/excerpts';
import { LineMap } from '../../review/line-map';
import type { Slice } from '../status-board';

const MAX_CODE_CHARACTERS = 10_000;

const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** The remarks on code that wait to be sent. They follow their lines. */
export class Comments {
  /** By path, the text that the comments' lines refer to. After a reload, they are found by their code. */
  private readonly seen = new Map<string, string[]>();

  constructor(
    private readonly slice: Slice<'comments'>,
    private readonly files: TextFiles,
  ) {}

  /** `whole` is the text of the document that it was made in. */
  add(comment: Pick<ReviewComment, 'path' | 'oldSide' | 'line' | 'last' | 'text'>, whole: string): void {
    if (comment.oldSide === undefined) {
      this.follow(comment.path, whole);
      this.seen.set(comment.path, linesOf(whole));
    }
    const code = linesOf(whole)
      .slice(comment.line - 1, comment.last)
      .join('\n');
    this.slice.set({ waiting: [...this.slice.value.waiting, { ...comment, id: randomUUID(), code }] });
  }

  edit(id: string, text: string): void {
    this.change((comment) => (comment.id === id ? { ...comment, text } : comment));
  }

  remove(id: string): void {
    this.slice.set({ waiting: this.slice.value.waiting.filter((comment) => comment.id !== id) });
  }

  /** Of a file or a folder. */
  followMove(from: string, to: string): void {
    const newPathOf = (path: string): string => (isInside(from, path) ? to + path.slice(from.length) : path);
    for (const [path, lines] of [...this.seen]) this.seen.set(newPathOf(path), lines);
    this.change((comment) => ({ ...comment, path: newPathOf(comment.path) }));
  }

  /** The file now reads so. */
  follow(path: string, whole: string): void {
    const isHere = (comment: ReviewComment): boolean => comment.path === path && comment.oldSide === undefined;
    if (!this.slice.value.waiting.some(isHere)) return;
    const [before, lines] = [this.seen.get(path), linesOf(whole)];
    const map = before && new LineMap(before, lines);
    this.seen.set(path, lines);
    this.change((comment) => {
      if (!isHere(comment)) return comment;
      const span = comment.isOrphan ? undefined : map?.span(comment.line - 1, comment.last - 1);
      // Lines that were cut can have been pasted elsewhere.
      const { line, last } = span
        ? { line: span[0] + 1, last: span[1] + 1 }
        : (findAgain(whole, comment.code, comment.line) ?? {});
      if (line !== undefined && last !== undefined)
        return { ...comment, line, last, code: lines.slice(line - 1, last).join('\n'), isOrphan: undefined };
      const place = Math.min((map?.after(comment.line - 1) ?? comment.line - 1) + 1, lines.length);
      return { ...comment, line: place, last: place, isOrphan: true };
    });
  }

  /** Empties the list into the text of a message. */
  async take(folder: string): Promise<string> {
    for (const path of new Set(this.slice.value.waiting.map((comment) => comment.path))) {
      const file = await this.files
        .read(path)
        .catch(unlessMissing)
        .catch(() => null);
      if (file !== null) this.follow(path, file?.unsaved ?? file?.saved ?? '');
    }
    const comments = this.slice.value.waiting.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
    if (comments.length === 0) throw new Error(t('No comments are waiting. Add one with Comment for Agent.'));
    this.slice.set({ waiting: [] });
    this.seen.clear();
    return [
      t('Please address these comments on the code.'),
      ...comments.map((comment, nth) => `${nth + 1}. ${asText(comment, folder)}`),
    ].join('\n\n');
  }

  private change(change: (comment: ReviewComment) => ReviewComment): void {
    const waiting = this.slice.value.waiting.map(change);
    if (!isDeepStrictEqual(waiting, this.slice.value.waiting)) this.slice.set({ waiting });
  }
}

function asText({ path, oldSide, line, last, code, isOrphan, text }: ReviewComment, folder: string): string {
  const place = `${nameIn(folder, path)}:${line === last ? line : `${line}-${last}`}`;
  const heading =
    oldSide !== undefined
      ? t('{0}, before the change', place)
      : isOrphan
        ? t('{0}, changed or removed since', place)
        : place;
  return [
    heading,
    fenced(code.length > MAX_CODE_CHARACTERS ? `${code.slice(0, MAX_CODE_CHARACTERS)}\n…` : code),
    text,
  ].join('\n');
}
