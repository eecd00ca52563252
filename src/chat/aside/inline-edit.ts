// An edit that the user asks for in the editor, at the lines that it concerns.
import { t } from '@vscode/l10n';
import type { EditRequest, EditResult } from '../../api/in-editor';
import type { Language } from '../../api/language';
import { nameOnDisk } from '../../files/paths';
import { linkAttachment, textAttachment } from '../../model/message/attached';
import { problemsText } from '../../model/transcript/problems';
import { LineMap } from '../../review/line-map';
import type { Chat } from '../chat';
import { runOneTurn } from './one-turn';

export async function editInline(chat: Chat, request: EditRequest, language: Language): Promise<EditResult> {
  const { text, path, excerpt, first, last } = request;
  const name = nameOnDisk(chat.status.identity.folder ?? '', path);
  const problems = language.problems().filter((one) => one.path === path && first <= one.line && one.line <= last);
  const task =
    `Make this change by editing the attached lines of ${name}. ` +
    'Change nothing else unless the change needs it, and keep your answer to a sentence.';
  const { promptId, outcome, said } = await runOneTurn(chat, text, [
    excerpt,
    linkAttachment('file', path),
    ...(problems.length > 0
      ? [
          textAttachment(
            t('Problems'),
            problemsText(problems, () => name),
          ),
        ]
      : []),
    textAttachment(t('How to edit'), task),
  ]);

  const changed = chat.changes.turns.changedBy(promptId);
  const own = changed.includes(name) ? (await chat.changes.turns.textsOf(promptId)).get(name) : undefined;
  const strays = new LineMap(own?.oldLines ?? [], own?.newLines ?? []).changes.filter(
    ({ from }) => from.start < first - 1 || from.end > last,
  );
  return {
    outcome,
    said,
    hasEdited: changed.length > 0,
    elsewhere: [...strays.map(({ to }) => `${name}:${to.start + 1}`), ...changed.filter((other) => other !== name)],
  };
}
