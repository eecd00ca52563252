const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const BALLAST = 'ballast';

/**
 * A disk that can really be filled. As root on Linux it is a small tmpfs at a folder. Elsewhere on Linux it is a limit
 * on the size of the files that this process writes, which cuts a write short in the same way.
 */
class SmallDisk {
  constructor(folder) {
    this.folder = folder;
    fs.mkdirSync(folder, { recursive: true });
    this.isMounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=4m,mode=700', 'tmpfs', folder]).status === 0;
  }

  /** Leaves so many bytes. */
  fill(room = 0) {
    if (!this.isMounted) return limitFileSize(room);
    this.free();
    const { bavail, bsize } = fs.statfsSync(this.folder);
    return fs.writeFileSync(path.join(this.folder, BALLAST), Buffer.alloc(bavail * bsize - room));
  }

  free() {
    if (this.isMounted) fs.rmSync(path.join(this.folder, BALLAST), { force: true });
    else limitFileSize('unlimited');
  }

  remove() {
    this.free();
    if (this.isMounted) execFileSync('umount', ['--lazy', this.folder]);
  }
}

function limitFileSize(bytes) {
  if (process.listenerCount('SIGXFSZ') === 0) process.on('SIGXFSZ', () => {});
  execFileSync('prlimit', ['--pid', `${process.pid}`, `--fsize=${bytes}:`]);
}

module.exports = { SmallDisk };
