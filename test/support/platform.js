const isWindows = process.platform === 'win32';

const NO_LINKS = 'it makes no symbolic links';
const NO_BIRTH_TIME = "it gives a file's last change as its time of birth, which tells a moved file from a new one";
const NO_TREE_KILL = 'its taskkill cannot end a process tree';
const NO_POSIX_SHELL = 'the commands are for a POSIX shell; test/windows has those for cmd.exe';

/** For a test that cannot run under Wine: it is listed there with the reason. */
function notUnderWine(reason, define = it) {
  return (title, test) => (isWindows ? it.skip(`${title} [not under Wine: ${reason}]`) : define(title, test));
}

/** Who else may use a file. Windows keeps that in access lists, which the user's folder hands down. */
const modeForOthers = (stats) => (isWindows ? 0 : stats.mode & 0o077);

module.exports = { isWindows, notUnderWine, modeForOthers, NO_BIRTH_TIME, NO_LINKS, NO_POSIX_SHELL, NO_TREE_KILL };
