import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import { fenced } from '../../base/text';
import { isInside, nameIn, unlessMissing } from '../../files/paths';
import type { TextFiles } from '../../files/text-files';
import { SEVERITIES, waitingAmong, type ReviewComment } from '../../model/status/status';
import { findAgain } from '../../model/text/excerpts';
import { LineMap } from '../../review/line-map';
import type { Slice } from '../status-board';

const MAX_CODE_CHARACTERS = 10_000;
const MAX_DISMISSED = 200;

const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** The user's and reviewers' remarks on code. They follow their lines, and stay until they are resolved. */
export class Comments {
  /** By path, the text that the comments' lines refer to. After a reload, they are found by their code. */
  private readonly seen = new Map<string, string[]>();

  constructor(
    private readonly slice: Slice<'comments'>,
    private readonly files: TextFiles,
  ) {}

  /** `whole` is the text of the document that it was made in. */
  add(comment: Omit<ReviewComment, 'id' | 'code'>, whole: string): void {
    if (comment.oldSide === undefined) {
      this.follow(comment.path, whole);
      this.seen.set(comment.path, linesOf(whole));
    }
    const code = linesOf(whole)
      .slice(comment.line - 1, comment.last)
      .join('\n');
    // A finding that is made again takes the place of the one that nobody has acted on.
    const others = this.slice.value.threads.filter(
      (one) => one.state !== 'undecided' || one.finding?.key !== comment.finding?.key || one.text !== comment.text,
    );
    this.slice.set({ threads: [...others, { ...comment, id: randomUUID(), code }] });
  }

  /** It then waits to be sent, also if it has been before. */
  edit(id: string, text?: string): void {
    this.change((one) => (one.id === id ? { ...one, text: text ?? one.text, state: undefined } : one));
  }

  /** No later review brings it back. */
  dismiss(id: string): void {
    const { threads, dismissed } = this.slice.value;
    const { finding, text = '' } = threads.find((comment) => comment.id === id) ?? {};
    if (finding) this.slice.set({ dismissed: [...dismissed, { key: finding.key, text }].slice(-MAX_DISMISSED) });
    this.remove(id);
  }

  remove(id: string): void {
    this.slice.set({ threads: this.slice.value.threads.filter((comment) => comment.id !== id) });
  }

  /** Of a file or a folder. */
  followMove(from: string, to: string): void {
    const newPathOf = (path: string): string => (isInside(from, path) ? to + path.slice(from.length) : path);
    for (const [path, lines] of [...this.seen]) this.seen.set(newPathOf(path), lines);
    const moved = <T extends { key: string }>(finding: T): T => ({ ...finding, key: newPathOf(finding.key) });
    this.change(({ path, finding, ...rest }) => ({
      ...rest,
      path: newPathOf(path),
      ...(finding && { finding: moved(finding) }),
    }));
    const { dismissed } = this.slice.value;
    if (dismissed.some(({ key }) => isInside(from, key))) this.slice.set({ dismissed: dismissed.map(moved) });
  }

  /** The file now reads so. */
  follow(path: string, whole: string): void {
    const isHere = (comment: ReviewComment): boolean => comment.path === path && comment.oldSide === undefined;
    if (!this.slice.value.threads.some(isHere)) return;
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
      if (line !== undefined && last !== undefined) {
        const [code, former] = [lines.slice(line - 1, last).join('\n'), comment.formerCode ?? comment.code];
        return { ...comment, line, last, code, formerCode: code === former ? undefined : former, isOrphan: undefined };
      }
      const place = Math.min((map?.after(comment.line - 1) ?? comment.line - 1) + 1, lines.length);
      return { ...comment, line: place, last: place, isOrphan: true };
    });
  }

  /** Those that wait, as the text of a message. The worst findings come first. */
  async take(folder: string): Promise<string> {
    for (const path of new Set(this.slice.value.threads.map((comment) => comment.path))) {
      const file = await this.files
        .read(path)
        .catch(unlessMissing)
        .catch(() => null);
      if (file !== null) this.follow(path, file?.unsaved ?? file?.saved ?? '');
    }
    const rank = ({ finding }: ReviewComment): number => (finding ? SEVERITIES.indexOf(finding.severity) : -1);
    const comments = waitingAmong(this.slice.value.threads).sort(
      (a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path) || a.line - b.line,
    );
    if (comments.length === 0) throw new Error(t('No comments are waiting. Add one with Comment for Agent.'));
    this.change((one) => (comments.includes(one) ? { ...one, state: 'sent', formerCode: undefined } : one));
    return [
      t('Please address these comments on the code.'),
      ...comments.map((comment, nth) => `${nth + 1}. ${asText(comment, folder)}`),
    ].join('\n\n');
  }

  private change(change: (comment: ReviewComment) => ReviewComment): void {
    const threads = this.slice.value.threads.map(change);
    if (!isDeepStrictEqual(threads, this.slice.value.threads)) this.slice.set({ threads });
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
