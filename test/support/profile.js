const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { isWindows } = require('./platform');
const { Stage } = require('./stage');

const QUIET_EDITOR = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'comments.openView': 'never',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Default Dark Modern',
  'chat.disableAIFeatures': true,
  'extensions.ignoreRecommendations': true,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
  'git.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'files.simpleDialog.enable': true,
  'window.dialogStyle': 'custom',
};

/** A throw-away home, project and editor profile, which keep the tests away from a developer's own CLI. */
class Profile {
  constructor(root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-')))) {
    this.root = root;
    this.home = path.join(root, 'home');
    this.bin = path.join(root, 'bin');
    this.project = path.join(root, 'sample-project');
    this.userData = path.join(root, 'user-data');
    this.extensions = path.join(root, 'extensions');
    this.stage = new Stage(path.join(root, 'stage'));
  }

  /** With the scripted agent on PATH as `cursor-agent`. */
  static create() {
    const profile = new Profile();
    profile.stage.install(profile.bin);
    // The stand-in for git needs only to be found.
    if (isWindows) write(path.join(profile.bin, 'git.exe'), '');
    else fs.symlinkSync(process.execPath, path.join(profile.bin, 'node'));
    if (process.env.TEST_GIT) profile.provide('git', process.env.TEST_GIT);
    // The extension host takes its PATH from a login shell.
    write(path.join(profile.home, '.profile'), `export PATH='${profile.env.PATH}'\n`);
    profile.resetProject();
    profile.configure({});
    return profile;
  }

  get env() {
    const { DISPLAY, XAUTHORITY, SystemRoot, ComSpec, PATHEXT, WINE_TEST_SPOOL } = process.env;
    if (isWindows) {
      const PATH = [this.bin, path.dirname(process.execPath), path.dirname(ComSpec)].join(';');
      return { HOME: this.home, USERPROFILE: this.home, PATH, SystemRoot, ComSpec, PATHEXT, WINE_TEST_SPOOL };
    }
    return {
      HOME: this.home,
      PATH: `${this.bin}:/usr/bin:/bin`,
      SHELL: '/bin/sh',
      LANG: 'C.UTF-8',
      DISPLAY,
      XAUTHORITY,
    };
  }

  get editorArguments() {
    return ['--user-data-dir', this.userData, '--extensions-dir', this.extensions];
  }

  /** Puts a program first on PATH. */
  provide(name, file) {
    // No link, since a test may write over it.
    fs.writeFileSync(path.join(this.bin, name), `#!/bin/sh\nexec '${file}' "$@"\n`, { mode: 0o755 });
  }

  resetProject() {
    fs.cpSync(path.join(__dirname, 'sample-project'), this.project, { recursive: true });
  }

  /** A server reads machine-scoped settings from a file of their own. */
  configure(settings) {
    for (const scope of ['User', 'Machine']) {
      write(
        path.join(this.userData, scope, 'settings.json'),
        JSON.stringify({ ...QUIET_EDITOR, ...settings }, undefined, 2),
      );
    }
  }

  file(name) {
    return path.join(this.project, name);
  }

  read(name) {
    return fs.readFileSync(this.file(name), 'utf8');
  }

  write(name, content) {
    write(this.file(name), content);
  }

  has(name) {
    return fs.existsSync(this.file(name));
  }

  chatFolders() {
    const chats = path.join(this.userData, 'User', 'globalStorage', 'cursor-acp.cursor-acp', 'chats');
    return fs.readdirSync(chats).map((id) => path.join(chats, id));
  }

  /** The transcripts that the extension has stored. */
  storedChats() {
    const files = this.chatFolders().map((folder) => path.join(folder, 'transcript.jsonl'));
    return files.filter((file) => fs.existsSync(file)).map((file) => fs.readFileSync(file, 'utf8'));
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

module.exports = { Profile };
