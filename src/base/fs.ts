// Every access to the disk goes through here. The `fs` of a desktop editor is Electron's, which takes an `.asar` file for
// a folder: a snapshot would miss it, and a removal would stop at it. `original-fs` is Node's own.
import type * as NodeFs from 'node:fs';
import { createRequire } from 'node:module';

const fs = createRequire(process.execPath)(process.versions.electron ? 'original-fs' : 'node:fs') as typeof NodeFs;

export const {
  closeSync,
  constants,
  createReadStream,
  existsSync,
  lstatSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  unwatchFile,
  utimesSync,
  watchFile,
  writeFileSync,
} = fs;
export const {
  access,
  copyFile,
  cp,
  lstat,
  mkdir,
  mkdtemp,
  open,
  readFile,
  readdir,
  realpath,
  rename,
  rm,
  rmdir,
  stat,
  symlink,
  truncate,
  utimes,
  writeFile,
} = fs.promises;
