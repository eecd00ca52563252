import * as vscode from 'vscode';
import { pageHtml } from '../../model/page/html';

/** Loads a page into a webview, which can then read the page's own files and nothing else. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, script = 'page.js'): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = pageHtml({
    script,
    urlOf: (file) => webview.asWebviewUri(vscode.Uri.joinPath(root, file)).toString(),
    origin: webview.cspSource,
    language: vscode.env.language,
    translations: vscode.l10n.bundle ?? {},
  });
}
