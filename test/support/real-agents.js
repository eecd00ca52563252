// Real agents, set up to talk to a scripted model and to nothing else.
const fs = require('node:fs');
const path = require('node:path');
const { opencode, qwenCode } = require('./downloads');

function writeJson(file, value) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

function offline({ root }, url) {
  return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost', TMPDIR: root };
}

const Qwen = {
  allow: 'Allow',
  asksForEditorTools: true,
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  edit: (file_path, old_string, new_string) => ({ tool: 'edit', input: { file_path, old_string, new_string } }),
  editorTool: (name) => `mcp__editor-tools__${name}`,
  shell: (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } }),

  install(profile, url) {
    writeJson(path.join(profile.home, '.qwen', 'settings.json'), {
      security: { auth: { selectedType: 'openai' } },
      tools: { approvalMode: 'default', todoWrite: { enabled: true } },
      general: { enableAutoUpdate: false, preventSystemSleep: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      ui: { enableFollowupSuggestions: false },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    });
    const env = {
      ...offline(profile, url),
      OPENAI_API_KEY: 'not-a-real-key',
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_MODEL: 'scripted',
      QWEN_USAGE_STATISTICS_ENABLED: '0',
      QWEN_TELEMETRY_ENABLED: '0',
      QWEN_CODE_DISABLE_PRECONNECT: '1',
      QWEN_CODE_NO_RELAUNCH: 'true',
    };
    return { command: 'node', args: [qwenCode(), '--acp'], env };
  },
};

const Opencode = {
  allow: 'Allow once',
  read: (filePath) => ({ tool: 'read', input: { filePath } }),
  edit: (filePath, oldString, newString) => ({ tool: 'edit', input: { filePath, oldString, newString } }),
  editorTool: (name) => `editor-tools_${name}`,
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),

  install(profile, url) {
    // Without these it installs its plugin package as it starts.
    const config = path.join(profile.home, '.config', 'opencode');
    writeJson(path.join(config, 'package-lock.json'), {
      packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
    });
    fs.mkdirSync(path.join(config, 'node_modules'));
    const features = [
      'AUTOUPDATE',
      'MODELS_FETCH',
      'LSP_DOWNLOAD',
      'DEFAULT_PLUGINS',
      'CLAUDE_CODE',
      'EXTERNAL_SKILLS',
    ];
    const local = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: 'not-a-real-key' },
      models: { scripted: { tool_call: true, limit: { context: 200_000, output: 4096 } } },
    };
    const env = {
      ...offline(profile, url),
      ...Object.fromEntries(features.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      OPENCODE_PURE: '1',
      npm_config_offline: 'true',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'local/scripted',
        small_model: 'local/scripted',
        enabled_providers: ['local'],
        provider: { local },
        permission: { edit: 'ask', bash: 'ask' },
        autoupdate: false,
        share: 'disabled',
        snapshot: false,
        lsp: false,
        formatter: false,
      }),
    };
    return { command: opencode(), args: ['acp'], env };
  },
};

module.exports = { AGENTS: { 'Qwen Code': Qwen, opencode: Opencode } };
