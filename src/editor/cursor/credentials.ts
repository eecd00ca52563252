import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { CredentialKind } from '../setup/built-in-setup';

const SECRET_NAMES = { apiKey: 'cursorAcp.apiKey', authToken: 'cursorAcp.authToken' };
const APPROVED_ENDPOINTS = 'cursorAcp.approvedEndpoints';

/** Cursor's key and token in SecretStorage, and the endpoints that the user lets them go to. */
export class Credentials {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly memento: vscode.Memento,
  ) {}

  async read(): Promise<{ apiKey?: string; authToken?: string }> {
    const [apiKey, authToken] = await Promise.all([
      this.secrets.get(SECRET_NAMES.apiKey),
      this.secrets.get(SECRET_NAMES.authToken),
    ]);
    return { apiKey, authToken };
  }

  /** Resolves to whether a value was stored. */
  async ask(kind: CredentialKind): Promise<boolean> {
    const entered = await vscode.window.showInputBox({
      title: kind === 'apiKey' ? t('Cursor API Key') : t('Cursor Auth Token'),
      prompt: t("It is kept in VS Code's secret storage and given only to Cursor's CLI."),
      password: true,
      ignoreFocusOut: true,
      validateInput: (value) =>
        /^[!-~]*$/.test(value.trim()) ? undefined : t('Paste the value alone. It has no spaces or special characters.'),
    });
    const value = entered?.trim();
    if (!value) return false;
    await this.secrets.store(SECRET_NAMES[kind], value);
    return true;
  }

  async remove(kind: CredentialKind): Promise<void> {
    await this.secrets.delete(SECRET_NAMES[kind]);
  }

  async clear(): Promise<void> {
    await Promise.all(Object.values(SECRET_NAMES).map(async (name) => this.secrets.delete(name)));
    await this.memento.update(APPROVED_ENDPOINTS, undefined);
  }

  isApproved(endpoint: string): boolean {
    return this.approved.includes(endpoint);
  }

  async approve(endpoint: string): Promise<void> {
    await this.memento.update(APPROVED_ENDPOINTS, [...this.approved, endpoint]);
  }

  private get approved(): string[] {
    return this.memento.get(APPROVED_ENDPOINTS, []);
  }
}
