import { t } from '@vscode/l10n';
import type { NoCopyReason } from '../checkout/version';
import { MAX_FILE_BYTES } from '../files/text-files';
import type { Refusal } from '../model/changes';

export function explainNoCopy(gap: NoCopyReason): string {
  return {
    ignored: t('It is ignored by git, so no copy of it was taken.'),
    large: t('It is or was larger than {0} MB, and no copy is taken of such a file.', MAX_FILE_BYTES / 2 ** 20),
    outside: t("It is outside the chat's folder, so no copy of it was taken."),
    moved: t('It was moved here, and undoing that could delete its only copy.'),
    unreadable: t('It could not be read, so no copy of it was taken.'),
    noSnapshot: t('No snapshot was taken before the turn that changed it.'),
  }[gap];
}

export function editedSince(path: string, line?: number): Refusal {
  const reason =
    line === undefined ? t('It has been edited since.') : t('It has been edited since, at line {0}.', line + 1);
  return { path, reason, conflict: { line } };
}

export function unreadableInGit(): string {
  return t(
    'Git cannot read its own copy of it. Check that the filters which it needs, such as Git LFS, are installed.',
  );
}
