import type * as vscode from 'vscode';
import type { Verdicts } from '../../agent/cursor/config/project-rules';

export function projectVerdicts(memento: vscode.Memento): Verdicts {
  const keyOf = (folder: string): string => `cursorAcp.projectRules:${folder}`;
  return {
    get: (folder) => memento.get(keyOf(folder)),
    set: async (folder, verdict) => memento.update(keyOf(folder), verdict),
  };
}
