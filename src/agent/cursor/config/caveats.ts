// What gets round our permission requests, or does not work under ACP, without a word from Cursor.
import { dirname, join } from 'node:path';
import { t } from '@vscode/l10n';
import * as z from 'zod';
import { existsSync } from '../../../base/fs';
import { oneLine } from '../../../base/text';
import { BrokenConfig, readConfig } from '../../../files/config-file';
import type { Machine } from '../../../files/executables';
import type { TextFiles } from '../../../files/text-files';
import type { Caveat } from '../../provider';
import { globalRulesPath } from './rules';

const FORCING_FLAGS = ['--force', '-f', '--yolo', '--auto-review'];

const anyList = z.array(z.unknown()).catch([]);
const settingsSchema = z.object({ approvalMode: z.string().catch(''), autoAcceptWebSearch: z.boolean().catch(false) });
const allowlistsSchema = z.object({ terminalAllowlist: anyList, mcpAllowlist: anyList });
const hooksSchema = z.object({ hooks: z.record(z.string(), anyList).catch({}) });
const projectSchema = z.looseObject({ permissions: z.looseObject({ deny: z.unknown().optional() }).optional() });

interface Surroundings {
  files: TextFiles;
  machine: Machine;
  flags: string[];
  folder: string | null;
  readsProjectConfig: boolean;
}

export async function cursorCaveats(around: Surroundings): Promise<Caveat[]> {
  const { files, machine, folder, readsProjectConfig } = around;
  const project = folder === null || folder === machine.home ? undefined : join(folder, '.cursor');
  const found = {
    [t('Approvals')]: await waysRound(around, project),
    [t("This project's hooks")]: project ? await silentHooks(files, join(project, 'hooks.json')) : [],
    [t("This project's cli.json")]:
      project && readsProjectConfig ? await invalidConfig(files, join(project, 'cli.json')) : [],
  };
  return Object.entries(found).flatMap(([subject, texts]) => texts.map((text) => ({ subject, text })));
}

async function waysRound({ files, machine, flags }: Surroundings, project: string | undefined): Promise<string[]> {
  const path = globalRulesPath(machine);
  const settings = await readConfig(files, path, settingsSchema);
  const { approvalMode = '', autoAcceptWebSearch = false } = settings instanceof BrokenConfig ? {} : settings;
  const texts = [
    settings instanceof BrokenConfig && t('It is not known whether Cursor asks before it acts. {0}', settings.message),
    ['unrestricted', 'auto-review'].includes(approvalMode) &&
      t('Cursor may run commands without asking, since approvalMode is "{0}" in {1}.', approvalMode, path),
    autoAcceptWebSearch &&
      t('Cursor may search the web without asking, since autoAcceptWebSearch is set in {0}.', path),
    ...flags
      .filter((flag) => FORCING_FLAGS.includes(flag))
      .map((flag) => t('Cursor may run commands without asking, since cursorAcp.cliArgs has {0}.', flag)),
  ];
  for (const place of new Set([dirname(path), join(machine.home, '.cursor'), project ?? dirname(path)])) {
    const file = join(place, 'permissions.json');
    const lists = await readConfig(files, file, allowlistsSchema);
    const entries = lists instanceof BrokenConfig ? [] : [...lists.terminalAllowlist, ...lists.mcpAllowlist];
    if (lists instanceof BrokenConfig)
      texts.push(t('It is not known whether Cursor asks before it acts. {0}', lists.message));
    if (entries.length > 0)
      texts.push(
        t('Cursor may run these without asking, since {0} lists them: {1}', file, oneLine(entries.join(', '), 300)),
      );
  }
  return texts.filter((text) => text !== false);
}

async function silentHooks(files: TextFiles, path: string): Promise<string[]> {
  const read = await readConfig(files, path, hooksSchema);
  const hasHooks = read instanceof BrokenConfig || Object.values(read.hooks).some((hooks) => hooks.length > 0);
  return hasHooks
    ? [
        t(
          'The hooks in {0} do not fire in this chat. Under ACP, Cursor runs only your own, in ~/.cursor/hooks.json.',
          path,
        ),
      ]
    : [];
}

async function invalidConfig(files: TextFiles, path: string): Promise<string[]> {
  if (!existsSync(path)) return [];
  const read = await readConfig(files, path, projectSchema);
  if (read instanceof BrokenConfig)
    return [t('Cursor does not start with an invalid project configuration. {0}', read.message)];
  const others = Object.keys(read).filter((key) => key !== 'permissions');
  if (others.length > 0)
    return [
      t(
        'Cursor does not start while {0} has keys besides "permissions". Remove: {1}',
        path,
        oneLine(others.join(', '), 200),
      ),
    ];
  const lacksDeny = read.permissions && !Array.isArray(read.permissions.deny);
  return lacksDeny
    ? [t('Cursor does not start while {0} has no "deny" list. Add "deny": [] to "permissions".', path)]
    : [];
}
