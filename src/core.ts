import { join } from 'node:path';
import type { Services } from './agent/client';
import { CursorProvider } from './agent/cursor/provider';
import { Providers } from './agent/providers';
import type { CursorPorts, CursorSetup } from './api/cursor/setup';
import type { Features } from './api/features';
import type { Ports } from './api/ports';
import type { Subscription } from './base/emitter';
import { maskedLog } from './base/log';
import { Redactor } from './base/redactor';
import { errorMessage } from './base/text';
import { LineAuthors } from './chat/authors/line-authors';
import { LineIndex } from './chat/authors/line-index';
import type { ChatHost } from './chat/chat';
import { Chats } from './chat/chats';
import { HiddenChats } from './chat/hidden-chats';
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
import { Trust } from './checkout/trust';
import { WorktreeMaker } from './checkout/worktrees/maker';
import { WorktreeRecords } from './checkout/worktrees/records';
import { conversationsOf } from './features/conversation/conversations';
import { Mentions } from './features/conversation/mentions';
import { Pages } from './features/conversation/pages';
import { ProjectFiles } from './features/conversation/project-files';
import { answer } from './features/conversation/queries';
import { McpWatch } from './features/cursor/mcp-watch';
import { cursorSetupOf } from './features/cursor/setup';
import { historyOf } from './features/history';
import { inEditorOf } from './features/in-editor';
import { Instructions } from './features/instructions';
import { reviewOf } from './features/review/review';
import { setupOf } from './features/setup';
import { worktreesOf } from './features/worktrees/worktrees';
import { FileLister } from './files/file-lister';
import { Git } from './files/git';
import { isWithin } from './files/paths';
import { Attributors } from './review/attribution/attributors';
import { ToolServer } from './tools/tool-server';

/** How long the core waits for things, and how far a run goes. */
type Limits = Pick<Services, 'answerTimeoutMs'> & Pick<ChatHost, 'patience' | 'runLimits'>;

const LIMITS: Limits = {
  answerTimeoutMs: 60_000,
  patience: { silenceMs: 60_000, stopMs: 5000, questionMs: 50_000, aftermathMs: 2000 },
  runLimits: { rounds: 5, ms: 60 * 60_000 },
};

export interface Core {
  features: Features;
  cursorSetup: CursorSetup;
  /** What the features are made of, for the tests. */
  parts: ChatParts & WorktreeParts;
  /** Brings back the chats that were open, and returns why any could not be. */
  start(): Promise<string[]>;
  dispose(): Promise<unknown>;
}

interface ChatParts {
  services: Services;
  git: Git;
  lister: FileLister;
  records: WorktreeRecords;
  trust: Trust;
  cursor: CursorProvider;
  projectVerdicts: CursorPorts['projectVerdicts'];
  providers: Providers;
  checkouts: Checkouts;
  attributors: Attributors;
  store: ChatStore;
  chats: Chats;
  hidden: HiddenChats;
  history: History;
  pruner: Pruner;
}

interface WorktreeParts {
  starter: WorktreeStarter;
  worktrees: Worktrees;
  attempts: Attempts;
  /** Resolves when the worktrees that a killed window left half made are gone. */
  tidied: Promise<void>;
}

/** The one wiring of all that lies below the editor, for one window. It reads no chat and starts no agent. */
export function createCore(ports: Ports, cursorPorts: CursorPorts, limits = LIMITS): Core {
  const { storage, workspace, files, language, context, runInTerminal } = ports;
  const closing = new AbortController();
  const chatParts = wireChats(ports, cursorPorts, limits);
  const parts = { ...chatParts, ...wireWorktrees(ports, chatParts, closing.signal) };
  const { services, git, lister, trust, cursor, projectVerdicts, providers, checkouts, attributors, store } = parts;
  const { chats, hidden, history, pruner, starter, worktrees, attempts } = parts;
  const { log, redactor } = services;

  const checkIgnoredCopies = (): Promise<void> =>
    checkouts.blobs.ignored
      .applyPolicy()
      .then(() => chats.all.forEach(({ changes }) => changes.restores.refresh()))
      .catch((error: unknown) => log.warn(errorMessage(error)));
  redactor.onLearn(() => void checkIgnoredCopies());
  if (!ports.settings.copiesIgnoredFiles()) void checkIgnoredCopies();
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

  const projectFiles = new ProjectFiles(lister, context, trust.hasFolder);
  const instructions = new Instructions(lister, ports.decode, () => ports.machine().home);
  const mentions = new Mentions(
    projectFiles,
    instructions,
    history,
    context,
    trust.hasFolder,
    ports.files,
    redactor.forSharing,
  );
  const pages = new Pages(
    chats,
    { log, answer: (chat, query) => answer(chat, query, { chats, history, mentions, projectFiles }) },
    (file) => worktrees.folderHolding(file),
  );
  const watch = new McpWatch(chats, cursor, services);
  const checkCommands = new CheckCommands(storage);
  const { credentials } = cursorPorts;
  const { currentFolder, folders: openFolders } = workspace;
  const { blobs } = checkouts;
  const index = new LineIndex(join(storage, 'chats'), store, blobs);
  const authors = new LineAuthors({ chats, store, history, blobs, index, unsaved: ports.unsaved });
  const folderOf = (file: string): string | undefined =>
    worktrees.folderHolding(file) ??
    openFolders()
      .toSorted((a, b) => b.length - a.length)
      .find((one) => isWithin(one, file));
  let pruning: Subscription | undefined;
  return {
    features: {
      conversations: conversationsOf({
        chats,
        store,
        mentions,
        pages,
        projectFiles,
        checkCommands,
        runInTerminal,
        context: { git, files, language },
      }),
      review: reviewOf({ chats, hidden, attributors, git }),
      inEditor: inEditorOf({ chats, hidden, providers, authors, git, files, language, folderOf }),
      worktrees: worktreesOf({
        chats,
        worktrees,
        starter,
        attempts,
        providers,
        pages,
        history,
        hidden,
        git,
        isOpen: trust.isOpen,
      }),
      history: historyOf({ chats, history, pruner, openFolders }),
      setup: setupOf({ chats, hidden, providers, instructions, redactor, git, learnSecrets, checkIgnoredCopies }),
      log,
    },
    cursorSetup: cursorSetupOf({
      chats,
      cursor,
      watch,
      services,
      credentials,
      projectVerdicts,
      runInTerminal,
      currentFolder,
    }),
    parts,
    start() {
      pruning = pruner.schedule();
      return chats.restore();
    },
    dispose() {
      closing.abort();
      pruning?.dispose();
      watch.dispose();
      return Promise.all([chats.dispose(), hidden.dispose(), providers.dispose()]);
    },
  };
}

