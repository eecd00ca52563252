import { t } from '@vscode/l10n';
import type { CursorPorts } from '../../api/cursor/setup';
import { oneLine } from '../../base/text';
import { BrokenConfig } from '../../files/config-file';
import { variable, withEnvironment, type Machine } from '../../files/executables';
import type { SignInBlocker, Way } from '../../model/status/blocker';
import type { Services } from '../client';
import type { Command } from '../launch/command';
import type { Launch, LaunchSources } from '../launch/launch';
import { runOnce } from '../launch/run-once';
import { parseSettings } from '../launch/settings';
import { Failure } from '../problems';
import type { BuiltInProvider, Caveat, SetupCheck, SignInCause } from '../provider';
import { cursorCaveats } from './config/caveats';
import { mcpPath, readServers, serverValues } from './config/mcp';
import { judgeProjectRules } from './config/project-rules';
import { cursorDialect } from './dialect';
import { cursorCli, cursorLaunch, WITHOUT_PROJECT_RULES } from './launch';
import { CliLocator } from './locate';
import { CREDENTIAL_VARIABLES, cursorSignIn } from './sign-in';

export class CursorProvider implements BuiltInProvider {
  readonly name = 'Cursor';
  readonly badge = null;
  readonly dialect = cursorDialect;
  readonly credentialVariables = Object.values(CREDENTIAL_VARIABLES);
  private readonly locator: CliLocator;

  constructor(
    private readonly sources: LaunchSources & CursorPorts,
    private readonly services: Services,
  ) {
    this.locator = new CliLocator(services);
  }

  /** The machine as the CLI sees it. */
  get machine(): Machine {
    return withEnvironment(this.sources.machine(), parseSettings(this.sources.settings()).env);
  }

  /** The CLI with its root flags, ready for a subcommand. */
  async cli(): Promise<Command> {
    const settings = parseSettings(this.sources.settings());
    this.services.redactor.addFromEnvironment(settings.env);
    return cursorCli(settings, this.sources.machine(), this.locator);
  }

  async launch(folder: string): Promise<Launch> {
    const { credentials, projectVerdicts } = this.sources;
    await this.learnSecrets(folder);
    const launch = await cursorLaunch(await this.cli(), this.sources.machine(), credentials, () =>
      judgeProjectRules(folder, this.services.files, projectVerdicts),
    );
    for (const name of this.credentialVariables) this.services.redactor.add(launch.env[name]);
    return launch;
  }

  signInBlocker(launch: Launch, ways: Way[], cause: SignInCause): SignInBlocker {
    return cursorSignIn(launch, ways, cause);
  }

  async signOut(): Promise<void> {
    const { ok, output } = await runOnce(await this.cli(), ['logout'], this.sources.machine().home);
    if (!ok) throw new Failure(t('The agent could not sign out.'), output);
  }

  async learnCredentials(): Promise<void> {
    const { redactor } = this.services;
    for (const name of this.credentialVariables) redactor.add(this.sources.machine().env[name]);
    for (const secret of Object.values(await this.sources.credentials.read())) redactor.add(secret);
  }

  async learnSecrets(folder: string | null): Promise<void> {
    const { redactor, files } = this.services;
    for (const root of this.rootsOf(folder)) {
      for (const values of await serverValues(files, root, this.sources.machine().env)) redactor.addForeign(values);
    }
  }

  caveats(folder: string | null): Promise<Caveat[]> {
    const flags = parseSettings(this.sources.settings()).cliArgs;
    const isDeclined = folder !== null && this.sources.projectVerdicts.get(folder)?.accepted === false;
    const readsProjectConfig = !isDeclined && !flags.includes(WITHOUT_PROJECT_RULES);
    return cursorCaveats({ files: this.services.files, machine: this.machine, flags, folder, readsProjectConfig });
  }

  /** Fails unless the file answers as Cursor's CLI. */
  tryProgram(file: string): Promise<string> {
    return this.locator.prove(withEnvironment(this.sources.machine(), { PATH: variable(this.machine, 'PATH') }), file);
  }

  checks(folder: string | null): { program: SetupCheck[]; files: SetupCheck[] } {
    const { home } = this.sources.machine();
    const version = async (): Promise<string> => {
      const command = await this.cli();
      const { ok, output } = await runOnce(command, ['--version'], home);
      if (!ok) throw new Failure(oneLine(output, 200) || t('It failed without an error message.'), command.command);
      return `${oneLine(output, 60)} · ${command.command}`;
    };
    const serversIn = (root: string): SetupCheck => ({
      subject: root === home ? t('Your mcp.json') : t("This project's mcp.json"),
      remedy: 'mcp',
      test: async () => {
        const servers = await readServers(this.services.files, root);
        if (servers instanceof BrokenConfig)
          throw new Error(t('Line {0}: {1} ({2})', servers.line, servers.reason, servers.path));
        return servers.length === 1
          ? t('1 server, in {0}', mcpPath(root))
          : t('{0} servers, in {1}', servers.length, mcpPath(root));
      },
    });
    return { program: [{ subject: t("Cursor's CLI"), test: version }], files: this.rootsOf(folder).map(serversIn) };
  }

  dispose(): Promise<void> {
    return this.locator.dispose();
  }

  /** The folders whose `.cursor` applies. */
  private rootsOf(folder: string | null): string[] {
    const { home } = this.sources.machine();
    return [...new Set([folder ?? home, home])];
  }
}
