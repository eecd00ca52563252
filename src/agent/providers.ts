import type { Redactor } from '../base/redactor';
import { ConfiguredProvider, type ConfiguredSources } from './configured-provider';
import { endAllRuns } from './launch/run-once';
import { agentSchema, parseSettings } from './launch/settings';
import type { AgentProvider, BuiltInProvider } from './provider';

/** Finds the provider of an agent by its name. */
export class Providers {
  constructor(
    /** The first is the default. */
    readonly builtIn: [BuiltInProvider, ...BuiltInProvider[]],
    private readonly sources: ConfiguredSources,
    private readonly redactor: Redactor,
  ) {}

  /** The command is missing from an entry that is not valid. */
  get configured(): { name: string; command?: string }[] {
    return Object.entries(parseSettings(this.sources.settings()).agents)
      .filter(([name]) => !this.builtIn.some((provider) => provider.name === name))
      .map(([name, entry]) => ({ name, command: agentSchema.safeParse(entry).data?.command }));
  }

  /** A name that nothing is configured for fails only when its agent is started, so that its chats can be read. */
  named(name: string): AgentProvider {
    const withheld = this.builtIn.flatMap(({ credentialVariables }) => credentialVariables);
    return (
      this.builtIn.find((provider) => provider.name === name) ??
      new ConfiguredProvider(name, this.sources, this.redactor, withheld)
    );
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.builtIn.map((provider) => provider.dispose()), endAllRuns()]);
  }
}
