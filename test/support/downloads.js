// Finds or fetches the programs that the tests need. What cannot be had is an error that names the remedy.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');

const CODE_SERVER = '4.114.0';
/** With the oldest VS Code that `engines` allows. */
const OLDEST_CODE_SERVER = '4.100.3';
const QWEN_CODE = '0.24.4';
const OPENCODE = '1.19.5';
const NEW_GIT = '2.56.0';
const WINDOWS_NODE = '22.22.2';
const DEBIAN_WINE = '/usr/lib/wine/wine64';
const ROOT = path.resolve(__dirname, '../..');
const CACHE = path.join(ROOT, '.vscode-test');

function onPath(...names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
}

function run(command, ...args) {
  console.log(`> ${command} ${args.join(' ')}`);
  return spawnSync(command, args, { stdio: ['ignore', 'ignore', 'inherit'] }).status === 0;
}

/** A folder that an interrupted download left behind is fetched again. */
function cached(name, fetch, remedy) {
  const folder = path.join(CACHE, name);
  const receipt = path.join(folder, '.complete');
  if (!fs.existsSync(receipt)) {
    fs.rmSync(folder, { recursive: true, force: true });
    if (!fetch(folder)) throw new Error(`Could not fetch ${name}. ${remedy}`);
    fs.writeFileSync(receipt, '');
  }
  return folder;
}

/** Undefined means that desktop VS Code has to be used. */
function codeServer() {
  if (process.env.CODE_SERVER === 'oldest') return oldestCodeServer();
  const installed = process.env.CODE_SERVER ?? onPath('code-server');
  if (installed || !onPath('micromamba')) return installed;
  const fetch = (folder) =>
    run('micromamba', 'create', '-y', '-p', folder, '-c', 'conda-forge', `code-server=${CODE_SERVER}`);
  const remedy = 'Check that conda-forge can be reached, or set CODE_SERVER to a code-server executable.';
  return path.join(cached(`code-server-${CODE_SERVER}`, fetch, remedy), 'bin', 'code-server');
}

/**
 * It is only on npm, as source, and needs Node 20 and a C++ compiler. Its install script would download from GitHub, so
 * the native modules that the tests need are built one by one, and ripgrep is conda-forge's.
 */
function oldestCodeServer() {
  const fetch = (folder) => {
    const [server, bin] = [path.join(folder, 'lib/node_modules/code-server'), path.join(folder, 'bin')];
    const editor = path.join(server, 'lib/vscode');
    const env = [`PATH=${bin}:${process.env.PATH}`, `npm_config_nodedir=${folder}`, `CPATH=${folder}/include`];
    const npm = (...args) => run('env', ...env, 'npm', ...args);
    const gyp = path.join(folder, 'lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js');
    const compile = (name) => run('env', ...env, 'node', gyp, 'rebuild', '-C', path.join(editor, 'node_modules', name));
    const install = (prefix) => npm('install', '--prefix', prefix, '--omit=dev', '--ignore-scripts');
    return (
      run('micromamba', 'create', '-y', '-p', folder, '-c', 'conda-forge', 'nodejs=20', 'ripgrep') &&
      npm('install', '--global', '--prefix', folder, '--ignore-scripts', `code-server@${OLDEST_CODE_SERVER}`) &&
      [editor, path.join(editor, 'extensions')].every(install) &&
      npm('rebuild', '--prefix', server, 'argon2') &&
      ['@vscode/spdlog', '@parcel/watcher', 'native-watchdog', 'node-pty'].every(compile) &&
      run('install', '-D', path.join(bin, 'rg'), path.join(editor, 'node_modules/@vscode/ripgrep/bin/rg')) &&
      run('ln', '-s', 'node_modules', path.join(editor, 'node_modules.asar'))
    );
  };
  const remedy = 'Install micromamba, make, Python and a C++ compiler, and check that npm can be reached.';
  return path.join(cached(`code-server-${OLDEST_CODE_SERVER}`, fetch, remedy), 'bin', 'code-server');
}

async function desktopCode() {
  try {
    return await require('@vscode/test-electron').downloadAndUnzipVSCode({ cachePath: CACHE });
  } catch (cause) {
    throw new Error('Could not download VS Code. Install micromamba or code-server, or set CODE_SERVER.', { cause });
  }
}

function installAsRoot(...packages) {
  if (process.getuid?.() === 0 && onPath('apt-get') && run('apt-get', 'update'))
    run('apt-get', 'install', '-y', ...packages);
}

/** Without its preloader, one start in a few thousand fails: the heap lands on an address that Windows reserves. */
function wine() {
  const lacksPreloader = fs.existsSync(DEBIAN_WINE) && !fs.existsSync(`${DEBIAN_WINE}-preloader`);
  if (!onPath('wine') || lacksPreloader) installAsRoot('--no-install-recommends', 'wine', 'wine64', 'wine64-preloader');
  if (!onPath('wine')) throw new Error('Could not get Wine. Install version 8 or later, for 64-bit programs.');
  return onPath('wine');
}

function windowsNode() {
  const fetch = (folder) =>
    run(
      'micromamba',
      'create',
      '-y',
      '-p',
      folder,
      '--platform',
      'win-64',
      '-c',
      'conda-forge',
      `nodejs=${WINDOWS_NODE}`,
    );
  const remedy = 'Install micromamba and check that conda-forge can be reached, or set WINDOWS_NODE to a node.exe.';
  return process.env.WINDOWS_NODE ?? path.join(cached(`windows-node-${WINDOWS_NODE}`, fetch, remedy), 'node.exe');
}

/** The file of a git that has reftables, and hooks in its configuration. */
function newGit() {
  const fetch = (folder) => run('micromamba', 'create', '-y', '-p', folder, '-c', 'conda-forge', `git=${NEW_GIT}`);
  const remedy = 'Install micromamba and check that conda-forge can be reached, or set NEW_GIT to git 2.54 or later.';
  return process.env.NEW_GIT ?? path.join(cached(`git-${NEW_GIT}`, fetch, remedy), 'bin', 'git');
}

function gitCrypt() {
  if (!onPath('git-crypt')) installAsRoot('git-crypt');
  if (!onPath('git-crypt')) throw new Error('Could not get git-crypt. Install it.');
  return onPath('git-crypt');
}

function browser() {
  const find = () =>
    process.env.CHROMIUM ??
    onPath('chromium', 'chromium-browser', 'google-chrome') ??
    [chromium.executablePath()].find(fs.existsSync);
  if (!find()) installAsRoot('chromium', 'fonts-noto-cjk');
  if (!find()) run('npx', 'playwright-core', 'install', 'chromium');
  if (!find()) throw new Error('Could not get a browser. Install Chromium, or set CHROMIUM to its executable.');
  return find();
}

function npmPackage(name, version) {
  const fetch = (folder) => run('npm', 'install', '--prefix', folder, '--ignore-scripts', `${name}@${version}`);
  const folder = cached(`${path.basename(name)}-${version}`, fetch, 'Check that the npm registry can be reached.');
  return path.join(folder, 'node_modules', name);
}

function qwenCode() {
  return path.join(npmPackage('@qwen-code/qwen-code', QWEN_CODE), 'cli-entry.js');
}

function opencode() {
  return path.join(npmPackage(`opencode-${process.platform}-${process.arch}`, OPENCODE), 'bin', 'opencode');
}

module.exports = {
  ROOT,
  CACHE,
  codeServer,
  desktopCode,
  browser,
  gitCrypt,
  newGit,
  qwenCode,
  opencode,
  wine,
  windowsNode,
};
