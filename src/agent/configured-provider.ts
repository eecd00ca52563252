import { t } from '@vscode/l10n';
import type { AgentSecret } from '../api/ports';
import { existsSync } from '../base/fs';
import type { Redactor } from '../base/redactor';
import { commandLine } from '../base/text';
import { filesMeant, findExecutable, withEnvironment } from '../files/executables';
import type { SignInBlocker, Way } from '../model/status/blocker';
import type { Dialect } from './dialect';
import type { Launch, LaunchSources } from './launch/launch';
import { parseAgent, parseSettings } from './launch/settings';
import { programFor } from './launch/windows';
import { Failure } from './problems';
import type { AgentProvider, SetupCheck, SignInCause } from './provider';

export interface ConfiguredSources extends LaunchSources {
  agentSecrets(): Promise<AgentSecret[]>;
}

/** An agent from `cursorAcp.agents`. It speaks plain ACP. */
export class ConfiguredProvider implements AgentProvider {
  readonly badge: string;
  readonly dialect: Dialect = {};

  constructor(
    readonly name: string,
    private readonly sources: ConfiguredSources,
    private readonly redactor: Redactor,
    private readonly withheldVariables: string[],
  ) {
    this.badge = name;
  }

  async launch(): Promise<Launch> {
    const agent = parseAgent(parseSettings(this.sources.settings()), this.name);
    this.redactor.addFromEnvironment(agent.env);
    const withheld = Object.fromEntries(this.withheldVariables.map((name) => [name, undefined]));
    const configured = withEnvironment(this.sources.machine(), { ...withheld, ...agent.env });
    const file = await findExecutable(configured, agent.command);
    if (!file) {
      const text = filesMeant(configured, agent.command).some((path) => existsSync(path))
        ? t('"{0}" is not a program that can be run.', agent.command)
        : t('"{0}" was not found. Give an absolute path, or the name of a program on PATH.', agent.command);
      throw new Failure(text, undefined, 'openSettings');
    }
    const own = (await this.sources.agentSecrets()).filter(({ agent }) => agent === this.name);
    for (const { value } of own) this.redactor.add(value);
    const { env } = withEnvironment(
      configured,
      Object.fromEntries(own.map(({ variable, value }) => [variable, value])),
    );
    const insecureTls = env.NODE_TLS_REJECT_UNAUTHORIZED === '0';
    const { command, args } = programFor(configured, file);
    return { command, args: [...args, ...agent.args], env, publicEnv: configured.env, insecureTls };
  }

  checks(): { program: SetupCheck[]; files: SetupCheck[] } {
    const test = async (): Promise<string> => {
      const { command, args } = await this.launch();
      return commandLine([command, ...args]);
    };
    return { program: [{ subject: this.name, test }], files: [] };
  }

  signInBlocker({ env, publicEnv }: Launch, ways: Way[], cause: SignInCause): SignInBlocker {
    const stored = Object.keys(env).filter((name) => env[name] !== publicEnv[name]);
    const text = t(
      'It was given the stored {0}, and still asks for a sign-in. Choose the way that uses it, or replace it with Set Agent Secret.',
      stored.join(', '),
    );
    return {
      kind: 'signIn',
      title: t('Sign in to {0}', this.name),
      text: cause === 'refused' && stored.length > 0 ? text : undefined,
      ways: [
        ...ways,
        { label: t('Set Agent Secret…'), action: { type: 'setAgentSecret' } },
        { label: t('Retry'), action: { type: 'retry' } },
      ],
    };
  }
}
