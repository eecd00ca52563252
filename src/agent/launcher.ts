import { t } from '@vscode/l10n';
import type { Services } from './client';
import { cursorLaunch, type CredentialSource } from './cursor/launch';
import { CliLocator } from './cursor/locate';
import { findExecutable, withEnvironment, type Machine } from './executables';
import type { Launch } from './launch';
import { Failure } from './problems';
import { CURSOR, parseSettings } from './settings';

export interface LaunchSources {
  machine(): Machine;
  settings(): unknown;
  credentials: CredentialSource;
}

/** Works out how to start an agent from the settings and credentials as they are now. */
export class Launcher {
  private readonly locator: CliLocator;

  constructor(
    private readonly sources: LaunchSources,
    private readonly services: Services,
  ) {
    this.locator = new CliLocator(services);
  }

  dispose(): Promise<void> {
    return this.locator.dispose();
  }

  async resolve(agentName: string): Promise<Launch> {
    const { redactor } = this.services;
    const settings = parseSettings(this.sources.settings());
    const machine = this.sources.machine();
    redactor.add(machine.env.CURSOR_API_KEY);
    redactor.add(machine.env.CURSOR_AUTH_TOKEN);
    if (agentName === CURSOR) {
      redactor.addFromEnvironment(settings.env);
      return cursorLaunch(settings, machine, this.sources.credentials, this.locator);
    }

    const agent = Object.hasOwn(settings.agents, agentName) ? settings.agents[agentName] : undefined;
    if (!agent) {
      throw new Failure(t('There is no agent named "{0}" in cursorAcp.agents.', agentName), undefined, 'openSettings');
    }
    redactor.addFromEnvironment(agent.env);
    const configured = withEnvironment(machine, agent.env);
    const command = await findExecutable(configured, agent.command);
    if (!command) {
      const text = t('"{0}" was not found. Give an absolute path, or the name of a program on PATH.', agent.command);
      throw new Failure(text, undefined, 'openSettings');
    }
    const { env } = configured;
    return { command, args: agent.args, env, dialect: {}, insecureTls: env.NODE_TLS_REJECT_UNAUTHORIZED === '0' };
  }
}
