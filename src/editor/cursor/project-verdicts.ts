import type * as vscode from 'vscode';
import type { CursorPorts } from '../../api/cursor/setup';

export function projectVerdicts(memento: vscode.Memento): CursorPorts['projectVerdicts'] {
  const keyOf = (folder: string): string => `cursorAcp.projectRules:${folder}`;
  return {
    get: (folder) => memento.get(keyOf(folder)),
    set: async (folder, verdict) => memento.update(keyOf(folder), verdict),
  };
}