function wireChats(
  ports: Ports,
  cursorPorts: CursorPorts,
  { answerTimeoutMs, patience, runLimits }: Limits,
): ChatParts {
  const { storage, version, machine, settings, workspace, files, unsaved, language, agentSecrets } = ports;
  const redactor = new Redactor();
  const log = maskedLog(ports.log, redactor.forSharing);
  const services = { log, redactor, files, version, answerTimeoutMs };
  const git = new Git(machine, settings.gitPaths);
  const records = new WorktreeRecords(storage);
  const trust = new Trust(workspace.folders, records);
  const { hasFolder, hasFolderNow, projectRootOf } = trust;

  // A worktree has its project's.
  const projectVerdicts: CursorPorts['projectVerdicts'] = {
    get: (folder) => cursorPorts.projectVerdicts.get(projectRootOf(folder) ?? folder),
    set: (folder, verdict) => cursorPorts.projectVerdicts.set(projectRootOf(folder) ?? folder, verdict),
  };
  const { credentials } = cursorPorts;
  const cursor = new CursorProvider({ machine, settings: settings.launch, credentials, projectVerdicts }, services);
  const providers = new Providers([cursor], { machine, settings: settings.launch, agentSecrets }, services);

  const lister = new FileLister(git, join(storage, 'empty-repository'));
  const checkouts = new Checkouts(storage, git, lister, {
    isOn: settings.copiesIgnoredFiles,
    hasCredential: (bytes) => redactor.isAnyIn(bytes),
  });
  const attributors = new Attributors(checkouts);
  const store = new ChatStore(storage);
  const chat: ChatHost = {
    services,
    providers,
    machine,
    git,
    files,
    unsaved,
    language,
    attributors,
    hasFolder,
    hasFolderNow,
    patience,
    runLimits,
    openFolders: workspace.folders,
    saveFiles: workspace.saveFiles,
    offersTools: settings.offersTools,
    toolServer: new ToolServer(language, services),
    projectRules: new ProjectRules(storage),
  };
  const chats = new Chats({
    chat,
    store,
    projectRootOf,
    workspaceId: workspace.id,
    idleMs: settings.idleMs,
    defaults: () => ({ agentName: settings.defaultAgent() ?? cursor.name, folder: workspace.currentFolder() }),
  });
  const hidden = new HiddenChats(chat);
  const history = new History(chats, store, redactor, providers, hidden);
  const pruner = new Pruner(chats, store, checkouts, storage, log);
  return {
    services,
    git,
    lister,
    records,
    trust,
    cursor,
    projectVerdicts,
    providers,
    checkouts,
    attributors,
    store,
    chats,
    hidden,
    history,
    pruner,
  };
}

function wireWorktrees(
  { storage, machine, settings: { worktreeRoot }, workspace: { currentFolder, saveFiles }, files, unsaved }: Ports,
  {
    services: { log, redactor },
    git,
    records,
    trust: { isOpen: hasFolder },
    attributors,
    store,
    chats,
    history,
    hidden,
  }: ChatParts,
  closed: AbortSignal,
): WorktreeParts {
  const maker = new WorktreeMaker({ git, files, records, machine, worktreeRoot });
  const setUps = new SetUps({ files, machine, redactor, consents: new SetUpConsents(storage) });
  const starter = new WorktreeStarter({ git, chats, maker, setUps, closed, hasFolder, currentFolder, saveFiles });
  const worktrees = new Worktrees({ git, chats, maker, setUps, closed, hasFolder, records, history, store, unsaved });
  worktrees.onChange(() => attributors.forgetRemoved());
  const attempts = new Attempts({ starter, worktrees, records, history, hidden, store });
  return {
    starter,
    worktrees,
    attempts,
    tidied: maker.tidy().catch((error: unknown) => log.warn(errorMessage(error))),
  };
}
