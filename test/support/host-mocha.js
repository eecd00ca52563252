const fs = require('node:fs');
const path = require('node:path');
const { Mocha } = require('mocha');

/** Called by the extension host. */
exports.run = async () => {
  const folder = path.join(__dirname, '..', 'host');
  const mocha = new Mocha({ timeout: 60_000, failZero: true, color: false });
  for (const name of fs.readdirSync(folder)) mocha.addFile(path.join(folder, name));
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} host tests failed.`);
};
