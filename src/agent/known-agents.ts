import type { KnownAgent } from '../api/setup';

interface Listing extends Omit<KnownAgent, 'command'> {
  /** Where its installers put it, the usual place first. */
  commands: [string, ...string[]];
}

/** The agents that Add Agent offers by name, each with its makers' own install command. */
export const KNOWN_AGENTS: Listing[] = [
  {
    name: 'Claude',
    commands: ['claude-agent-acp'],
    args: [],
    install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    secret: 'ANTHROPIC_API_KEY',
  },
  {
    name: 'Codex',
    commands: ['codex-acp'],
    args: [],
    install: 'npm install -g @agentclientprotocol/codex-acp',
    secret: 'OPENAI_API_KEY',
  },
  {
    name: 'Gemini CLI',
    commands: ['gemini'],
    args: ['--acp'],
    install: 'npm install -g @google/gemini-cli',
    secret: 'GEMINI_API_KEY',
  },
  {
    name: 'Qwen Code',
    commands: ['qwen'],
    args: ['--acp'],
    install: 'npm install -g @qwen-code/qwen-code',
    secret: 'OPENAI_API_KEY',
  },
  {
    name: 'opencode',
    commands: ['opencode', '~/.opencode/bin/opencode'],
    args: ['acp'],
    install: 'npm install -g opencode-ai',
  },
];
