// The rows that the picks of Cursor's configuration share.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { BrokenConfig } from '../../agent/cursor/config-file';
import { openFile } from '../links';
import { plain } from '../plain';

export type Row = vscode.QuickPickItem & { run?: () => Promise<unknown> };

export function heading(label: string): Row {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

export function row(icon: string, label: string, rest: Partial<Row> = {}): Row {
  return { label, iconPath: new vscode.ThemeIcon(icon), ...rest };
}

export function brokenRow({ path, line, reason }: BrokenConfig): Row {
  return row('error', t('Line {0} cannot be read', line), {
    description: plain(path),
    detail: plain(reason),
    run: () => openFile(null, [{ path, line }]),
  });
}
