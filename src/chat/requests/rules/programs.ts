// What is known of programs. Each list errs towards asking.

const set = (names: string): Set<string> => new Set(names.split(/\s+/));

/** Interpreters, wrappers, the shell's own commands that change what later ones do, and what destroys or sends. */
const EXACT_ONLY =
  set(`sh bash zsh dash ksh fish csh tcsh pwsh powershell cmd busybox python pypy py ipython node nodejs
  deno bun tsx ts-node ruby irb perl php lua luajit java jshell groovy scala kotlin julia r rscript tclsh expect osascript
  awk gawk mawk sed ed ex vi vim nvim emacs gdb lldb sqlite psql mysql redis-cli mongosh
  sudo doas su pkexec runuser env xargs parallel nohup nice ionice time timeout watch setsid stdbuf chroot unshare nsenter
  flock script screen tmux strace ltrace valgrind caffeinate arch xcrun xvfb-run open xdg-open start at crontab
  npx pnpx bunx uvx pipx corepack cross-env dotenv concurrently nodemon direnv mise asdf nvm nix nix-shell find fd
  . source eval exec command builtin alias unalias export declare typeset local readonly let set setopt shopt unset trap
  enable hash read mapfile readarray printf print test [ pushd popd cd chdir noglob nocorrect repeat coproc fc wait
  rm rmdir unlink shred trash mv cp ln install dd truncate tee chmod chown chgrp chattr mkfs fdisk mount umount patch
  tar zip unzip rsync scp sftp ssh curl wget nc ncat socat telnet ftp kill pkill killall shutdown reboot
  systemctl service launchctl`);

const SCRIPT_RUNNER = 'exec x dlx create init explore publish unpublish config set link node';
const CONTAINERS = 'run exec rm rmi prune kill cp push';

/** The programs that take a subcommand, with those of their subcommands that are like the programs above. */
const SUBCOMMANDS = new Map(
  Object.entries({
    git: `push reset clean checkout restore rm rebase bisect submodule config filter-branch filter-repo update-ref gc prune
      reflog difftool mergetool hook for-each-repo clone worktree credential drop clear apply am`,
    npm: SCRIPT_RUNNER,
    pnpm: SCRIPT_RUNNER,
    yarn: SCRIPT_RUNNER,
    docker: CONTAINERS,
    podman: CONTAINERS,
    'docker-compose': CONTAINERS,
    kubectl: 'exec run delete apply replace cp debug drain',
    gh: 'api alias extension auth delete',
    cargo: 'install publish',
    go: 'run install tool env',
    dotnet: 'exec tool',
    bundle: 'exec',
    composer: 'exec',
    uv: 'run tool',
    poetry: 'run',
    pipenv: 'run',
    pdm: 'run',
    hatch: 'run',
    conda: 'run',
    terraform: 'apply destroy',
    pip: 'config',
    make: '',
    just: '',
    mvn: '',
    gradle: '',
    gradlew: '',
  }).map(([program, exactOnly]) => [program, set(exactOnly)]),
);

/** These mean little without the word after them. */
const GROUPS = set('run run-script compose stash remote pr issue repo workflow mod pip workspace');

/** Their first argument is no subcommand, and their `-o` and `-C` write nothing. */
const READERS = set('ls cat head tail wc echo pwd which grep egrep rg diff stat du df jq cut tr basename dirname true');

/** Options that run another program, or work or write in another place. */
const LONG_OPTIONS = [
  ...set(`output out outdir outfile prefix script-shell shell exec toolexec vettool upload-pack receive-pack git-dir work-tree
  config userconfig globalconfig rcfile cwd chdir directory dir root rootdir project global location node-options
  init-script require import loader eval plugin registry index-url extra-index-url target manifest-path makefile pre
  hostname-bin ext-diff open-files-in-pager pager editor compress-program basetemp cache junitxml log-file logs-dir
  coverprofile cpuprofile memprofile force delete`),
];

/** Letters of the same kind, for programs that let them be run together. */
const SHORT_OPTIONS = new Map(
  Object.entries({ git: 'cCoODfF', npm: 'CgL', pnpm: 'Cg', yarn: 'C', make: 'CfEI', sort: 'o', pytest: 'cop' }),
);

/** Without its folder, version and extension. A disk may not tell cases apart. */
function nameOf(program: string): string {
  const name = program.slice(program.lastIndexOf('/') + 1).toLowerCase();
  return name.replace(/\.(exe|cmd|bat)$/, '').replace(/(?<=[a-z])[\d.]+$|(?<=^mkfs)\..*/, '');
}

/** Whether a command could do more than its first words suggest, so that only a rule for the whole line may allow it. */
export function needsExactRule([program = '', ...args]: string[]): boolean {
  const name = nameOf(program);
  if (EXACT_ONLY.has(name) || args.some(isRiskyLongOption)) return true;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const letters = SHORT_OPTIONS.get(name);
  const short = new RegExp(letters ? `^-[a-zA-Z]*[${letters}]` : '^-[oC]');
  if (!READERS.has(name) && own.some((arg) => short.test(arg))) return true;
  if (name === 'make' && args.some((arg) => arg.includes('='))) return true;
  // Behind an option, which may take a value, any word can be the subcommand.
  const [first = '', second = ''] = args;
  const isGroup = GROUPS.has(first) && !first.startsWith('run');
  const candidates =
    first.startsWith('-') || (isGroup && second.startsWith('-')) ? args : isGroup ? [first, second] : [first];
  return candidates.some((word) => word !== '' && SUBCOMMANDS.get(name)?.has(word));
}

/** npm and git take the start of an option's name for it, and npm and Go a single dash for two. */
function isRiskyLongOption(arg: string): boolean {
  const name = /^--?([\w.-]{2,})/.exec(arg)?.[1]?.toLowerCase();
  if (name === undefined) return false;
  const mayBeShortened = arg.startsWith('--') || name.length > 3;
  return LONG_OPTIONS.some(
    (option) =>
      name === option ||
      (mayBeShortened && option.startsWith(name)) ||
      (name.startsWith(option) && /^([-_.]|file|dir|path)/.test(name.slice(option.length))),
  );
}

/** How many of a command's words name what it does: the program, and its subcommand if it has one. */
export function usualLength([program = '', ...args]: string[]): number {
  const name = nameOf(program);
  if (!SUBCOMMANDS.has(name)) return !READERS.has(name) && /^[a-z][\w:-]*$/.test(args[0] ?? '') ? 2 : 1;
  const last = args.findIndex((arg) => !arg.startsWith('-') && !GROUPS.has(arg));
  return 1 + (last < 0 ? args.length : last + 1);
}
