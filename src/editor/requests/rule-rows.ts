import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Approvals } from '../../api/conversation';
import { revealHidden } from '../../base/text';
import type { Scope } from '../../model/status/rules';
import { plain } from '../ui/plain';
import { heading, row, type Row } from '../ui/rows';

/** The rules that apply in a chat, for the permissions manager. Choosing one revokes it. */
export function ruleRows({ rules }: Approvals): Row[] {
  const section = (scope: Scope, description: string): Row[] => {
    const rows = rules.flatMap((rule) =>
      rule.scope === scope ? row('check', plain(rule.label), { description, run: () => revoke(rule) }) : [],
    );
    return rows.length > 0 ? [heading(''), ...rows.sort((a, b) => a.label.localeCompare(b.label))] : [];
  };
  return [...section('chat', t('Allowed for this chat')), ...section('project', t('Allowed for this project'))];
}

async function revoke(rule: Approvals['rules'][number]): Promise<'again'> {
  const question = t('Revoke this rule? You will be asked again.');
  if (await vscode.window.showWarningMessage(question, { modal: true, detail: revealHidden(rule.label) }, t('Revoke')))
    await rule.revoke();
  return 'again';
}
