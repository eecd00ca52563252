import { join } from 'node:path';
import { t } from '@vscode/l10n';
import type { ReviewResult } from '../../api/in-editor';
import { hashOfText } from '../../files/hashes';
import { isInside, nameIn, resolvePath } from '../../files/paths';
import type { TextFiles } from '../../files/text-files';
import { severityLabel } from '../../model/labels/labels';
import { findingsIn, lineOf, type Finding } from '../../model/text/findings';
import type { Chat } from '../chat';

const MAX_THREADS = 50;

/** Makes threads of the findings in a reviewer's answer, and tells the chat of all that cannot become one. */
export async function takeFindings(
  { timeline, comments, status }: Chat,
  answer: string,
  by: string,
  files: TextFiles,
): Promise<Pick<ReviewResult, 'summary' | 'isRead' | 'worst'>> {
  const findings = findingsIn(answer);
  if (!findings) {
    const summary = t('The answer of {0} could not be read as a review, so it is no pass.', by);
    timeline.notice({ level: 'warning', text: summary, detail: answer });
    return { summary, isRead: false };
  }
  const folder = status.identity.folder ?? '';
  const [placed, unplaced, dismissed]: [string[], string[], string[]] = [[], [], []];
  let worst: ReviewResult['worst'];
  for (const finding of findings) {
    const { severity, title, body } = finding;
    const text = [title, body].filter(Boolean).join('\n\n');
    const place = placed.length < MAX_THREADS ? await placeOf(finding, folder, files) : undefined;
    const heading = `${severityLabel(severity)} · ${place?.name ?? finding.path}:${place?.line ?? finding.line}`;
    if (!place) {
      unplaced.push([heading, finding.quote, text].filter(Boolean).join('\n'));
      continue;
    }
    const { path, line, whole, key } = place;
    const isDismissed = status.comments.dismissed.some((one) => one.key === key);
    (isDismissed ? dismissed : placed).push(`${heading} ${title || body}`);
    if (isDismissed) continue;
    comments.add({ path, line, last: line, text, finding: { by, severity, key }, state: 'undecided' }, whole);
    worst ??= { path, line };
  }

  const count = placed.length + unplaced.length;
  const summary =
    count > 1
      ? t('{0} found {1} problems.', by, count)
      : count === 1
        ? t('{0} found 1 problem.', by)
        : dismissed.length > 0
          ? t('{0} found nothing new.', by)
          : t('{0} found no problems.', by);
  const next = placed.length > 0 ? ` ${t('Choose Fix or Dismiss at the lines, then Send Comments.')}` : '';
  // The words beside an empty list can say that nothing was looked at.
  const detail = findings.length === 0 ? answer : placed.join('\n') || undefined;
  timeline.notice({ level: 'info', text: summary + next, detail });
  if (unplaced.length > 0)
    timeline.notice({
      level: 'warning',
      text: t('Found, but not placed at a line:'),
      detail: unplaced.join('\n\n'),
    });
  if (dismissed.length > 0)
    timeline.notice({
      level: 'info',
      text: t('Left out, since you have dismissed a finding at the same line:'),
      detail: dismissed.join('\n'),
    });
  return { summary, isRead: true, worst };
}

async function placeOf(
  finding: Finding,
  folder: string,
  files: TextFiles,
): Promise<{ path: string; name: string; line: number; whole: string; key: string } | undefined> {
  // A reviewer can copy the path from the head of a diff.
  for (const written of [finding.path, finding.path.replace(/^[ab]\//, '')]) {
    const path = resolvePath(folder, written);
    const file = isInside(folder, path) ? await files.read(path).catch(() => undefined) : undefined;
    const whole = file?.unsaved ?? file?.saved ?? '';
    const lines = whole.split(/\r\n?|\n/);
    const line = lineOf(finding, lines);
    if (line === undefined) continue;
    const [name, code] = [nameIn(folder, path), lines[line - 1]?.trim()];
    const nth = lines.slice(0, line).filter((one) => one.trim() === code).length;
    return { path, name, line, whole, key: join(folder, name, hashOfText(JSON.stringify([code, nth]))) };
  }
  return undefined;
}
