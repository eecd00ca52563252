const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');
const { eventually, until } = require('../support/until');

function write(root, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
}

const chips = (app) => app.status.draft.attachments.map(({ label, text }) => ({ label, text }));

async function withCommands(app) {
  await app.chat.connect();
  await until(() => app.status.connection.commands.length > 0);
}

describe('instructions', () => {
  chatTest('lists those of the project and the home folder, also where git ignores them', async (app) => {
    write(app.folder, {
      '.gitignore': '.cursor/\nnode_modules/\n',
      'AGENTS.md': '# Our ways\n',
      'web/AGENTS.md': '',
      'node_modules/x/AGENTS.md': '',
      '.cursor/rules/ts/样式.mdc': '\uFEFF---\r\ndescription: "Style: short"\r\nglobs: *.ts\r\n---\r\nBody\r\n',
      '.cursor/rules/empty.mdc': '---\ndescription:\nglobs:\n---\n\nFirst line\n',
      '.cursor/rules/old.md': '',
      '.claude/commands/ship it.md': '',
      '.agents/skills/deploy/SKILL.md': '---\nname: deploy\ndescription: >-\n  Ships\n  it\n---\n',
      '.agents/skills/deploy/notes/SKILL.md': '',
    });
    write(app.profile.home, { '.codex/AGENTS.md': 'Be brief', '.cursor/skills/mine/SKILL.md': '' });
    fs.symlinkSync(
      path.join(app.profile.home, '.cursor/skills'),
      path.join(app.profile.home, '.codex/skills'),
      'junction',
    );
    const listed = await app.features.setup.instructions(app.chat);
    assert.deepEqual(
      listed.map(({ scope, kind, name, shortPath, description, caveat }) =>
        [scope, kind, name, shortPath, caveat ?? description].join(' | '),
      ),
      [
        'project | guide | AGENTS.md | AGENTS.md | Our ways',
        'project | guide | AGENTS.md | web/AGENTS.md | ',
        'project | rule | empty | .cursor/rules/empty.mdc | First line',
        'project | rule | old | .cursor/rules/old.md | Cursor ignores it. A rule must end in .mdc.',
        'project | rule | 样式 | .cursor/rules/ts/样式.mdc | Style: short',
        'project | command | ship it | .claude/commands/ship it.md | It cannot be called, because its name has a space.',
        'project | skill | deploy | .agents/skills/deploy/SKILL.md | Ships it',
        'home | guide | AGENTS.md | .codex/AGENTS.md | Be brief',
        'home | skill | mine | .cursor/skills/mine/SKILL.md | ',
      ],
    );
  });

  chatTest('creates one, and never writes over it', async (app) => {
    const create = () => app.features.setup.createInstruction(app.chat, { kind: 'skill', scope: 'home', name: 'tidy' });
    const file = await create();
    assert.equal(file, path.join(app.profile.home, '.cursor', 'skills', 'tidy', 'SKILL.md'));
    assert.match(fs.readFileSync(file, 'utf8'), /^---\nname: tidy\n/);
    fs.writeFileSync(file, 'Mine');
    assert.equal(fs.readFileSync(await create(), 'utf8'), 'Mine');
  });

  chatTest('creates nothing outside the project, and replaces no link', async (app) => {
    const create = (kind) => app.features.setup.createInstruction(app.chat, { kind, scope: 'project', name: 'tidy' });
    const outside = path.join(app.profile.root, 'outside');
    fs.mkdirSync(outside);
    fs.symlinkSync(outside, app.profile.file('.cursor'), 'junction');
    for (const kind of ['rule', 'command', 'skill']) await assert.rejects(create(kind), /outside the chat's folder/);
    assert.deepEqual(fs.readdirSync(outside), []);

    fs.symlinkSync(app.profile.file('absent'), app.profile.file('AGENTS.md'), 'junction');
    assert.ok(fs.lstatSync(await create('guide')).isSymbolicLink());
  });

  chatTest('lists a rule once in a circle of links', async (app) => {
    write(app.folder, { '.cursor/rules/one.mdc': '' });
    const rules = app.profile.file('.cursor/rules');
    for (const name of ['a', 'b', 'c']) fs.symlinkSync(rules, path.join(rules, name), 'junction');
    const listed = await app.features.setup.instructions(app.chat);
    assert.deepEqual(
      listed.map(({ shortPath }) => shortPath),
      ['.cursor/rules/one.mdc'],
    );
  });

  chatTest("attaches no other file of the project in a skill's name", async (app) => {
    write(app.folder, { '.env': 'Private', '.cursor/skills/simplify/notes.md': '' });
    fs.symlinkSync('../../../.env', app.profile.file('.cursor/skills/simplify/SKILL.md'));
    await withCommands(app);
    await app.click('draft', { text: '/simplify ' });
    await app.chat.draft.settled();
    assert.deepEqual(chips(app), []);
  });

  chatTest("sends a skill's file after the text, for as long as its chip shows", async (app) => {
    write(app.profile.home, { '.cursor/skills/simplify/SKILL.md': 'From home' });
    write(app.folder, { '.cursor/skills/simplify/SKILL.md': 'Earlier', '.agents/skills/simplify/SKILL.md': 'Cut it' });
    await withCommands(app);
    const type = async (text) => (await app.click('draft', { text }), app.chat.draft.settled());
    await type('/simplify ');
    assert.deepEqual(chips(app), [{ label: 'simplify/SKILL.md', text: 'Cut it' }]);
    await type('/simplify-more');
    assert.deepEqual(chips(app), []);

    await type('/simplify greet.js');
    await app.click('detach', { id: app.status.draft.attachments[0].id });
    assert.deepEqual([app.status.draft.text, chips(app)], ['/simplify greet.js', []]);

    await type('');
    await type('/simplify greet.js');
    app.stage.script('/simplify', (turn) => turn.say('Done.'));
    await app.click('send', { text: '/simplify greet.js' });
    await eventually(() => assert.deepEqual(app.stage.prompts, ['/simplify greet.js']));
    assert.match(app.stage.received('session/prompt')[0].prompt[1].text, /SKILL\.md.*\n```\nCut it\n```$/);
  });

  chatTest('attaches nothing for a command, an unlisted name, or a link out of the project', async (app) => {
    write(app.profile.home, { 'private/SKILL.md': 'Private' });
    write(app.folder, {
      '.cursor/commands/review.md': '',
      '.cursor/skills/review/SKILL.md': '',
      '.cursor/skills/unlisted/SKILL.md': '',
    });
    fs.symlinkSync(path.join(app.profile.home, 'private'), app.profile.file('.cursor/skills/simplify'), 'junction');
    await withCommands(app);
    for (const text of ['/review ', '/unlisted ', '/simplify ']) {
      await app.click('draft', { text });
      await app.chat.draft.settled();
      assert.deepEqual(chips(app), [], text);
    }
  });
});
