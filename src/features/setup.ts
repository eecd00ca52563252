import { t } from '@vscode/l10n';
import { Providers } from '../agent/providers';
import type { Setup, SetupChange } from '../api/setup';
import { explain } from '../base/failure';
import { Redactor } from '../base/redactor';
import { Chats } from '../chat/chats';
import { checkSetup, diagnose } from '../chat/checkup';
import { HiddenChats } from '../chat/hidden-chats';
import { Git } from '../files/git';
import type { Blocker } from '../model/status/blocker';
import type { Instructions } from './instructions';
import { own } from './own-chat';

interface Parts {
  chats: Chats;
  hidden: HiddenChats;
  providers: Providers;
  instructions: Instructions;
  redactor: Redactor;
  git: Git;
  learnSecrets: () => Promise<void>;
  checkIgnoredCopies: () => Promise<void>;
}

export function setupOf(parts: Parts): Setup {
  const { chats, hidden, providers, instructions, redactor, git, learnSecrets, checkIgnoredCopies } = parts;
  const effects: Record<SetupChange, () => unknown> = {
    secrets: learnSecrets,
    ignoredCopies: checkIgnoredCopies,
    launchSettings: () => retryBlocked(chats, 'cliMissing', 'endpoint', 'signIn'),
    folders: () => retryBlocked(chats, 'folderNotOpen'),
    async credentialStored() {
      await learnSecrets();
      retryBlocked(chats, 'signIn');
    },
    async credentialRemoved() {
      // A running agent still has it in its environment.
      await Promise.all(chats.all.flatMap(({ link }) => (link.holdsSecrets ? [link.renew()] : [])));
      retryBlocked(chats, 'signIn', 'endpoint');
    },
  };
  return {
    agents: () => ({ builtIn: providers.builtIn, configured: providers.configured }),
    knownAgents: () => providers.known(),
    tryAgent: (name, agent, stop) =>
      providers.tryOut(name, agent, stop).catch((error: unknown) => {
        throw new Error(redactor.mask.text(explain(error)));
      }),
    instructions: async ({ trustedFolder }) => redactor.mask.deep(await instructions.list(trustedFolder)),
    createInstruction: ({ trustedFolder }, wanted) => instructions.create(trustedFolder, wanted),
    async check({ status }, onFinding, stop) {
      try {
        await hidden.lend(status.identity, async (probe) => {
          stop.addEventListener('abort', () => void probe.dispose());
          for await (const finding of checkSetup(probe, git)) onFinding(finding);
        });
      } catch (error) {
        onFinding(redactor.mask.deep({ subject: t('Settings'), ok: false, ...diagnose(error) }));
      }
    },
    maskForSharing: (text) => redactor.forSharing.text(text),
    async signOut(chat) {
      await own(chat).link.signOut();
      await chats.renewAgents(chat.status.identity.agentName);
    },
    async noteChange(change) {
      await effects[change]();
    },
  };
}

export function retryBlocked(chats: Chats, ...kinds: Blocker['kind'][]): void {
  for (const chat of chats.all) if (kinds.some((kind) => kind === chat.conversation.blocker?.kind)) chat.retry();
}
