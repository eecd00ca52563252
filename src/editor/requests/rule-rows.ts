import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { revealHidden } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { ruleLabel } from '../../model/rule-labels';
import type { Rule, Scope } from '../../model/rules';
import { plain } from '../ui/plain';
import { heading, row, type Row } from '../ui/rows';

/** The rules that apply in a chat, for the permissions manager. Choosing one revokes it. */
export async function ruleRows(chat: Chat): Promise<Row[]> {
  const section = async (scope: Scope, title: string): Promise<Row[]> => {
    const rows = (await chat.rules.of(scope)).map((rule) => {
      const label = chat.timeline.mask.text(ruleLabel(rule));
      return row('check', plain(label), { description: title, run: () => revoke(chat, scope, rule, label) });
    });
    return rows.length > 0 ? [heading(''), ...rows.sort((a, b) => a.label.localeCompare(b.label))] : [];
  };
  return [
    ...(chat.status.storage.elsewhere ? [] : await section('chat', t('Allowed for this chat'))),
    ...(await section('project', t('Allowed for this project'))),
  ];
}

async function revoke(chat: Chat, scope: Scope, rule: Rule, label: string): Promise<'again'> {
  const question = t('Revoke this rule? You will be asked again.');
  if (await vscode.window.showWarningMessage(question, { modal: true, detail: revealHidden(label) }, t('Revoke')))
    await chat.rules.revoke(scope, rule);
  return 'again';
}
