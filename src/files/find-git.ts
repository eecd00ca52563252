import { execFile } from 'node:child_process';
import { t } from '@vscode/l10n';
import { filesMeant, isExecutable, pathsOf, variable, type Machine } from './executables';

const APPLE_STUB = '/usr/bin/git';

export class GitMissing extends Error {}

interface Probes {
  isExecutable(file: string): Promise<boolean>;
  hasDeveloperTools(): Promise<boolean>;
}

const ON_THIS_MACHINE: Probes = {
  isExecutable,
  hasDeveloperTools: () => new Promise((done) => execFile('/usr/bin/xcode-select', ['-p'], (error) => done(!error))),
};

/** As the editor does: where it has been told, on PATH, and where Windows' installer puts it. */
export async function findGit(machine: Machine, told: string[], probes = ON_THIS_MACHINE): Promise<string> {
  let hasStub = false;
  for (const file of [...told, 'git', ...installedOnWindows(machine)].flatMap((one) => filesMeant(machine, one))) {
    // A batch file could be run only through a shell, which would read meanings into file names.
    if (/\.(cmd|bat|ps1)$/i.test(file) || !(await probes.isExecutable(file))) continue;
    // Without the tools, each run of the stub opens a dialog that offers them.
    if (machine.platform !== 'darwin' || file !== APPLE_STUB || (await probes.hasDeveloperTools())) return file;
    hasStub = true;
  }
  throw new GitMissing(
    hasStub
      ? t("Git needs Apple's command line tools. Run xcode-select --install, or set git.path to another git.")
      : t('Git was not found. Install it, or set git.path.'),
  );
}

function installedOnWindows(machine: Machine): string[] {
  if (machine.platform !== 'win32') return [];
  const paths = pathsOf(machine);
  const own = variable(machine, 'LOCALAPPDATA');
  return ['ProgramW6432', 'ProgramFiles(x86)', 'ProgramFiles']
    .map((name) => variable(machine, name))
    .concat(own && paths.join(own, 'Programs'))
    .flatMap((folder) => (folder ? paths.join(folder, 'Git', 'cmd', 'git.exe') : []));
}
