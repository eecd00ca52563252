// An agent with a note on its model saves each choice as its default, for every project.
import { t } from '@vscode/l10n';
import { errorMessage } from '../base/text';
import { chosenName, modelOf, type ConfigOption } from '../model/status/status';
import type { Chat } from './chat';

/** The model with which a new chat's agent comes up. */
export async function defaultModelOf(chat: Chat): Promise<ConfigOption | undefined> {
  await chat.link.ready();
  return modelOf(chat.status);
}

export async function makeDefault({ link }: Chat, model: ConfigOption, warn: (text: string) => void): Promise<void> {
  try {
    await link.ready();
    link.options.choose(model.id, model.value);
    await link.ready();
  } catch (error) {
    warn(t('The default model could not be set back to {0}. {1}', chosenName(model), errorMessage(error)));
  }
}
