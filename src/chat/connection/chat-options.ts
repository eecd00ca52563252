import { t } from '@vscode/l10n';
import type { Agent } from '../../agent/agent';
import { Blocked } from '../../agent/problems';
import { chosenName, withChoices, type ConfigOption } from '../../model/status/status';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';

/** The modes in which agents edit as a matter of course. Any other may be all that keeps a chat from editing. */
const EDITING_MODES = ['agent', 'build', 'code', 'default'];

/** A plan mode is none of them: an agent can leave that by itself. */
const READ_ONLY_MODES = ['ask', 'read-only', 'readonly'];

/** The mode option with its read-only choice as its value, if it has one. */
export function readOnlyModeIn(options: readonly ConfigOption[]): ConfigOption | undefined {
  const mode = options.find(isMode);
  const choice = mode?.choices.find(({ value }) => READ_ONLY_MODES.includes(value));
  return mode && choice && { ...mode, value: choice.value };
}

/** A chat's mode, model and other options. They are the chat's, and outlast the agent's process. */
export class ChatOptions {
  /** The one that has been given the chat's options. What another reports are its own defaults. */
  private configured?: Agent;

  constructor(
    private readonly slice: Slice<'options'>,
    private readonly timeline: Timeline,
  ) {}

  isConfigured(agent: Agent): boolean {
    return agent === this.configured;
  }

  /** Follows what an agent says its options are. */
  follow(agent: Agent, current: ConfigOption[]): void {
    if (this.isConfigured(agent) && current.length > 0) this.slice.set({ current });
  }

  /** Notes a choice for `apply`. Returns the option, unless there is nothing to do. */
  choose(id: string, value: string): ConfigOption | undefined {
    const option = withChoices(this.slice.value).find((offered) => offered.id === id);
    if (!option || option.value === value) return undefined;
    this.slice.set({ chosen: { ...this.slice.value.chosen, [id]: value } });
    return option;
  }

  /** Returns the way to take that choice back, unless the user has made another since. */
  switchMode(value: string): () => void {
    const before = withChoices(this.slice.value).find(isMode);
    if (before) this.choose(before.id, value);
    return () => {
      if (before && withChoices(this.slice.value).find(isMode)?.value === value) this.choose(before.id, before.value);
    };
  }

  /** Lets the agent work in whichever mode it comes up in. */
  giveUpMode(): void {
    const { current } = this.slice.value;
    this.forget(withChoices(this.slice.value).filter(isMode));
    this.slice.set({ current: current.filter((option) => !isMode(option)) });
  }

  /** Gives an agent what has been chosen and, if it is new, all the rest. A mode that fails stays chosen. */
  async apply(agent: Agent, only: 'mode' | 'all'): Promise<void> {
    const isNew = !this.isConfigured(agent);
    const { current, chosen } = this.slice.value;
    const mode = current.find(isMode);
    // An agent may reset its mode when another option changes.
    if (mode && only === 'all' && Object.keys(chosen).length > 0)
      this.slice.set({ chosen: { [mode.id]: mode.value, ...chosen } });
    const wanted = withChoices(this.slice.value)
      .filter((option) => (isNew || option.id in this.slice.value.chosen) && (only === 'all' || isMode(option)))
      // The model decides which other options exist, and nothing may come after the mode and change it.
      .sort((a, b) => rankOf(a) - rankOf(b));
    for (const option of wanted) {
      await this.give(agent, option).catch((error: unknown) => {
        if (!isMode(option)) this.forget([option]);
        throw error;
      });
    }
    this.configured = agent;
    this.follow(agent, agent.options);
    this.forget(wanted);
  }

  private async give(agent: Agent, wanted: ConfigOption): Promise<void> {
    const find = (): ConfigOption | undefined =>
      agent.options.find((option) => (isMode(wanted) ? isMode(option) : option.id === wanted.id));
    const offered = find();
    if (offered?.value === wanted.value) return;
    const isOffered = offered?.choices.some(({ value }) => value === wanted.value);
    if (offered && isOffered) await agent.setOption(offered, wanted.value);
    const now = find();
    if (now?.value === wanted.value) return;
    if (isMode(wanted) && !EDITING_MODES.includes(wanted.value))
      throw new Blocked({ kind: 'modeUnavailable', mode: chosenName(wanted), fallback: now && chosenName(now) });
    if (!now || isOffered) return;
    const text = t('{0} is no longer offered, so this chat now uses {1}.', chosenName(wanted), chosenName(now));
    this.timeline.notice({ level: 'warning', text });
    // At once, since a mode that is missing too may yet hold the prompt.
    this.forget([wanted]);
    this.slice.set({ current: this.slice.value.current.map((option) => (option.id === wanted.id ? now : option)) });
  }

  /** A choice that has changed again meanwhile stays. */
  private forget(given: ConfigOption[]): void {
    const chosen = Object.entries(this.slice.value.chosen);
    const left = chosen.filter(([id, value]) => !given.some((option) => option.id === id && option.value === value));
    if (left.length < chosen.length) this.slice.set({ chosen: Object.fromEntries(left) });
  }
}

function isMode({ category }: ConfigOption): boolean {
  return category === 'mode';
}

function rankOf(option: ConfigOption): number {
  return option.category === 'model' ? -1 : Number(isMode(option));
}
