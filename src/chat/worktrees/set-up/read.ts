// What would prepare a worktree: the commands of `.cursor/worktrees.json`, or else what its lock files call for.
import { dirname, join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as z from 'zod';
import { existsSync } from '../../../base/fs';
import { inProject, type Worktree } from '../../../checkout/worktrees/records';
import { parseConfig, readConfigText, readExactConfigText } from '../../../files/config-file';
import type { Machine } from '../../../files/executables';
import { resolveLinks } from '../../../files/paths';
import type { TextFiles } from '../../../files/text-files';
import { warningAbout } from './idle-steps';

/** By language, each lock file with the command that installs what it says. The first that is there counts. */
const INSTALLS: Record<string, string>[] = [
  {
    'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
    'bun.lock': 'bun install --frozen-lockfile',
    'bun.lockb': 'bun install --frozen-lockfile',
    'yarn.lock': 'yarn install --frozen-lockfile',
    'package-lock.json': 'npm ci',
  },
  { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
  { 'Gemfile.lock': 'bundle install' },
  { 'composer.lock': 'composer install' },
];

const stepsSchema = z.union([z.string(), z.array(z.string())]).optional();
const configSchema = z.object({
  'setup-worktree': stepsSchema,
  'setup-worktree-unix': stepsSchema,
  'setup-worktree-windows': stepsSchema,
});

export interface SetUp {
  /** The JSON file, or else the names of the lock files from which it was guessed. */
  file?: string;
  lockFiles?: string[];
  /** Where it runs, and the same place in the project. */
  cwd: string;
  root: string;
  commands: string[];
  script?: { name: string; path: string; text: string };
  warning?: string;
}

/** Undefined if there is nothing to run. Fails if the file is broken. */
export async function readSetUp(
  worktree: Worktree,
  files: TextFiles,
  { platform }: Machine,
): Promise<SetUp | undefined> {
  const places = [
    { cwd: worktree.folder, root: resolveLinks(worktree.projectRoot) },
    { cwd: worktree.path, root: inProject(worktree, '') },
  ];
  const found = places
    .flatMap((place) =>
      [place.cwd, place.root].map((folder) => ({ ...place, file: join(folder, '.cursor', 'worktrees.json') })),
    )
    .find(({ file }) => existsSync(file));
  if (!found) return places.map(installIn).find(Boolean);
  const config = parseConfig(found.file, await readExactConfigText(files, found.file), configSchema);
  const steps =
    config[platform === 'win32' ? 'setup-worktree-windows' : 'setup-worktree-unix'] ?? config['setup-worktree'];
  const commands = [steps ?? []].flat().filter((step) => step.trim());
  if (commands.length === 0) return undefined;
  if (typeof steps !== 'string') return { ...found, commands, warning: warningAbout(commands) };
  const path = resolve(dirname(found.file), steps);
  if (!existsSync(path)) throw new Error(t('{0} names the script {1}, which is not there.', found.file, steps));
  return { ...found, commands: [], script: { name: steps, path, text: await readConfigText(files, path) } };
}

function installIn(place: Pick<SetUp, 'cwd' | 'root'>): SetUp | undefined {
  const found = INSTALLS.flatMap((installs) =>
    Object.entries(installs)
      .filter(([name]) => existsSync(join(place.cwd, name)))
      .slice(0, 1),
  );
  if (found.length === 0) return undefined;
  return { ...place, lockFiles: found.map(([name]) => name), commands: found.map(([, command]) => command) };
}
