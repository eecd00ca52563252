// Cursor's MCP servers. The values of their variables and headers go to the redactor, and nowhere else.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import * as z from 'zod';
import type { Approval } from '../../../api/cursor/setup';
import { commandLine } from '../../../base/text';
import { BrokenConfig, readConfig } from '../../../files/config-file';
import type { Environment } from '../../../files/executables';
import type { TextFiles } from '../../../files/text-files';
import type { Command } from '../../launch/command';
import { runOnce } from '../../launch/run-once';

export interface McpServer {
  name: string;
  transport: string;
  /** The command line that it runs, or its address without the parts that may hold a secret. */
  target: string;
  /** The names of the variables, headers and files that it sets or reads. */
  variables: string[];
  /** Changes with anything in its entry. */
  digest: string;
}

const entrySchema = z.looseObject({
  type: z.string().optional(),
  command: z.string().optional(),
  args: z.array(z.union([z.string(), z.number(), z.boolean()]).transform(String)).nullish(),
  url: z.string().optional(),
  env: z.record(z.string(), z.unknown()).nullish(),
  headers: z.record(z.string(), z.unknown()).nullish(),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
});

const fileSchema = z
  .looseObject({ mcpServers: z.record(z.string(), entrySchema).nullish() })
  .refine(({ mcpServers, servers }) => mcpServers !== undefined || servers === undefined, {
    path: ['servers'],
    error: () => t('This is the name that VS Code uses. Rename it to "mcpServers".'),
  });

const serversSchema = fileSchema.transform(({ mcpServers }) =>
  Object.entries(mcpServers ?? {}).map(([name, entry]): McpServer => {
    const { type, command, args, url = '', env, headers, envFile, cwd } = entry;
    const read = JSON.stringify(entry).match(/\$\{env:\w+\}/g) ?? [];
    return {
      name,
      transport: command ? 'stdio' : transportOf(url, type),
      target: [
        cwd && commandLine(['cd', cwd]),
        command && commandLine([command, ...(args ?? [])]),
        url && addressOf(url),
      ]
        .filter(Boolean)
        .join('\n'),
      variables: [...new Set([...Object.keys({ ...env, ...headers }), ...read, ...(envFile ? [envFile] : [])])],
      digest: createHash('sha256')
        .update(JSON.stringify([name, entry]))
        .digest('hex'),
    };
  }),
);

function transportOf(url: string, type?: string): string {
  if (!url) return t('No command or URL');
  return type === 'sse' || /\/sse\/?($|\?)/.test(url) ? 'SSE' : 'HTTP';
}

function addressOf(url: string): string {
  if (!URL.canParse(url)) return url.replace(/[?#].*/s, '');
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname}`;
}

/** `root` is a project or the home folder. */
export function mcpPath(root: string): string {
  return join(root, '.cursor', 'mcp.json');
}

export function readServers(files: TextFiles, root: string): Promise<McpServer[] | BrokenConfig> {
  return readConfig(files, mcpPath(root), serversSchema);
}

/** By server, its variables and headers as they are sent, without a header's scheme. */
export async function serverValues(
  files: TextFiles,
  root: string,
  given: Environment,
): Promise<Record<string, string>[]> {
  const file = await readConfig(files, mcpPath(root), fileSchema);
  if (file instanceof BrokenConfig) return [];
  const bare = (value: unknown): string =>
    String(value)
      .replace(/\$\{env:(\w+)\}/g, (_, name: string) => given[name] ?? '')
      .replace(/^(Bearer|Basic|Token) +/i, '');
  return Object.values(file.mcpServers ?? {}).map(({ env, headers }) =>
    Object.fromEntries(Object.entries({ ...env, ...headers }).map(([name, value]) => [name, bare(value)])),
  );
}

/** Asks the CLI. Its format is not promised, so what cannot be recognised is unknown. */
export async function approvalsIn(cli: Command, folder: string): Promise<(name: string) => Approval> {
  const lines = (await runOnce(cli, ['mcp', 'list'], folder)).output.split('\n').map((line) => line.trim());
  return (name) => {
    const state = lines.find((line) => line.startsWith(`${name}:`))?.slice(name.length) ?? '';
    if (/needs approval/i.test(state)) return 'unapproved';
    return /^: (ready|error|requires.auth)/i.test(state) ? 'approved' : 'unknown';
  };
}
