import { t } from '@vscode/l10n';
import { commandLine } from '../base/text';
import type { Rule, Scope } from './rules';

export function ruleLabel(rule: Rule): string {
  switch (rule.kind) {
    case 'program':
      return commandLine(rule.words);
    case 'exact':
      return rule.folder ? t('exactly {0}, in {1}', rule.line, rule.folder) : t('exactly {0}', rule.line);
    case 'mcp':
      return rule.tool === undefined
        ? t('all MCP tools of {0}', rule.server)
        : t('MCP tool {0}', `${rule.server}: ${rule.tool}`);
    case 'host':
      return rule.subdomains ? t('fetching from {0} and its subdomains', rule.host) : t('fetching from {0}', rule.host);
    case 'edits':
      return rule.path ? t('edits in {0}', rule.path) : t('edits inside the folder');
  }
}

export function grantLabel(rules: readonly Rule[]): string {
  return rules.map(ruleLabel).join(', ');
}

/** What the user should know before making these rules. */
export function grantNote([rule]: readonly Rule[]): string {
  const notes: Record<Rule['kind'], string> = {
    program: t('Any arguments. Scripts run what project files say; the agent can edit them.'),
    exact: t('Only this line. Scripts run what project files say; the agent can edit them.'),
    mcp: t('Covers any arguments.'),
    host: t('Covers any address there. An address can carry data out.'),
    edits: t('Never covers deleting, .git, or files that configure agents, hooks or tasks.'),
  };
  return rule ? notes[rule.kind] : '';
}

export function allowLabel(scope: Scope): string {
  return scope === 'chat' ? t('Allow for this chat') : t('Allow for this project');
}

export function allowedByLabel({ scope, text }: { scope: Scope | 'editor'; text: string }): string {
  if (scope === 'editor') return t("Allowed as one of the editor's read-only tools");
  return scope === 'chat'
    ? t("Allowed by this chat's rule: {0}", text)
    : t("Allowed by this project's rule: {0}", text);
}

export function reasonNote(): string {
  return t('Stops the turn and sends it at once, ahead of the queue.');
}
