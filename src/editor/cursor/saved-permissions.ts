import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { CursorSetup, RulesFile, SavedRule, SavedRules } from '../../api/cursor/setup';
import { existsSync } from '../../base/fs';
import { revealHidden } from '../../base/text';
import { BrokenConfig } from '../../files/config-file';
import { ruleRows } from '../requests/rule-rows';
import { openFile } from '../ui/links';
import { plain } from '../ui/plain';
import { heading, row, type Row } from '../ui/rows';
import { brokenRow } from './broken-row';

/** Lists a chat's rules and Cursor's allow and deny rules, and revokes them. */
export async function showSavedPermissions(chats: Conversations, cursor: CursorSetup, chat: Chat): Promise<void> {
  const { global, project, verdict } = await cursor.savedRulesFor(chat);
  const rows = [
    ...ruleRows(await chats.approvalsOf(chat)),
    heading(t("Cursor's, for every project")),
    ...rowsOf(global),
  ];
  if (project.length > 0) {
    const projectRows = project.flatMap((file) => rowsOf(file, verdict?.accepted === false));
    rows.push(heading(t("Cursor's, from this project")), ...projectRows, ...(verdict ? [verdictRow(verdict)] : []));
  }
  const options = {
    title: t('Saved Permissions'),
    placeHolder: t('Choose a rule to revoke it'),
    matchOnDescription: true,
  };
  const chosen = await vscode.window.showQuickPick(rows, options);
  if ((await chosen?.run?.()) === 'again') await showSavedPermissions(chats, cursor, chat);
}

function rowsOf({ path, rules }: RulesFile, isDeclined = false): Row[] {
  if (rules instanceof BrokenConfig) return [brokenRow(rules)];
  const rows = rules.map((rule) => {
    const [icon, description] = rule.kind === 'allow' ? ['check', t('Allowed')] : ['circle-slash', t('Denied')];
    return row(isDeclined ? 'dash' : icon, plain(rule.text), {
      description: isDeclined ? t('{0}, but not in use', description) : description,
      run: () => revoke(path, rule),
    });
  });
  if (rows.length === 0) rows.push(row('info', t('No rules'), { description: plain(path) }));
  if (existsSync(path))
    rows.push(row('go-to-file', t('Open File'), { description: plain(path), run: () => openFile(null, [{ path }]) }));
  return rows;
}

function verdictRow(verdict: NonNullable<SavedRules['verdict']>): Row {
  const description = verdict.accepted ? t('You accepted these rules') : t('You chose to run without these rules');
  const run = async (): Promise<void> => {
    await verdict.forget();
    vscode.window.setStatusBarMessage(t('You will be asked with the next message.'), 5000);
  };
  return row('shield', t('Ask Me Again'), { description, run });
}

async function revoke(path: string, rule: SavedRule): Promise<'again'> {
  const question =
    rule.kind === 'allow'
      ? t('Revoke this rule? Cursor will ask again.')
      : t('Revoke this rule? Cursor will no longer block it.');
  const detail = `${revealHidden(rule.text)}\n\n${path}`;
  if ((await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Revoke'))) && (await rule.revoke()))
    void vscode.window.showInformationMessage(t('A chat that is working keeps the rule until its turn ends.'));
  return 'again';
}
