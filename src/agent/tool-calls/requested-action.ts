import { resolve } from 'node:path';
import * as z from 'zod';
import type { RequestedAction } from '../../model/status/rules';
import type { ToolEntry } from '../../model/transcript/entries';
import type { ToolDialect } from './tool-dialect';

const FOLDER_KEYS = ['cwd', 'workdir', 'directory', 'dir_path', 'working_directory', 'workingDirectory'];
const HARMLESS_KEYS = ['command', 'args', 'description', 'timeout', 'timeout_ms', 'is_background', 'run_in_background'];
const CUT_OFF = /(…|\.{3})$/;

const recordSchema = z.record(z.string(), z.unknown()).catch({});

/** What a request for permission would allow. Undefined if any of that is in doubt, so that no rule can match. */
export function requestedActionOf(
  tool: ToolEntry,
  rawInput: unknown,
  folder: string,
  dialect: ToolDialect,
): RequestedAction | undefined {
  const input = recordSchema.parse(rawInput);
  const call = dialect.mcpCallIn?.(rawInput);
  if (call || tool.mcp) return call && { kind: 'mcp', ...call };
  if (tool.toolKind === 'execute') return commandOf(tool, input, folder);
  if (tool.toolKind === 'fetch') return fetchOf(tool, input);
  return tool.toolKind === 'edit' ? editOf(tool, input, folder) : undefined;
}

function commandOf(
  { command: line }: ToolEntry,
  input: Record<string, unknown>,
  folder: string,
): RequestedAction | undefined {
  // One that is known from a title may have been cut, or escaped for Markdown.
  if (!line || (input.command !== line && (CUT_OFF.test(line) || line.includes('`')))) return undefined;
  if (typeof input.command === 'string' && input.args === undefined && input.command !== line) return undefined;
  const extras = Object.entries(input).filter(([key, value]) => value && !HARMLESS_KEYS.includes(key));
  const [[key, place] = ['cwd', '.'], ...others] = extras;
  if (others.length > 0 || !FOLDER_KEYS.includes(key) || typeof place !== 'string' || place.startsWith('~'))
    return undefined;
  if (input.args !== undefined && !z.array(z.string()).safeParse(input.args).success) return undefined;
  return { kind: 'command', line, folder: resolve(folder, place), hasOwnFolder: extras.length > 0 };
}

function fetchOf({ title }: ToolEntry, input: Record<string, unknown>): RequestedAction | undefined {
  const texts = [title, ...Object.values(input).flat()].filter((value) => typeof value === 'string');
  const found = texts.flatMap((text) => text.replace(/`(?=\s|$)/g, '').match(/[a-z][a-z\d+.-]{0,20}:\/\/\S+/gi) ?? []);
  const hosts = [...found, ...(input.url === undefined ? [] : [input.url])].map(hostOf);
  if (hosts.length === 0 || !hosts.every((host) => host !== undefined)) return undefined;
  return { kind: 'fetch', hosts: [...new Set(hosts)] };
}

/** Only of an address that every parser reads alike. */
function hostOf(url: unknown): string | undefined {
  const host =
    typeof url === 'string' ? /^https?:\/\/((?:[\w-]+\.)*[\w-]+(?::\d+)?)(?:[/?#]|$)/i.exec(url)?.[1] : undefined;
  return host?.toLowerCase();
}

/** Cursor asks for a deletion as an edit. */
function editOf(
  { title, diffs, locations }: ToolEntry,
  input: Record<string, unknown>,
  folder: string,
): RequestedAction | undefined {
  if (/^(delete|remove)\b/i.test(title) || diffs.some(({ change }) => change === 'deleted')) return undefined;
  const named = Object.entries(input).flatMap(([key, value]) =>
    /path$/i.test(key) && typeof value === 'string' ? value : [],
  );
  const paths = [...[...diffs, ...locations].map(({ path }) => path), ...named];
  // Behind a link, ".." leads elsewhere than it seems to.
  if (paths.length === 0 || paths.some((path) => /^~|(^|[\\/])\.\.([\\/]|$)/.test(path))) return undefined;
  return { kind: 'edit', paths: paths.map((path) => resolve(folder, path)) };
}
