const { randomUUID } = require('node:crypto');
const path = require('node:path');
const vscode = require('vscode');
const { Profile } = require('./profile');
const { until } = require('./until');

const extension = vscode.extensions.getExtension('cursor-acp.cursor-acp');
const profile = new Profile(path.dirname(vscode.workspace.workspaceFolders[0].uri.fsPath));

/** The extension as the tests inside its own host see it. */
const host = {
  extension,
  profile,
  stage: profile.stage,
  activeAtStart: extension.isActive,

  get chat() {
    return extension.exports.chats.activeOrNew();
  },

  command: (name, ...args) => vscode.commands.executeCommand(`cursorAcp.${name}`, ...args),

  configure: (name, value) => vscode.workspace.getConfiguration('cursorAcp').update(name, value, true),

  entries: (kind) => host.chat.timeline.state.range().entries.filter((entry) => entry.kind === kind),

  start(script, argument) {
    const text = `Prompt ${randomUUID()}`;
    host.stage.script(text, script, argument);
    host.chat.sendDraft(text);
  },

  async run(script, argument) {
    host.start(script, argument);
    // A turn in which the script says nothing counts as failed.
    await until(() => ['idle', 'failed'].includes(host.chat.status.conversation.phase));
  },

  async openDirty(name, typed) {
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(profile.file(name)));
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), typed));
    return editor.document;
  },
};

/** Gives each test of a suite a new chat. */
function useHost() {
  beforeEach(async () => {
    await host.command('newChat');
    await until(() => host.chat.status.options.current.length > 0 && !host.chat.status.conversation.connecting);
  });
  afterEach(() => host.stage.assertProtocolKept());
  return host;
}

module.exports = { host, useHost };
