import type { AgentCommand, KnownAgent } from '../api/setup';
import { findExecutable } from '../files/executables';
import { Client, type Services } from './client';
import { ConfiguredProvider, type ConfiguredSources } from './configured-provider';
import { KNOWN_AGENTS } from './known-agents';
import { endAllRuns } from './launch/run-once';
import { agentSchema, parseSettings } from './launch/settings';
import type { AgentProvider, BuiltInProvider } from './provider';

/** Finds the provider of an agent by its name. */
export class Providers {
  constructor(
    /** The first is the default. */
    readonly builtIn: [BuiltInProvider, ...BuiltInProvider[]],
    private readonly sources: ConfiguredSources,
    private readonly services: Services,
  ) {}

  /** The command is missing from an entry that is not valid. */
  get configured(): { name: string; command?: string }[] {
    return Object.entries(parseSettings(this.sources.settings()).agents)
      .filter(([name]) => !this.builtIn.some((provider) => provider.name === name))
      .map(([name, entry]) => ({ name, command: agentSchema.safeParse(entry).data?.command }));
  }

  /** A name that nothing is configured for fails only when its agent is started, so that its chats can be read. */
  named(name: string): AgentProvider {
    return this.builtIn.find((provider) => provider.name === name) ?? this.configuredBy(this.sources, name);
  }

  known(): Promise<KnownAgent[]> {
    const machine = this.sources.machine();
    return Promise.all(
      KNOWN_AGENTS.map(async ({ commands, ...agent }) => {
        const found = await Promise.all(commands.map((command) => findExecutable(machine, command)));
        return { ...agent, command: commands.find((_, nth) => found[nth]) };
      }),
    );
  }

  /** For an agent that is not in the settings yet. It runs in the home folder, so that no project has a say. */
  async tryOut(name: string, agent: AgentCommand, stop: AbortSignal): Promise<void> {
    const provider = this.configuredBy({ ...this.sources, settings: () => ({ agents: { [name]: agent } }) }, name);
    const launch = await provider.launch();
    stop.throwIfAborted();
    const peer = { handlerFor: () => undefined, onActivity: () => undefined };
    const client = new Client(launch, this.sources.machine().home, peer, this.services);
    stop.addEventListener('abort', () => void client.stop());
    await client.initialize().finally(() => client.stop());
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.builtIn.map((provider) => provider.dispose()), endAllRuns()]);
  }

  private configuredBy(sources: ConfiguredSources, name: string): ConfiguredProvider {
    const withheld = this.builtIn.flatMap(({ credentialVariables }) => credentialVariables);
    return new ConfiguredProvider(name, sources, this.services.redactor, withheld);
  }
}
