import { t } from '@vscode/l10n';
import { findExecutable, withEnvironment, type Machine } from '../../files/executables';
import { CURSOR } from '../../model/agents';
import type { Services } from '../client';
import { serverValues } from '../cursor/config/mcp';
import { judgeProjectRules, type Verdicts } from '../cursor/config/project-rules';
import { cursorCli, cursorLaunch, type CredentialSource } from '../cursor/launch';
import { CliLocator } from '../cursor/locate';
import { Failure } from '../problems';
import type { Launch } from './launch';
import type { Command } from './process';
import { endAllRuns } from './run-once';
import { parseAgent, parseSettings } from './settings';

export interface LaunchSources {
  machine(): Machine;
  settings(): unknown;
  credentials: CredentialSource;
  /** The variables that are stored for another agent. Also makes their values known to the redactor. */
  secretsOf(agentName: string): Promise<Record<string, string>>;
  projectVerdicts: Verdicts;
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

  async dispose(): Promise<void> {
    await Promise.all([this.locator.dispose(), endAllRuns()]);
  }

  /** The machine as Cursor's CLI sees it. */
  get cursorMachine(): Machine {
    return withEnvironment(this.sources.machine(), parseSettings(this.sources.settings()).env);
  }

  cursorCli(): Promise<Command> {
    const settings = parseSettings(this.sources.settings());
    this.services.redactor.addFromEnvironment(settings.env);
    return cursorCli(settings, this.sources.machine(), this.locator);
  }

  /** An agent may echo the settings of its MCP servers. */
  async learnServerSecrets(folder: string | null): Promise<void> {
    const { redactor, files } = this.services;
    const { home, env } = this.sources.machine();
    for (const root of folder === null ? [home] : [folder, home]) {
      for (const values of await serverValues(files, root, env)) redactor.addForeign(values);
    }
  }

  async resolve(agentName: string, folder: string): Promise<Launch> {
    const { redactor, files } = this.services;
    const { credentials, projectVerdicts } = this.sources;
    const settings = parseSettings(this.sources.settings());
    const machine = this.sources.machine();
    redactor.add(machine.env.CURSOR_API_KEY);
    redactor.add(machine.env.CURSOR_AUTH_TOKEN);
    if (agentName === CURSOR) {
      await this.learnServerSecrets(folder);
      return cursorLaunch(await this.cursorCli(), machine, credentials, () =>
        judgeProjectRules(folder, files, projectVerdicts),
      );
    }

    const agent = parseAgent(settings, agentName);
    redactor.addFromEnvironment(agent.env);
    const configured = withEnvironment(machine, {
      CURSOR_API_KEY: undefined,
      CURSOR_AUTH_TOKEN: undefined,
      ...agent.env,
    });
    const command = await findExecutable(configured, agent.command);
    if (!command) {
      const text = t('"{0}" was not found. Give an absolute path, or the name of a program on PATH.', agent.command);
      throw new Failure(text, undefined, 'openSettings');
    }
    const { env } = withEnvironment(configured, await this.sources.secretsOf(agentName));
    const insecureTls = env.NODE_TLS_REJECT_UNAUTHORIZED === '0';
    return { command, args: agent.args, env, publicEnv: configured.env, dialect: {}, insecureTls };
  }
}
