const { RpcError } = require('./wire');

const MODES = [
  { value: 'agent', name: 'Agent', description: 'Full agent capabilities with tool access' },
  { value: 'plan', name: 'Plan', description: 'Designs before it builds' },
  { value: 'ask', name: 'Ask', description: 'Answers without editing' },
];
const MODELS = [
  { value: 'default', name: 'Auto' },
  { value: 'scripted-large', name: 'Scripted Large' },
  { value: 'scripted-small', name: 'Scripted Small' },
];
const EFFORTS = ['low', 'high'].map((value) => ({ value, name: value === 'low' ? 'Low' : 'High' }));

/** The mode and model. As in Cursor, a chosen model becomes the default of later processes. */
class Options {
  parameterized = false;
  values = { mode: 'agent', effort: 'high' };

  constructor(stage) {
    this.stage = stage;
    this.values.model = this.#models.find(({ value }) => value === stage.read('model'))?.value ?? 'default';
  }

  get configOptions() {
    const select = (id, name, category, options, currentValue = this.values[id]) => ({
      id,
      name,
      category,
      type: 'select',
      currentValue,
      options,
    });
    const models = this.#models.map(({ value, name }) => ({ value: this.#modelId(value), name }));
    const fast = {
      id: 'fast',
      name: 'Fast',
      category: 'speed',
      type: 'boolean',
      currentValue: this.values.fast ?? false,
    };
    const hasEffort = this.parameterized && this.values.model === 'scripted-large';
    return [
      select('mode', 'Mode', 'mode', this.#modes),
      select('model', 'Model', 'model', models, this.#modelId(this.values.model)),
      ...(hasEffort ? [select('effort', 'Effort', 'thought_level', EFFORTS)] : []),
      ...(this.hasSwitch ? [fast] : []),
    ];
  }

  get sessionSettings() {
    if (this.stage.behaviour.listsNoOptions) return {};
    const { configOptions } = this;
    const availableModes = this.#modes.map(({ value, ...rest }) => ({ id: value, ...rest }));
    const availableModels = configOptions[1].options.map(({ value, name }) => ({ modelId: value, name }));
    return {
      modes: { currentModeId: this.values.mode, availableModes },
      models: { currentModelId: configOptions[1].currentValue, availableModels },
      configOptions: this.stage.behaviour.older ? undefined : configOptions,
    };
  }

  set(id, value) {
    if (id === 'fast' && typeof value === 'boolean') return void (this.values.fast = value);
    if (!this.configOptions.find((option) => option.id === id)?.options?.some((choice) => choice.value === value)) {
      throw new RpcError(-32602, 'Invalid params', { message: `Invalid ${id} value: ${value}` });
    }
    this.values[id] = value.replace('[]', '');
    if (id === 'model' && this.stage.behaviour.modelResetsMode) this.values.mode = 'agent';
    if (id === 'model') this.stage.write('model', this.values.model);
  }

  get #modes() {
    return MODES.filter(({ value }) => value !== this.stage.behaviour.retiredMode);
  }

  get #models() {
    return MODELS.filter(({ value }) => value !== this.stage.behaviour.retiredModel);
  }

  #modelId(model) {
    return this.parameterized ? model : `${model}[]`;
  }
}

module.exports = { Options };
