import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Loads a page into a webview, which can then read the page's own files and nothing else. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, script = 'page.js'): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const url = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(root, file)).toString();
  const nonce = randomUUID();
  const { cspSource } = webview;
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${cspSource}; font-src ${cspSource}; img-src data:; worker-src blob:; base-uri 'none'; form-action 'none'`;
  const translations = JSON.stringify(vscode.l10n.bundle ?? {}).replaceAll('<', '\\u003c');
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = `<!DOCTYPE html>
<html lang="${vscode.env.language}">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Cursor ACP</title>
    <link rel="stylesheet" href="${url('style.css')}">
    <script type="application/json" id="translations">${translations}</script>
    <script type="module" nonce="${nonce}" src="${url(script)}"></script>
  </head>
  <body></body>
</html>`;
}
