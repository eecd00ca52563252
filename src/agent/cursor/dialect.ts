import { t } from '@vscode/l10n';
import type { Dialect } from '../dialect';
import { failureIn } from './failures';
import { handlerFor } from './methods';
import { onSubagentUpdate } from './subagents';
import { mcpCallIn, needsResult, refineTool, repairDiff } from './tools';

export const cursorDialect: Dialect = {
  capabilities: { subagents: true, parameterizedModelPicker: true },
  modelNote: () => t('Cursor saves a choice of model as its default everywhere on this machine.'),
  allowAlwaysNote: () => t('Cursor keeps this rule for every project.'),
  routineReason: /^(Not in allowlist: .*|Shell allowlist is empty)$/,
  buildMode: 'agent',
  permissionIdsDiffer: true,
  handlerFor,
  onUnknownUpdate: onSubagentUpdate,
  mcpCallIn,
  repairDiff,
  refineTool,
  needsResult,
  proposesPlan: ({ title }) => /^Create Plan(:|$)/.test(title),
  failureIn,
  mayBeBadCredential: (reason) => reason.includes('Failed to initialize session services'),
};
