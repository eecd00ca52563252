import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Features } from '../../api/features';
import { ComparePanel, type ChosenAction } from './compare-panel';

const TAB_TYPE = 'cursorAcp.compare';
const tabStateSchema = z.object({ group: z.string() });

/** One Compare Attempts tab for each group, which comes back after a reload. */
export class ComparePanels {
  private readonly open = new Map<string, vscode.WebviewPanel>();

  constructor(
    private readonly features: Features,
    private readonly extensionUri: vscode.Uri,
    private readonly act: (group: string, action: ChosenAction) => Promise<unknown>,
  ) {}

  register(): vscode.Disposable {
    return vscode.window.registerWebviewPanelSerializer(TAB_TYPE, {
      deserializeWebviewPanel: (tab, state) => {
        const group = tabStateSchema.safeParse(state).data?.group;
        if (group !== undefined && !this.open.has(group)) this.fill(tab, group);
        else tab.dispose();
        return Promise.resolve();
      },
    });
  }

  show(group: string): void {
    const tab = this.open.get(group);
    if (tab) tab.reveal();
    else this.fill(vscode.window.createWebviewPanel(TAB_TYPE, t('Compare Attempts'), vscode.ViewColumn.Active), group);
  }

  private fill(tab: vscode.WebviewPanel, group: string): void {
    this.open.set(group, tab);
    tab.onDidDispose(() => this.open.delete(group));
    new ComparePanel(tab, this.features, group, (action) => this.act(group, action)).load(this.extensionUri);
  }
}
