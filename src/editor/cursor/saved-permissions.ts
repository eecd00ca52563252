import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { existsSync } from '../../base/fs';
import { BrokenConfig } from '../../files/config-file';
import type { Verdicts } from '../../agent/cursor/config/project-rules';
import { globalRulesPath, projectRulesPaths, readRules, revokeRule, type Rules } from '../../agent/cursor/config/rules';
import type { CursorProvider } from '../../agent/cursor/provider';
import { revealHidden } from '../../base/text';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { isBusy } from '../../model/status';
import { ruleRows } from '../requests/rule-rows';
import { textFiles } from '../text-files';
import { openFile } from '../ui/links';
import { plain } from '../ui/plain';
import { heading, row, type Row } from '../ui/rows';
import { trustedFolderOf } from '../workspace';
import { brokenRow } from './broken-row';

/** Lists a chat's rules and Cursor's allow and deny rules, and revokes them. */
export class SavedPermissions {
  constructor(
    private readonly chats: Chats,
    private readonly cursor: CursorProvider,
    private readonly verdicts: Verdicts,
  ) {}

  async show(chat: Chat): Promise<void> {
    const folder = trustedFolderOf(chat);
    const globalRows = await this.rowsOf(globalRulesPath(this.cursor.machine));
    const projectRows = await Promise.all(
      folder === null
        ? []
        : projectRulesPaths(folder)
            .filter(existsSync)
            .map((path) => this.rowsOf(path, this.verdicts.get(folder)?.accepted === false)),
    );
    const rows = [...(await ruleRows(chat)), heading(t("Cursor's, for every project")), ...globalRows];
    if (folder !== null && projectRows.length > 0)
      rows.push(heading(t("Cursor's, from this project")), ...projectRows.flat(), ...this.verdictRows(folder));
    const options = {
      title: t('Saved Permissions'),
      placeHolder: t('Choose a rule to revoke it'),
      matchOnDescription: true,
    };
    const chosen = await vscode.window.showQuickPick(rows, options);
    if ((await chosen?.run?.()) === 'again') await this.show(chat);
  }

  private async rowsOf(path: string, isDeclined = false): Promise<Row[]> {
    const rules = await readRules(textFiles, path);
    if (rules instanceof BrokenConfig) return [brokenRow(rules)];
    const rowsFor = (kind: keyof Rules, icon: string, description: string): Row[] =>
      [...new Set(rules[kind])].map((rule) =>
        row(isDeclined ? 'dash' : icon, plain(rule), {
          description: isDeclined ? t('{0}, but not in use', description) : description,
          run: () => this.revoke(path, kind, rule),
        }),
      );
    const rows = [...rowsFor('allow', 'check', t('Allowed')), ...rowsFor('deny', 'circle-slash', t('Denied'))];
    if (rows.length === 0) rows.push(row('info', t('No rules'), { description: plain(path) }));
    if (existsSync(path))
      rows.push(row('go-to-file', t('Open File'), { description: plain(path), run: () => openFile(null, [{ path }]) }));
    return rows;
  }

  private verdictRows(folder: string): Row[] {
    const verdict = this.verdicts.get(folder);
    if (!verdict) return [];
    const description = verdict.accepted ? t('You accepted these rules') : t('You chose to run without these rules');
    const run = async (): Promise<void> => {
      await this.verdicts.set(folder, undefined);
      vscode.window.setStatusBarMessage(t('You will be asked with the next message.'), 5000);
    };
    return [row('shield', t('Ask Me Again'), { description, run })];
  }

  private async revoke(path: string, kind: keyof Rules, rule: string): Promise<'again'> {
    const question =
      kind === 'allow'
        ? t('Revoke this rule? Cursor will ask again.')
        : t('Revoke this rule? Cursor will no longer block it.');
    const detail = `${revealHidden(rule)}\n\n${path}`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Revoke')))) return 'again';
    // Also beforehand, since a running Cursor may write its copy of the rules back.
    await this.chats.renewAgents(this.cursor.name);
    await revokeRule(textFiles, path, kind, rule);
    await this.chats.renewAgents(this.cursor.name);
    if (this.chats.withAgent(this.cursor.name).some(({ status }) => isBusy(status.conversation))) {
      void vscode.window.showInformationMessage(t('A chat that is working keeps the rule until its turn ends.'));
    }
    return 'again';
  }
}
