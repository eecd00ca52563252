const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { contributes } = require('../../package.json');
const { sourceStrings } = require('../../scripts/strings');

const ROOT = path.join(__dirname, '../..');
const read = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8');
const english = JSON.parse(read('package.nls.json'));

describe('the manifest', () => {
  it('has a text for each of its keys, and a description for each setting', () => {
    const used = new Set(read('package.json').match(/(?<="%)[\w.]+(?=%")/g));
    assert.deepEqual([...used].sort(), Object.keys(english).sort());
    assert.deepEqual(
      Object.values(contributes.configuration.properties).filter(({ markdownDescription }) => !markdownDescription),
      [],
    );
  });

  it("has at most eight items in the chat's menu", () => {
    const items = contributes.menus['view/title'].filter(
      ({ when, group }) => when.includes('cursorAcp.chat') && !group.startsWith('navigation'),
    );
    assert.ok(items.length <= 8, `It has ${items.length}.`);
  });

  it('is what the manual lists', () => {
    const documented = new Set(read('docs/settings.md').match(/cursorAcp\.\w+/g));
    // These repeat other commands for menus.
    const commands = contributes.commands.map(({ command }) => command).filter((id) => !id.includes('.sidebar.'));
    assert.deepEqual(
      [...documented].sort(),
      [...commands, ...Object.keys(contributes.configuration.properties)].sort(),
    );
  });
});

for (const language of ['zh-cn', 'zh-tw']) {
  describe(`the ${language} translation`, () => {
    const fixedParts = (text) => (text.match(/\{\d\}|\]\([^)]+\)/g) ?? []).sort();
    const assertComplete = (file, sources) => {
      const translated = JSON.parse(read(file));
      assert.deepEqual(Object.keys(translated).sort(), Object.keys(sources).sort());
      for (const [key, text] of Object.entries(sources)) {
        assert.ok(translated[key], key);
        assert.deepEqual(fixedParts(translated[key]), fixedParts(text), key);
      }
    };

    it('has every text of the source, and no other', () =>
      assertComplete(
        `l10n/bundle.l10n.${language}.json`,
        Object.fromEntries(sourceStrings().map((text) => [text, text])),
      ));

    it('has every text of the manifest', () => assertComplete(`package.nls.${language}.json`, english));
  });
}
