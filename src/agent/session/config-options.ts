import { t } from '@vscode/l10n';
import type { SessionSettings } from '../../acp/methods';
import type { WireConfigOption } from '../../acp/updates';
import type { Choice, ConfigOption } from '../../model/status/status';
import type { Dialect } from '../dialect';

/** A session's pickers. Agents offer them as config options, or as the older `modes` and `models`. */
export class ConfigOptions {
  private current: ConfigOption[] = [];
  private older: ConfigOption[] = [];

  constructor(
    private readonly onChange: (options: ConfigOption[]) => void,
    private readonly dialect: Dialect,
  ) {}

  get all(): ConfigOption[] {
    const offered = (option: ConfigOption): boolean =>
      this.current.some(({ id, category }) => id === option.id || category === option.category);
    const note = this.dialect.modelNote?.();
    return [...this.older.filter((option) => !offered(option)), ...this.current].map((option) =>
      option.category === 'model' ? { ...option, note } : option,
    );
  }

  isConfigOption(id: string): boolean {
    return this.current.some((option) => option.id === id);
  }

  take({ configOptions, modes, models }: SessionSettings): void {
    // One of Cursor's setters answers with an empty list, which does not mean that the pickers are gone.
    if (configOptions?.length) this.current = configOptions.map(fromWire);
    if (modes ?? models) this.older = olderOptions({ modes, models });
    this.onChange(this.all);
  }

  select(matches: (option: ConfigOption) => boolean, value: string): void {
    const selected = (option: ConfigOption): ConfigOption => (matches(option) ? { ...option, value } : option);
    this.current = this.current.map(selected);
    this.older = this.older.map(selected);
    this.onChange(this.all);
  }
}

function toChoice(value: string, from: { name?: string; description?: string }, group?: string): Choice {
  return { value, name: from.name ?? value, description: from.description, group };
}

function fromWire(option: WireConfigOption): ConfigOption {
  const { id, name = id, category = id === 'mode' || id === 'model' ? id : undefined } = option;
  const common = { id, name, category, value: String(option.currentValue) };
  if (!('options' in option)) {
    const choices = [toChoice('true', { name: t('On') }), toChoice('false', { name: t('Off') })];
    return { ...common, choices, isSwitch: true };
  }
  const choices = option.options.flatMap((item) =>
    'value' in item ? [toChoice(item.value, item)] : item.options.map((one) => toChoice(one.value, one, item.name)),
  );
  return { ...common, choices };
}

function olderOptions({ modes, models }: SessionSettings): ConfigOption[] {
  const options: ConfigOption[] = [];
  if (modes) {
    const choices = modes.availableModes.map((mode) => toChoice(mode.id, mode));
    options.push({ id: 'mode', name: t('Mode'), category: 'mode', value: modes.currentModeId, choices });
  }
  if (models) {
    const choices = models.availableModels.map((model) => toChoice(model.modelId, model));
    options.push({ id: 'model', name: t('Model'), category: 'model', value: models.currentModelId, choices });
  }
  return options;
}
