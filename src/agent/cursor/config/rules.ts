// Cursor's allow and deny rules, in its global cli-config.json and a project's .cursor/cli.json.
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import { createScanner, findNodeAtLocation, parseTree } from 'jsonc-parser';
import * as z from 'zod';
import { existsSync } from '../../../base/fs';
import { parseConfig, readConfig, readConfigText, type BrokenConfig } from '../../../files/config-file';
import { pathsOf, variable, type Machine } from '../../../files/executables';
import type { TextFiles } from '../../../files/text-files';

const list = z
  .array(z.string())
  .nullish()
  .transform((rules) => rules ?? []);
const rulesSchema = z
  .object({ permissions: z.object({ allow: list, deny: list }).nullish() })
  .transform(({ permissions }) => permissions ?? { allow: [], deny: [] });
export type Rules = z.infer<typeof rulesSchema>;

export function globalRulesPath(machine: Machine): string {
  const paths = pathsOf(machine);
  const xdg = variable(machine, 'XDG_CONFIG_HOME');
  const usual = xdg ? paths.join(xdg, 'cursor') : paths.join(machine.home, '.cursor');
  return paths.join(variable(machine, 'CURSOR_CONFIG_DIR') || usual, 'cli-config.json');
}

/** The folder's own file and, in case Cursor looks there too, those above it in its repository. */
export function projectRulesPaths(folder: string): string[] {
  const fileIn = (place: string): string => join(place, '.cursor', 'cli.json');
  const places = [folder];
  for (let place = folder; !existsSync(join(place, '.git')); place = dirname(place)) {
    if (dirname(place) === place) return [fileIn(folder)];
    places.push(dirname(place));
  }
  return places.map(fileIn);
}

export function readRules(files: TextFiles, path: string): Promise<Rules | BrokenConfig> {
  return readConfig(files, path, rulesSchema);
}

export async function revokeRule(files: TextFiles, path: string, kind: keyof Rules, rule: string): Promise<void> {
  const before = await readConfigText(files, path);
  const rules = parseConfig(path, before, rulesSchema);
  const after = withoutRule(before, kind, rule);
  const wanted = { ...rules, [kind]: rules[kind].filter((other) => other !== rule) };
  if (!isDeepStrictEqual(parseConfig(path, after, rulesSchema), wanted)) {
    throw new Error(t('{0} has more than one permissions section. Remove the rule by hand.', path));
  }
  if (after !== before) await files.write(path, after);
}

/** Cuts out the rule and one comma. The library's own edit takes neighbouring comments along. */
function withoutRule(text: string, kind: keyof Rules, rule: string): string {
  const tree = parseTree(text);
  const items = (tree && findNodeAtLocation(tree, ['permissions', kind])?.children) ?? [];
  const index = items.findIndex(({ value }) => value === rule);
  const item = items[index];
  if (!item) return text;
  const commaAfter = (node: { offset: number; length: number } | undefined): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(node ? node.offset + node.length : text.length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  };
  const comma = commaAfter(item) ?? commaAfter(items[index - 1]);
  const rest = comma === undefined ? text : text.slice(0, comma) + text.slice(comma + 1);
  const start = comma !== undefined && comma < item.offset ? item.offset - 1 : item.offset;
  const [head, tail] = [rest.slice(0, start), rest.slice(start + item.length)];
  const indent = /\n[ \t]*$/.exec(head)?.[0];
  const lineEnd = /^[ \t]*\r?\n/.exec(tail)?.[0];
  if (indent && lineEnd)
    return withoutRule(head.slice(0, head.length - indent.length + 1) + tail.slice(lineEnd.length), kind, rule);
  return withoutRule(
    start < item.offset && !indent ? head.replace(/ +$/, '') + tail : head + tail.replace(/^ +/, ''),
    kind,
    rule,
  );
}
