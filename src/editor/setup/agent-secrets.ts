import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { AgentSecret } from '../../api/ports';
import { parseJson } from '../../base/json';
import { plain } from '../ui/plain';

const SECRET_NAME = 'cursorAcp.agentSecrets';
const storedSchema = z.array(z.object({ agent: z.string(), variable: z.string(), value: z.string() }));

/** Environment variables in SecretStorage, each for one of the other agents. */
export class AgentSecrets {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async read(): Promise<AgentSecret[]> {
    return parseJson(storedSchema, (await this.secrets.get(SECRET_NAME)) ?? '') ?? [];
  }

  /** Resolves to whether one was stored or removed. */
  async ask(agent: string, usualVariable?: string): Promise<boolean> {
    const known = (await this.read()).flatMap((secret) => (secret.agent === agent ? secret.variable : []));
    const title = t('Secret for {0}', plain(agent, 40));
    const name = await vscode.window.showInputBox({
      title,
      value: usualVariable,
      prompt:
        known.length > 0
          ? t('The name of an environment variable. Stored: {0}', known.join(', '))
          : t('The name of the environment variable, such as OPENAI_API_KEY.'),
      ignoreFocusOut: true,
      validateInput: (text) =>
        /^[a-z_]\w*$/i.test(text.trim()) ? undefined : t('Use letters, digits and underscores.'),
    });
    const variable = name?.trim();
    if (!variable) return false;
    const prompt = t('The value of {0}, which only this agent is given. Leave it empty to remove it.', variable);
    const value = (await vscode.window.showInputBox({ title, prompt, password: true, ignoreFocusOut: true }))?.trim();
    if (value === undefined) return false;
    const others = (await this.read()).filter((other) => other.agent !== agent || other.variable !== variable);
    await this.secrets.store(SECRET_NAME, JSON.stringify(value ? [...others, { agent, variable, value }] : others));
    return true;
  }

  async clear(): Promise<void> {
    await this.secrets.delete(SECRET_NAME);
  }
}
