import { t } from '@vscode/l10n';
import type { Approvals, Conversations } from '../../api/conversation';
import type { Chat } from '../../chat/chat';
import type { ContextHost } from '../../chat/draft/fresh';
import { continueFrom } from '../../chat/hand-over';
import { CheckCommands } from '../../chat/runs/check-commands';
import { ruleLabel } from '../../model/labels/rule-labels';
import { isBusy, projectOf, withChoices, type ConfigOption } from '../../model/status/status';
import { own, writable } from '../own-chat';
import { act, type ActionParts } from './actions';
import { documentOf } from './documents';
import { fileAttachment } from './file-attachments';
import { ProjectFiles } from './project-files';

interface Parts extends ActionParts {
  projectFiles: ProjectFiles;
  checkCommands: CheckCommands;
  context: ContextHost;
}

export function conversationsOf(parts: Parts): Conversations {
  const { chats, store, pages, projectFiles, context } = parts;
  return {
    get active() {
      return chats.active;
    },
    get all() {
      return chats.all;
    },
    get listed() {
      return chats.listed;
    },
    get recent() {
      return chats.recent;
    },
    onChange: chats.onChange,
    onStatus: chats.onStatus,
    onFinished: (listener) =>
      chats.onFinished(({ chat, outcome: { kind } }) =>
        listener({
          chat,
          outcome: kind === 'blocked' ? kind : kind === 'failed' || kind === 'unsendable' ? 'failed' : 'done',
        }),
      ),

    get: (id) => chats.get(id),
    activeOrNew: () => chats.activeOrNew(),
    create: (start) => chats.create(start),
    continueFrom: (old) => continueFrom(chats, own(old)),
    load: (id) => chats.load(id),
    activate: (chat) => void chats.activate(own(chat)),
    async close(chat, confirm) {
      await chats.flush();
      const { conversation, storage } = chat.status;
      const warning = storage.saveProblem
        ? t('This chat could not be saved, so closing it loses its latest part.')
        : isBusy(conversation) && t('This chat is still working. Closing it stops the agent.');
      if (!warning || (await confirm(warning))) await chats.close(own(chat));
    },

    async act(chat, action) {
      await act(own(chat), action, parts);
    },
    async attach(handle, ...sources) {
      const chat = own(handle);
      const resolved = sources.map((source) => () => {
        const given = source();
        return typeof given === 'string' ? fileAttachment(store, chat, given) : given;
      });
      await chat.draft.attach(...resolved);
    },
    optionOf: async (chat, category) => optionOf(writable(chat), category),
    approvalsOf: (chat) => approvalsOf(own(chat)),
    runUntilPassing: async (chat, ask) => runUntilPassing(writable(chat), ask, parts),
    documentOf: (chat, id) => documentOf(own(chat), id, context),
    targetsOf: ({ status }, href) => projectFiles.targetsOf(status.identity.folder, href),

    openPage: (chat, frame) => pages.add(own(chat), frame),
    surround: (news) => pages.surround(news),
  };
}

async function optionOf(chat: Chat, category: 'mode' | 'model'): Promise<ConfigOption> {
  if (chat.status.options.current.length === 0) await chat.connect();
  const option = withChoices(chat.status.options).find((offered) => offered.category === category);
  if (option) return option;
  if (chat.status.conversation.phase !== 'idle' && !chat.link.sessionId)
    throw new Error(t('The agent is not ready. Open the chat to see why.'));
  throw new Error(category === 'mode' ? t('This agent offers no modes.') : t('This agent offers no choice of model.'));
}

async function approvalsOf({ rules, timeline, status }: Chat): Promise<Approvals> {
  const rows: Approvals['rules'] = [];
  const saved = { chat: status.storage.elsewhere ? [] : await rules.of('chat'), project: await rules.followProject() };
  for (const scope of ['chat', 'project'] as const)
    for (const rule of saved[scope])
      rows.push({ scope, label: timeline.mask.text(ruleLabel(rule)), revoke: () => rules.revoke(scope, rule) });
  const isRemembered = saved.project.some(({ kind }) => kind === 'reading');
  return { isRemembered, understandsShell: rules.understandsShell, rules: rows };
}

async function runUntilPassing(
  chat: Chat,
  ask: (last: string) => Promise<string | undefined>,
  { checkCommands }: Parts,
): Promise<boolean> {
  const project = projectOf(chat.status.identity);
  if (isBusy(chat.status.conversation))
    throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
  if (project === null || !chat.trustedFolder) throw new Error(t("This chat's folder is not open"));
  const command = (await ask(await checkCommands.of(project)))?.trim();
  if (!command) return false;
  if (chat.timeline.mask.text(command) === command) await checkCommands.remember(project, command);
  chat.runs.start(command);
  return true;
}
