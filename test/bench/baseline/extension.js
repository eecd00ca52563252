// The least that a client can do: append the agent's text to a page as plain text, every 16 ms.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const v8 = require('node:v8');
const vm = require('node:vm');
const vscode = require('vscode');

const PAGE = `<textarea id="baseline"></textarea><main style="white-space: pre-wrap"></main><script>
  const [api, field, main] = [acquireVsCodeApi(), ...document.querySelectorAll('textarea, main')];
  field.onkeydown = ({ key }) => key === 'Enter' && (main.replaceChildren(), api.postMessage(field.value));
  onmessage = ({ data }) => main.append(data);
</script>`;

function resolveWebviewView({ webview }) {
  const cwd = vscode.workspace.workspaceFolders[0].uri.fsPath;
  const agent = spawn('cursor-agent', ['acp'], { cwd });
  const send = (method, params) =>
    agent.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
  let [rest, batch] = ['', ''];
  let sessionId;
  const flush = () => {
    void webview.postMessage(batch);
    batch = '';
  };
  agent.stdout.setEncoding('utf8').on('data', (chunk) => {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop();
    for (const { result, params } of lines.map((line) => JSON.parse(line))) {
      const text = params?.update.content?.text ?? '';
      sessionId ??= result?.sessionId;
      if (text && !batch) setTimeout(flush, 16);
      batch += text;
    }
  });
  send('initialize', { protocolVersion: 1, clientCapabilities: {} });
  send('session/new', { cwd, mcpServers: [] });
  webview.onDidReceiveMessage((text) => send('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }));
  webview.options = { enableScripts: true };
  webview.html = PAGE;
}

/** All extensions share this process, so it can weigh the other one. */
function recordHeap() {
  v8.setFlagsFromString('--expose-gc');
  vm.runInNewContext('gc')();
  fs.writeFileSync(path.join(os.homedir(), 'heap'), String(process.memoryUsage().heapUsed));
}

exports.activate = () => {
  vscode.window.registerWebviewViewProvider('baseline.page', { resolveWebviewView });
  vscode.commands.registerCommand('baseline.heap', recordHeap);
};
