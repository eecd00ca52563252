const fs = require('node:fs');
const path = require('node:path');

/** Everything under a folder: each file's mode and bytes, each link's target, each folder. */
function treeOf(folder, prefix = '') {
  return Object.fromEntries(
    fs.readdirSync(folder).flatMap((name) => {
      const file = path.join(folder, name);
      const stats = fs.lstatSync(file);
      if (stats.isDirectory()) return [[prefix + name, 'folder'], ...Object.entries(treeOf(file, `${prefix}${name}/`))];
      const content = stats.isSymbolicLink() ? `→ ${fs.readlinkSync(file)}` : fs.readFileSync(file, 'latin1');
      return [[prefix + name, `${stats.mode.toString(8)} ${content}`]];
    }),
  );
}

module.exports = { treeOf };
