// The programs that read and write files, and those that only run another.
import type { Effect, Program } from './program';
import { isHarmlessAwk, isHarmlessSed } from './scripts';

const FROM_LIST = '--files0-from --files-from';
const SEARCH_TEXTS = '-e --regexp -m --max-count -A -B -C --context --after-context --before-context';
const RG_TEXTS = `${SEARCH_TEXTS} -g --glob --iglob -t --type -T --type-not -r --replace -M -j -E -d --max-depth --sort --color`;

export const FILE_PROGRAMS: Record<string, Program | Effect> = {
  'echo pwd true false : sleep seq tr basename dirname which type whoami id uname nproc expr': {
    does: 'reads',
    operands: 'text',
  },
  // With -v, or with %n, the shell's own printf sets a variable.
  printf: {
    does: 'reads',
    operands: 'text',
    check: ([format = ''], options) => (options.has('-v') || /%[^a-zA-Z%]*n/.test(format) ? 'unreadable' : undefined),
  },
  'test [': { does: 'reads', flags: '-e -f -d -s -r -w -x -L -h -n -z -a -o', hasSingleDash: true },
  date: {
    does: 'reads',
    operands: 'text',
    flags: '-u -R -I --utc --iso-8601',
    check: (all) => (all.every((one) => one.startsWith('+')) ? undefined : 'system'),
  },
  'cat tac nl rev fold paste comm join cmp od  hexdump column stat realpath readlink df': 'reads',
  'head tail': { does: 'reads', values: '-n -c', texts: '-n -c' },
  'md5sum sha1sum sha256sum sha512sum shasum cksum md5': { does: 'reads', worse: { outside: '-c --check' } },
  ls: { does: 'reads', worse: { outside: '-L --dereference' } },
  wc: { does: 'reads', worse: { outside: FROM_LIST } },
  du: { does: 'reads', worse: { outside: `${FROM_LIST} -L --dereference` } },
  cut: { does: 'reads', values: '-d -f -c -b', texts: '-d -f -c -b --delimiter' },
  diff: { does: 'reads', worse: { unreadable: '-l --paginate' } },
  file: { does: 'reads', flags: '-b -i -I -h --brief --mime --mime-type --mime-encoding' },
  tree: {
    does: 'reads',
    values: '-L -I -P',
    texts: '-I -P',
    flags: '-a -d -f -F -i -h -s -C -n --dirsfirst --gitignore --noreport --prune',
  },
  sort: {
    does: 'reads',
    values: '-k -t --key --field-separator',
    texts: '-k -t --field-separator',
    flags: '-b -d -f -g -h -M -n -r -s -u -V -z --reverse --unique --numeric-sort --version-sort',
  },
  // Their second operand is a file to write.
  'uniq xxd': { does: 'reads', values: '-l -s -f -w', flags: '-c -d -u -i -p --count', past: [1, 'unreadable'] },
  'grep egrep fgrep': {
    does: 'reads',
    operands: 'pattern',
    values: `${SEARCH_TEXTS} -f --file --include --exclude --exclude-dir`,
    texts: `${SEARCH_TEXTS} --include --exclude --exclude-dir`,
    worse: { outside: '-R -S --dereference-recursive', unreadable: '--filter --pager --view --save-config --config' },
  },
  rg: {
    does: 'reads',
    operands: 'pattern',
    values: `${RG_TEXTS} -f --file --ignore-file`,
    texts: RG_TEXTS,
    worse: { outside: '-L --follow', unreadable: '--pre --hostname-bin -z --search-zip' },
  },
  'fd fdfind': {
    does: 'reads',
    operands: 'pattern',
    values: '-e --extension -t --type -d --max-depth -E --exclude',
    flags: '-H -I -u -i -s -g -F -p -a -0 --hidden --no-ignore --glob --full-path',
  },
  jq: {
    does: 'reads',
    operands: 'pattern',
    flags: '-r -c -s -e -S -n -j -R -M -C -a --raw-output --compact-output --slurp --sort-keys --arg --argjson --tab',
    check: (operands) =>
      operands.some((one) => /\b(import|include)\s*"|(?<![./\w-])(env|ENV)(?![/\w-])/.test(one))
        ? 'unreadable'
        : undefined,
  },
  'awk gawk mawk': {
    does: 'reads',
    operands: 'pattern',
    values: '-F -v',
    texts: '-F -v',
    flags: '',
    check: ([script = '']) => (isHarmlessAwk(script) ? undefined : 'unreadable'),
  },
  sed: {
    does: 'reads',
    operands: 'pattern',
    values: '-e',
    texts: '-e',
    flags: '-n -E -r -s -z --quiet --regexp-extended',
    worse: { works: '-i --in-place' },
    check: (operands, options) => {
      const script = options.get('-e')?.join('\n') ?? operands.find(Boolean) ?? '';
      return isHarmlessSed(script) ? undefined : 'unreadable';
    },
  },
  mkdir: { does: 'works', operands: 'written', flags: '-p -v --parents' },
  'touch tee rmdir unlink': { does: 'works', operands: 'written', flags: '-a -c' },
  rm: { does: 'works', operands: 'written', flags: '-f -v -d --force', worse: { tree: '-r -R --recursive' } },
  mv: { does: 'works', operands: 'written', flags: '-f -n -v' },
  // The content of a folder, unlike the folder, could be put among the files that are guarded.
  cp: {
    does: 'works',
    operands: 'written',
    flags: '-f -n -v -p -r -R -a',
    check: (operands) => (operands.slice(0, -1).some((one) => /\/\.?$/.test(one)) ? 'unreadable' : undefined),
  },
  chmod: { does: 'works', operands: 'written', flags: '' },

  timeout: {
    does: 'reads',
    operands: 'command',
    values: '-s -k --signal --kill-after',
    flags: '--foreground --preserve-status',
  },
  nice: { does: 'reads', operands: 'command', values: '-n', flags: '' },
  time: { does: 'reads', operands: 'command', flags: '-p' },
  'env printenv ps pgrep lsof': 'other',

  'sudo doas su pkexec': 'system',
  'kill pkill killall shutdown reboot systemctl service launchctl crontab mount umount chown dd mkfs open xdg-open':
    'system',
  'apt apt-get dnf yum pacman apk brew port snap winget choco': 'system',
  'shred truncate trash rimraf': 'discards',
  'curl wget ssh scp sftp rsync nc ncat socat telnet ftp ping dig nslookup http': 'network',
  'gh glab aws gcloud gsutil az kubectl helm terraform tofu pulumi ansible ansible-playbook': 'network',
  'vercel netlify wrangler fly flyctl heroku firebase supabase serverless cdk twine': 'network',
  'psql mysql mongosh redis-cli': 'network',
  [`. source eval exec builtin alias unalias export declare typeset local readonly let set setopt shopt unset trap enable
    hash read mapfile readarray print pushd popd chdir noglob nocorrect repeat coproc fc wait umask emulate zmodload
    ln tar zip unzip patch install ed ex vi vim nvim emacs sqlite sqlite3 parallel watch nohup setsid stdbuf script screen
    tmux fish csh tcsh pwsh powershell cmd busybox osascript expect gdb lldb`]: 'unreadable',
};
