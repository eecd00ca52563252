import { join } from 'node:path';
import type { Services } from './agent/client';
import type { ConfiguredSources } from './agent/configured-provider';
import { CursorProvider, type CursorSources } from './agent/cursor/provider';
import { Providers } from './agent/providers';
import { maskedLog, type Log } from './base/log';
import { Redactor } from './base/redactor';
import { errorMessage } from './base/text';
import { Chats, type ChatsHost } from './chat/chats';
import { History } from './chat/history';
import { Pruner } from './chat/pruner';
import { ProjectRules } from './chat/requests/rules/project-rules';
import { CheckCommands } from './chat/runs/check-commands';
import { ChatStore } from './chat/store/chat-store';
import { Attempts } from './chat/worktrees/attempts';
import { SetUpConsents } from './chat/worktrees/set-up/consents';
import { SetUps } from './chat/worktrees/set-up/set-ups';
import { WorktreeStarter } from './chat/worktrees/starter';
import { Worktrees } from './chat/worktrees/worktrees';
import { Checkouts } from './checkout/checkouts';
import { WorktreeMaker } from './checkout/worktrees/maker';
import { isOnDisk, WorktreeRecords } from './checkout/worktrees/records';
import { FileLister } from './files/file-lister';
import { Git } from './files/git';
import { Attributors } from './review/attribution/attributors';
import { ToolServer } from './tools/tool-server';

/** All that the core needs of the editor, and of the machine that it runs on. */
export interface Ports
  extends
    ConfiguredSources,
    CursorSources,
    Pick<Services, 'files' | 'version' | 'answerTimeoutMs'>,
    Pick<
      ChatsHost,
      | 'workspaceId'
      | 'hasFolder'
      | 'language'
      | 'offersTools'
      | 'saveFiles'
      | 'unsaved'
      | 'idleMs'
      | 'patience'
      | 'runLimits'
    > {
  /** The folder for chats and snapshots, which all windows share. */
  storage: string;
  /** Gets its lines masked. */
  log: Log;
  /** Undefined for the built-in one. */
  defaultAgent(): string | undefined;
  currentFolder(): string | null;
  /** Where the editor finds git, or has been told that it is. */
  gitPaths(): string[];
  /** The setting, as the user wrote it. */
  worktreeRoot(): string;
  copiesIgnoredFiles(): boolean;
}

export interface Core {
  services: Services;
  providers: Providers;
  cursor: CursorProvider;
  chats: Chats;
  history: History;
  store: ChatStore;
  checkCommands: CheckCommands;
  attributors: Attributors;
  pruner: Pruner;
  git: Git;
  lister: FileLister;
  starter: WorktreeStarter;
  worktrees: Worktrees;
  attempts: Attempts;
  /** Whether this window may run anything in a folder: one that is open, or our worktree of one. */
  hasFolder: (folder: string) => boolean;
  /** As the ports', but a worktree has its project's. */
  projectVerdicts: Ports['projectVerdicts'];
  /** Resolves when the worktrees that a killed window left half made are gone. */
  tidied: Promise<void>;
  /** Reads the stored credentials again, so that they are masked before any agent has needed them. */
  learnSecrets(): Promise<void>;
  /** Removes the copies of ignored files that are no longer allowed. */
  checkIgnoredCopies(): Promise<void>;
  dispose(): Promise<unknown>;
}

/** The one wiring of all that lies below the editor, for one window. It reads no chat and starts no agent. */
export function createCore(ports: Ports): Core {
  const redactor = new Redactor();
  const log = maskedLog(ports.log, redactor.forSharing);
  const { storage, files, version, answerTimeoutMs } = ports;
  const services = { log, redactor, files, version, answerTimeoutMs };
  const records = new WorktreeRecords(storage);
  const projectRootOf = (folder: string | null): string | null => {
    const worktree = records.at(folder);
    const isUsable = worktree && !worktree.unfinished && isOnDisk(worktree) && ports.hasFolder(worktree.projectRoot);
    return isUsable ? worktree.projectRoot : null;
  };
  const hasFolder = (folder: string): boolean => ports.hasFolder(folder) || projectRootOf(folder) !== null;
  const projectVerdicts: Ports['projectVerdicts'] = {
    get: (folder) => ports.projectVerdicts.get(projectRootOf(folder) ?? folder),
    set: (folder, verdict) => ports.projectVerdicts.set(projectRootOf(folder) ?? folder, verdict),
  };
  const cursor = new CursorProvider({ ...ports, projectVerdicts }, services);
  const providers = new Providers([cursor], ports, redactor);
  const git = new Git(
    () => ports.machine(),
    () => ports.gitPaths(),
  );
  const lister = new FileLister(git, join(storage, 'empty-repository'));
  const checkouts = new Checkouts(storage, git, lister, {
    isOn: () => ports.copiesIgnoredFiles(),
    hasCredential: (bytes) => redactor.isAnyIn(bytes),
  });
  const checkIgnoredCopies = (): Promise<void> =>
    checkouts.blobs.ignored
      .applyPolicy()
      .then(() => chats.all.forEach(({ changes }) => changes.restores.refresh()))
      .catch((error: unknown) => log.warn(errorMessage(error)));
  redactor.onLearn(() => void checkIgnoredCopies());
  if (!ports.copiesIgnoredFiles()) void checkIgnoredCopies();
  const attributors = new Attributors(checkouts);
  const store = new ChatStore(storage);
  const defaults: ChatsHost['defaults'] = () => ({
    agentName: ports.defaultAgent() ?? providers.builtIn[0].name,
    folder: ports.currentFolder(),
  });
  const chats = new Chats({
    ...ports,
    hasFolder,
    projectRootOf,
    services,
    providers,
    store,
    attributors,
    git,
    toolServer: new ToolServer(ports.language, services),
    defaults,
    projectRules: new ProjectRules(storage),
  });
  const history = new History(chats, store, redactor, providers);
  const maker = new WorktreeMaker({ ...ports, git, records });
  const closing = new AbortController();
  const setUps = new SetUps({ ...ports, redactor, consents: new SetUpConsents(storage) });
  const shared = { ...ports, git, records, maker, setUps, chats, history, store, closed: closing.signal };
  const starter = new WorktreeStarter(shared);
  const worktrees = new Worktrees(shared);
  worktrees.onChange(() => attributors.forgetRemoved());

  const learnSecrets = async (): Promise<void> => {
    try {
      await cursor.learnCredentials();
      for (const { value } of await ports.agentSecrets()) redactor.add(value);
    } catch {
      log.warn('Could not read the secret storage');
    }
  };
  // Not awaited, since a locked keyring can keep it waiting for the user.
  void learnSecrets();

  return {
    services,
    providers,
    cursor,
    chats,
    history,
    store,
    checkCommands: new CheckCommands(storage),
    attributors,
    pruner: new Pruner(chats, store, checkouts, storage, log),
    git,
    lister,
    starter,
    worktrees,
    attempts: new Attempts({ ...shared, starter, worktrees }),
    hasFolder,
    projectVerdicts,
    tidied: maker.tidy().catch((error: unknown) => log.warn(errorMessage(error))),
    learnSecrets,
    checkIgnoredCopies,
    dispose: () => {
      closing.abort();
      return Promise.all([chats.dispose(), providers.dispose()]);
    },
  };
}
