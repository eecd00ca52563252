// The rules of Windows and macOS, as far as they can be tried on any machine.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { globalRulesPath } = require('../../src/agent/cursor/config/rules');
const { lineForCmd, programFor, treeKiller } = require('../../src/agent/launch/windows');
const { withoutFolder } = require('../../src/base/text');
const { Spellings } = require('../../src/checkout/spellings');
const { thisMachine } = require('../../src/files/executables');
const { findGit } = require('../../src/files/find-git');
const { whenFree } = require('../../src/files/held-files');
const { nameOnDisk, onItsDrive } = require('../../src/files/paths');
const { mayFold, speller } = require('../../src/files/spelling');
const { uncommittedChanges } = require('../../src/files/git-diffs');
const { explainLinkFailure } = require('../../src/files/whole-file');
const { chatTest } = require('../support/headless');
const { NO_LINKS, notUnderWine } = require('../support/platform');

const [NFC, NFD] = ['NFC', 'NFD'].map((form) => 'Café'.normalize(form));
const failure = (code) => Object.assign(new Error(code), { code });

/** Holds the files, and finds each under all the spellings that `same` maps to one. */
function volumeOf(files, same) {
  const all = files.flatMap((file) => file.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/')));
  return {
    namesIn: (parent) =>
      all.filter((one) => same(one.replace(/[^/]+$/, '')) === same(parent)).map((one) => one.split('/').at(-1)),
    has: (file) => all.some((one) => same(one) === same(file)),
  };
}
const MAC = (name) => name.normalize().toLowerCase();
const MAC_WITH_CASE = (name) => name.normalize();
const WINDOWS = (name) => name.toLowerCase();
const LINUX = (name) => name;

describe('the spelling of a path', () => {
  const files = [`${NFD}/Menu.md`, 'Src/a.ts'];
  const asked = [`${NFC}/Menu.md`, `${NFD}/menu.md`, 'src/A.ts', 'src/new/b.ts'];
  for (const [name, same, spelled] of [
    ['a usual Mac', MAC, [files[0], files[0], 'Src/a.ts', 'Src/new/b.ts']],
    ['a Mac that heeds case', MAC_WITH_CASE, [files[0], ...asked.slice(1)]],
    ['Windows', WINDOWS, [asked[0], files[0], 'Src/a.ts', 'Src/new/b.ts']],
    ['Linux', LINUX, asked],
  ])
    it(`is folded only as far as the volume of ${name} does`, () => {
      assert.deepEqual(asked.map(speller(volumeOf(files, same))), spelled);
    });

  it('is looked into on Linux only on a mount that folds', () => {
    assert.deepEqual(
      [LINUX, WINDOWS].map((same) => mayFold(volumeOf(files, same), 'linux')),
      [false, true],
    );
  });

  it("is the disk's in a listing, and git's when git is asked", async () => {
    const spellings = new Spellings(volumeOf(files, MAC), 'darwin');
    const listed = [];
    await spellings.respell(
      async (each) => [`${NFC}/Menu.md`, 'Src/a.ts'].forEach((file) => each(file)),
      (file) => listed.push(file),
    );
    assert.deepEqual(listed, files);
    assert.deepEqual(
      files.map((file) => spellings.gitNameOf(file)),
      [`${NFC}/Menu.md`, 'Src/a.ts'],
    );
  });

  it('keeps a mapped drive, unless a link leads off it', () => {
    const realpath = (given) => given.replace(/^n:\\out/, '\\\\other\\share').replace(/^n:/i, '\\\\server\\share');
    assert.equal(onItsDrive('n:\\work\\a.ts', realpath), 'N:\\work\\a.ts');
    assert.equal(onItsDrive('n:\\out\\a.ts', realpath), '\\\\other\\share\\a.ts');
  });

  notUnderWine(NO_LINKS, chatTest)('is one through a link, as /var is /private/var', async (app) => {
    const link = path.join(app.profile.root, 'link');
    fs.symlinkSync(app.profile.project, link);
    app.folder = link;
    await app.run((turn) => turn.edit('greet.js', 'agent\n'));
    assert.equal(nameOnDisk(link, app.profile.file('greet.js')), 'greet.js');
    assert.equal(app.attributors.of(link), app.attributors.of(app.profile.project));
    await app.reload(() => (app.folder = app.profile.project));
    assert.deepEqual(app.pending, { 'greet.js': 'edit' });
    await app.undo();
    assert.match(app.profile.read('greet.js'), /Hello/);
  });

  for (const [folder, title, short] of [
    ['c:\\Users\\张 三\\app', 'Edit `C:\\users\\张 三\\App\\src\\a.ts`', 'Edit `src\\a.ts`'],
    ['c:\\work', 'Read C:/work/a.ts', 'Read a.ts'],
    ['/var/folders/x/app', 'Read /private/var/folders/x/app/a.ts', 'Read a.ts'],
    ['/private/tmp/app', 'Read /tmp/app/a.ts', 'Read a.ts'],
    [`/Users/me/${NFD}`, `Read /users/me/${NFC}/a.ts`, 'Read a.ts'],
    ['/home/me/app', 'Read /home/me/App/a.ts', 'Read /home/me/App/a.ts'],
    ['/app', 'Write /etc/app/a.conf', 'Write /etc/app/a.conf'],
  ])
    it(`in the title "${title}" is "${short}"`, () => assert.equal(withoutFolder(title, folder), short));
});

describe('a change that the system refuses', () => {
  for (const [platform, code, attempts] of [
    ['win32', 'EPERM', 3],
    ['win32', 'EBUSY', 3],
    ['win32', 'EACCES', 3],
    ['win32', 'ENOENT', 1],
    ['darwin', 'EPERM', 1],
  ])
    it(`is tried ${attempts} times for ${code} on ${platform}`, async () => {
      let made = 0;
      const change = async () => (++made < 3 ? Promise.reject(failure(code)) : 'done');
      const outcome = await whenFree(() => 'missing', change, platform).catch((error) => error.code);
      assert.deepEqual([made, outcome], [attempts, attempts === 3 ? 'done' : code]);
    });

  it('names Developer Mode for a link on Windows', () => {
    assert.match(explainLinkFailure(failure('EPERM'), 'win32').message, /Developer Mode/);
    assert.equal(explainLinkFailure(failure('EPERM'), 'darwin').message, 'EPERM');
  });
});

describe('git', () => {
  const probes = (files, hasTools) => ({
    isExecutable: async (file) => files.includes(file),
    hasDeveloperTools: async () => hasTools,
  });
  const mac = { platform: 'darwin', home: '/Users/me', env: { PATH: '/usr/bin:/opt/homebrew/bin' } };

  it('is found where the editor says, then on PATH, then where Windows installs it', async () => {
    const windows = { platform: 'win32', home: 'C:\\me', env: { Path: 'C:\\bin', ProgramFiles: 'C:\\Program Files' } };
    const files = ['D:\\git\\git.exe', 'C:\\bin\\git.exe', 'C:\\Program Files\\Git\\cmd\\git.exe'];
    for (const [index, file] of files.entries()) {
      const there = probes([...files.slice(index), 'C:\\bin\\git.cmd']);
      assert.equal(await findGit(windows, ['.\\git.exe', 'D:\\git\\git.exe'], there), file);
    }
    await assert.rejects(findGit(windows, [], probes([])), /Install it, or set git\.path/);
  });

  it("is not Apple's stub, unless the developer tools are there", async () => {
    const both = ['/usr/bin/git', '/opt/homebrew/bin/git'];
    assert.equal(await findGit(mac, [], probes(both, true)), both[0]);
    assert.equal(await findGit(mac, [], probes(both, false)), both[1]);
    await assert.rejects(findGit(mac, [], probes([both[0]], false)), /xcode-select --install/);
  });

  chatTest("is run with the user's configuration variables", async (app) => {
    app.profile.write('../ignore', 'secret\n');
    const file = path.join(app.profile.root, 'ignore');
    Object.assign(app.machine.env, {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'core.excludesFile',
      GIT_CONFIG_VALUE_0: file,
    });
    app.profile.write('secret', '');
    const files = await app.core.lister.list(app.folder);
    assert.deepEqual([files.includes('greet.js'), files.includes('secret')], [true, false]);
  });

  notUnderWine('the stand-in for git is no program', chatTest)(
    'from git.path that distrusts the repository is not taken for no repository',
    async (app) => {
      const git = path.join(app.profile.home, 'distrustful-git');
      fs.writeFileSync(git, '#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec git "$@"\n', { mode: 0o755 });
      app.git('init');
      app.gitPaths = [git];
      for (const text of ['one\n', 'two\n']) await app.run((turn, given) => turn.edit('greet.js', given), text);
      const remedy = /belongs to another user\. If you do, run: git config --global --add safe\.directory /;
      const [notice, ...others] = app.entries('notice');
      assert.deepEqual([notice.level, others, app.pending], ['warning', [], { 'greet.js': 'edit' }]);
      assert.match(notice.detail, remedy);
      await assert.rejects(uncommittedChanges(app.core.git, app.folder), remedy);
    },
  );
});

describe('a program that we start', () => {
  it("is ended on Windows with all that it started, by the system's own taskkill", () => {
    assert.deepEqual(treeKiller({ platform: 'win32', env: { SystemRoot: 'D:\\Win' } }, 42), {
      command: 'D:\\Win\\System32\\taskkill.exe',
      args: ['/pid', '42', '/t', '/f'],
    });
  });

  it("gets none of the editor's own variables", () => {
    const dropped = ['ELECTRON_RUN_AS_NODE', 'ELECTRON_NO_ASAR', 'VSCODE_PID', 'VSCODE_IPC_HOOK', 'SNAP', 'SNAP_NAME'];
    const kept = ['VSCODE_PORTABLE', 'VSCODE_IPC_HOOK_CLI', 'SNAPSHOT_DIR'];
    const added = [...dropped, ...kept].filter((name) => !(name in process.env));
    for (const name of added) process.env[name] = '1';
    const { env } = thisMachine();
    for (const name of added) delete process.env[name];
    assert.deepEqual(
      [...dropped, ...kept].filter((name) => name in env),
      kept,
    );
  });

  it('is run by PowerShell if it is a script of that', () => {
    assert.deepEqual(programFor({ platform: 'win32', env: { SYSTEMROOT: 'D:\\Win' } }, 'C:\\张 三\\a.ps1'), {
      command: 'D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe',
      args: ['-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', 'C:\\张 三\\a.ps1'],
    });
  });

  it('has its arguments kept from cmd.exe', () => {
    const line = lineForCmd({ command: 'C:/a b/x.exe', args: ['-v', '%PATH%', 'say "a|b"', 'end \\'] });
    assert.equal(line, String.raw`"C:\a b\x.exe" -v ^"^%PATH^%^" ^"say \^"a^|b\^"^" ^"end \\^"`);
  });

  for (const [platform, home, xdg, usual] of [
    ['darwin', '/Users/me', '/xdg', '/Users/me/.cursor/cli-config.json'],
    ['win32', 'C:\\me', 'D:\\xdg', 'C:\\me\\.cursor\\cli-config.json'],
  ])
    it(`has Cursor's configuration where the CLI keeps it on ${platform}`, () => {
      const { join } = platform === 'win32' ? path.win32 : path.posix;
      const pathWith = (env) => globalRulesPath({ platform, home, env });
      assert.equal(pathWith({}), usual);
      assert.equal(pathWith({ XDG_CONFIG_HOME: xdg }), join(xdg, 'cursor', 'cli-config.json'));
      assert.equal(pathWith({ XDG_CONFIG_HOME: xdg, CURSOR_CONFIG_DIR: home }), join(home, 'cli-config.json'));
    });
});

describe('the desktop editor', () => {
  notUnderWine('it loads the source through esbuild')(
    "is read through Node's own fs, and not through Electron's",
    () => {
      const script = `
      const Module = require('node:module');
      const load = Module._load;
      const original = { ...require('node:fs'), lstatSync: () => 'original' };
      Module._load = (name, ...rest) => (name === 'original-fs' ? original : load(name, ...rest));
      process.versions.electron = '39.0.0';
      process.stdout.write(require('./src/files/paths').lstatOrUndefined('app.asar'));`;
      assert.equal(
        String(execFileSync(process.execPath, ['--require', './test/support/bundle', '--eval', script])),
        'original',
      );
    },
  );
});
