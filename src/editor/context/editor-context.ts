import * as vscode from 'vscode';
import type { EditorContext } from '../../api/ports';
import { readPause } from './debugger';
import { LastCommands } from './last-command';
import { symbolAttachment, symbolsIn } from './symbols';

export function editorContext(lastCommands: LastCommands, subscriptions: { dispose(): unknown }[]): EditorContext {
  return {
    searchRulesFor(folder) {
      const settings = vscode.workspace.getConfiguration(undefined, vscode.Uri.file(folder));
      const excludes = { ...settings.get<object>('files.exclude'), ...settings.get<object>('search.exclude') };
      return {
        excludes: Object.entries(excludes).flatMap(([glob, on]) => (on === true && glob ? glob : [])),
        usesIgnoreFiles: settings.get('search.useIgnoreFiles') !== false,
      };
    },
    allFilesIn: async (folder) =>
      (await vscode.workspace.findFiles(new vscode.RelativePattern(vscode.Uri.file(folder), '**'))).map(
        ({ fsPath }) => fsPath,
      ),
    onFilesChange(listener) {
      const watcher = vscode.workspace.createFileSystemWatcher('**');
      watcher.onDidCreate((uri) => !uri.path.includes('/.git/') && listener());
      watcher.onDidChange((uri) => uri.path.endsWith('/.gitignore') && listener());
      const subscription = vscode.Disposable.from(
        watcher,
        vscode.workspace.onDidChangeConfiguration(() => listener()),
      );
      subscriptions.push(subscription);
      return subscription;
    },
    symbols: symbolsIn,
    symbolAttachment,
    lastCommand: () => lastCommands.attachment(),
    pause: readPause,
  };
}
