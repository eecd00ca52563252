// A message can wait in the draft or the queue for long. What it names is taken as it is when it leaves.
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { Language } from '../../api/language';
import { existsSync } from '../../base/fs';
import { errorMessage } from '../../base/text';
import type { Git } from '../../files/git';
import { branchChanges, uncommittedChanges } from '../../files/git-diffs';
import { isInside, isWithin, nameIn, nameOnDisk } from '../../files/paths';
import type { TextFiles } from '../../files/text-files';
import { MAX_ATTACHED_CHARACTERS, tooLongToAttach } from '../../model/message/limits';
import type { ChatStatus } from '../../model/status/status';
import { findAgain } from '../../model/text/excerpts';
import type { Attachment } from '../../model/transcript/entries';
import { problemsText, type Problem } from '../../model/transcript/problems';

export interface ContextHost {
  git: Git;
  files: TextFiles;
  language: Language;
}

type Text = Attachment & { kind: 'text' };

interface Fresh {
  attachment: Attachment;
  /** What the user would not expect of it. */
  remark?: string;
}

interface Taken {
  text: string;
  ifEmpty: string;
  label?: string;
}

/** The message cannot go as it is, and the user has to change it. */
export class Unsendable extends Error {}

/** Fails with Unsendable, which names the attachment. */
export async function refreshAttachment(
  given: Attachment,
  identity: ChatStatus['identity'],
  host: ContextHost,
): Promise<Fresh> {
  const attachment = inWorktree(given, identity);
  const { label, path } = attachment;
  const needsFile = attachment.kind !== 'text' || attachment.line !== undefined;
  if (path && needsFile && !existsSync(path)) throw new Unsendable(t('{0} no longer exists.', label));
  if (attachment.kind !== 'text') return { attachment };
  try {
    if (attachment.source) return await resolved(attachment, attachment.source, identity.folder ?? '', host);
    return path && needsFile ? await cutAgain(attachment, path, host.files) : { attachment };
  } catch (error) {
    throw error instanceof Unsendable ? error : new Unsendable(t('{0}: {1}', label, errorMessage(error)));
  }
}

/** The path of the project's own file would lead the agent out of its worktree. */
function inWorktree(attachment: Attachment, { folder, projectRoot }: ChatStatus['identity']): Attachment {
  const moved = movedTo(attachment, projectRoot, folder);
  if (!moved) throw new Unsendable(t("{0} is not in this chat's worktree.", attachment.label));
  return moved;
}

/** For a message that leaves a worktree's chat for others, which start from the project. */
export function asOfProject(attachment: Attachment, { folder, projectRoot }: ChatStatus['identity']): Attachment {
  const moved = movedTo(attachment, folder, projectRoot);
  if (!moved)
    throw new Unsendable(
      t(
        "{0} is only in this chat's worktree, and attempts start from the project. Apply the worktree first.",
        attachment.label,
      ),
    );
  return moved;
}

/** The same file in another copy of a folder. Undefined if it is needed, and that copy lacks it. */
function movedTo(attachment: Attachment, from: string | null, to: string | null): Attachment | undefined {
  const { kind, path: given } = attachment;
  if (kind === 'image' || !given || from === null || to === null || !isWithin(from, given)) return attachment;
  const path = resolve(to, isInside(from, given) ? nameIn(from, given) : nameOnDisk(from, given));
  if (existsSync(path)) return { ...attachment, path };
  return attachment.kind === 'text' ? { ...attachment, path: undefined, line: undefined } : undefined;
}

async function resolved(
  attachment: Text,
  source: NonNullable<Text['source']>,
  folder: string,
  host: ContextHost,
): Promise<Fresh> {
  const inFolder = (): Problem[] => host.language.problems().filter(({ path }) => isWithin(folder, path));
  const {
    text,
    ifEmpty,
    label = attachment.label,
  } = await {
    problems: (): Taken => ({
      text: problemsText(inFolder(), (path) => nameIn(folder, path)),
      ifEmpty: t('There are no errors or warnings in this folder.'),
    }),
    changes: async (): Promise<Taken> => ({
      text: await uncommittedChanges(host.git, folder),
      ifEmpty: t('There are no uncommitted changes.'),
    }),
    async branch(): Promise<Taken> {
      const { base, text: diff } = await branchChanges(host.git, folder);
      return {
        text: diff,
        ifEmpty: t('This branch does not differ from {0}.', base),
        label: t('Branch against {0}', base),
      };
    },
  }[source]();
  if (text.length > MAX_ATTACHED_CHARACTERS) throw new Unsendable(tooLongToAttach(attachment.label));
  return { attachment: { ...attachment, label, text: text || ifEmpty }, remark: text ? undefined : ifEmpty };
}

async function cutAgain(attachment: Text, path: string, files: TextFiles): Promise<Fresh> {
  const { saved, unsaved = saved } = await files.read(path);
  const { label } = attachment;
  const found = findAgain(unsaved, attachment.text, attachment.line ?? 1);
  if (!found) throw new Unsendable(t('{0} has changed since it was attached. Attach it again.', label));
  const { text, line, last, isChanged } = found;
  if (!isChanged && line === attachment.line) return { attachment };
  return {
    attachment: {
      ...attachment,
      text,
      line,
      label: label.replace(/:\d+(-\d+)?$/, line === last ? `:${line}` : `:${line}-${last}`),
    },
    remark: isChanged ? t('{0} has changed since it was attached. Its current text is sent.', label) : undefined,
  };
}
