import type { Providers } from '../agent/providers';
import type { Candidate } from '../api/worktrees';
import type { Chat } from '../chat/chat';
import { modelOf } from '../model/status/status';

/** Who else could do a chat's work: the models of its agent, and the other agents. */
export async function candidatesFor(
  chat: Chat,
  providers: Providers,
): Promise<{ models: Candidate[]; agents: Candidate[] }> {
  if (chat.status.options.current.length === 0) await chat.connect();
  const { agentName } = chat.status.identity;
  const model = modelOf(chat.status);
  const models = (model?.choices ?? []).map(({ name, value }) => ({ label: name, agentName, model: value }));
  const agents = [...providers.builtIn, ...providers.configured]
    .filter(({ name }) => name !== agentName || models.length === 0)
    .map(({ name }) => ({ label: name, agentName: name }));
  return { models, agents };
}
