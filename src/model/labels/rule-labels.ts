import { t } from '@vscode/l10n';
import { commandLine } from '../../base/text';
import type { Allowance, Kind, Level, Risk, Rule, Scope } from '../status/rules';

export function ruleLabel(rule: Rule): string {
  switch (rule.kind) {
    case 'program':
      return commandLine(rule.words);
    case 'reading':
      return t('{0} by default', levelLabel('read'));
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
  const notes: Partial<Record<Rule['kind'], string>> = {
    program: t(
      'Also covers other arguments, unless they add risk. The agent can edit the scripts that a command runs.',
    ),
    exact: t('Covers only this exact command. The agent can edit the scripts that it runs.'),
    mcp: t('Covers any arguments.'),
    host: t('Covers any address there. An address can carry data out.'),
    edits: t('Never covers deleting, .git, or files that configure agents, hooks or tasks.'),
  };
  return (rule && notes[rule.kind]) ?? '';
}

export function allowLabel(scope: Scope): string {
  return scope === 'chat' ? t('Allow for this chat') : t('Allow for this project');
}

export function allowedByLabel({ scope, text }: Allowance): string {
  if (scope === 'level') return t('Allowed by the level {0}', levelLabel(text === 'work' ? text : 'read'));
  if (scope === 'editor') return t("Allowed as one of the editor's read-only tools");
  return scope === 'chat'
    ? t("Allowed by this chat's rule: {0}", text)
    : t("Allowed by this project's rule: {0}", text);
}

export function levelLabel(level: Level): string {
  return { ask: t('Ask Every Time'), read: t('Allow Reading'), work: t('Allow Project Work') }[level];
}

/** Why a command is asked for. */
export function whyLabel(why: Kind | Risk): string {
  return {
    reads: t('It only reads the project. Allow Reading would cover it.'),
    works: t('It works in the project. Allow Project Work would cover it.'),
    other: t('It does more than read or work on files, as a commit does, and no rule covers it.'),
    unknown: t('It runs a program that Cursor ACP does not know.'),
    unreadable: t('The command does not show what it will do.'),
    tree: t('It deletes a folder and everything in it.'),
    discards: t('It can discard work.'),
    history: t("It rewrites git's history."),
    publishes: t('It pushes or publishes.'),
    network: t('It uses the network.'),
    system: t('It acts on the machine, beyond the folder.'),
    farReaching: t('Its name suggests that it deploys, publishes, installs or deletes.'),
    outside: t('It names a path outside the folder.'),
    guarded: t('It can change .git, or what configures agents and hooks.'),
    astray: t("An earlier command may have left the folder, and the agent's shell has not been seen to return."),
  }[why];
}

export function reasonNote(): string {
  return t('Stops the turn and sends it at once, ahead of the queue.');
}
