// What a tool call says about the files that it changes.
import { basename, dirname, join, resolve } from 'node:path';
import { lstatOrUndefined, nameIn, resolveLinks } from '../../files/paths';
import type { FileDiff, ToolEntry } from '../../model/transcript/entries';

const READ_ONLY_TOOLS = ['read', 'search', 'think', 'fetch', 'switch_mode'];
const EDITING_TOOLS = ['edit', 'delete', 'move'];

export function isEditing({ toolKind }: ToolEntry): boolean {
  return EDITING_TOOLS.includes(toolKind);
}

/** A command that fails may still have changed files, but an edit that fails has not. */
export function mayHaveActed(call: ToolEntry): boolean {
  const { status, toolKind, subagent } = call;
  // Or all that the user saves, for as long as a subagent may be running, would count as its work.
  if (READ_ONLY_TOOLS.includes(toolKind) || subagent?.background) return false;
  return status !== 'rejected' && !(status === 'failed' && isEditing(call));
}

export function reportedBy(call: ToolEntry): string[] {
  const namesOnly = isEditing(call) && call.diffs.length === 0;
  return [...new Set((namesOnly ? call.locations : call.diffs).map(({ path }) => path))];
}

/** By name, what a call says it did to each file. `names` remembers them from one report of the call to the next. */
export function filesOf(
  call: ToolEntry,
  realFolder: string,
  names = new Map<string, string>(),
): Map<string, FileDiff[]> {
  const files = new Map<string, FileDiff[]>();
  for (const path of reportedBy(call)) {
    const key = `${call.toolKind} ${path}`;
    const name = names.get(key) ?? nameIn(realFolder, targetOf(call, resolve(realFolder, path)));
    names.set(key, name);
    files.set(
      name,
      call.diffs.filter((diff) => diff.path === path),
    );
  }
  return files;
}

/** An edit goes through a symbolic link; a deletion takes the link itself. */
function targetOf({ toolKind }: ToolEntry, path: string): string {
  const isLink = toolKind === 'delete' && lstatOrUndefined(path)?.isSymbolicLink();
  return isLink ? join(resolveLinks(dirname(path)), basename(path)) : resolveLinks(path);
}
