const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');
const { notUnderWine, NO_LINKS } = require('../support/platform');

async function firstProblem(app, settings) {
  const [{ chat }, findings] = [app, []];
  app.settings = settings;
  await app.features.setup.check(chat, (finding) => findings.push(finding), new AbortController().signal);
  const { text, remedy } = findings.find(({ ok }) => !ok);
  return { text, remedy };
}

describe('Check Setup', () => {
  chatTest('ends, and names a setting that is wrong', async (app) => {
    const { text, remedy } = await firstProblem(app, { endpoint: 'not a url' });
    assert.match(text, /cursorAcp\.endpoint/);
    assert.equal(remedy, 'settings');
    const cliPath = app.profile.file('nowhere');
    assert.deepEqual(await firstProblem(app, { cliPath }), {
      text: `cursorAcp.cliPath names no file: ${cliPath}`,
      remedy: 'settings',
    });
  });

  notUnderWine('its files have no mode', chatTest)(
    'tells a file that is not executable from a missing one',
    async (app) => {
      const file = path.join(app.profile.bin, 'cursor-agent');
      fs.chmodSync(file, 0o644);
      assert.equal((await firstProblem(app, {})).text, `Not executable: ${file}`);
    },
  );
});

describe('Locate', () => {
  notUnderWine(NO_LINKS, chatTest)(
    "remembers the installer's link, and not the build that it leads to",
    async (app) => {
      const build = app.stage.install(path.join(app.profile.home, '.local/share/cursor-agent/versions/1'));
      const link = path.join(app.profile.home, '.local/bin/cursor-agent');
      fs.mkdirSync(path.dirname(link));
      fs.symlinkSync(build, link);
      assert.equal(await app.cursorSetup.tryProgram(build), link);
    },
  );
});
