import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import type { Services } from '../../agent/client';
import { approvalsIn, mcpPath, readServers, type McpServer } from '../../agent/cursor/config/mcp';
import { globalRulesPath, projectRulesPaths, readRules, revokeRule } from '../../agent/cursor/config/rules';
import { CursorProvider } from '../../agent/cursor/provider';
import { runOnce } from '../../agent/launch/run-once';
import { Failure } from '../../agent/problems';
import type { Chat } from '../../api/conversation';
import type { CursorPorts, CursorSetup, McpFile, RulesFile, SavedRules } from '../../api/cursor/setup';
import type { TerminalRunner } from '../../api/ports';
import { Emitter } from '../../base/emitter';
import { existsSync } from '../../base/fs';
import { Chats } from '../../chat/chats';
import { BrokenConfig } from '../../files/config-file';
import { isBusy } from '../../model/status/status';
import { own } from '../own-chat';
import { retryBlocked } from '../setup';
import { McpWatch } from './mcp-watch';

interface Parts extends CursorPorts {
  chats: Chats;
  cursor: CursorProvider;
  watch: McpWatch;
  services: Services;
  runInTerminal: TerminalRunner;
  currentFolder: () => string | null;
}

export function cursorSetupOf(parts: Parts): CursorSetup {
  const { chats, cursor, watch, credentials, projectVerdicts } = parts;
  const stepReached = new Emitter<'hasFoundCli' | 'hasSignedIn'>();
  chats.onSessionOpen(({ link }) => {
    for (const step of link.provider === cursor ? (['hasFoundCli', 'hasSignedIn'] as const) : [])
      stepReached.fire(step);
  });
  chats.onStatus(({ chat, change }) => {
    if (chat.link.provider === cursor && change.conversation?.blocker?.kind === 'signIn')
      stepReached.fire('hasFoundCli');
  });
  const folderOf = (chat: Chat): string | null => chat.trustedFolder ?? parts.currentFolder();
  return {
    onStepReached: stepReached.on,
    onMcpNews: watch.onNews,
    tryProgram: (file) => cursor.tryProgram(file),
    async approveEndpoint(chat, endpoint) {
      const {
        conversation: { blocker },
        timeline,
      } = own(chat);
      if (blocker?.kind !== 'endpoint' || timeline.mask.text(blocker.endpoint) !== endpoint) return;
      await credentials.approve(blocker.endpoint);
      retryBlocked(chats, 'endpoint');
    },
    async judgeProjectRules(chat, rules, accepted) {
      const {
        conversation: { blocker },
        timeline,
      } = own(chat);
      const { folder } = chat.status.identity;
      if (blocker?.kind !== 'projectRules' || folder === null) return;
      if (!isDeepStrictEqual(timeline.mask.deep(blocker.rules), rules)) return;
      await projectVerdicts.set(folder, { rules: blocker.rules, denies: blocker.denies, accepted });
      retryBlocked(chats, 'projectRules');
    },
    async mcpFilesFor(chat) {
      const [folder, { home }] = [folderOf(chat), cursor.machine];
      const user = await mcpFileIn(home, folder ?? home, parts);
      if (folder === null) return { user };
      return {
        user,
        project: { ...(await mcpFileIn(folder, folder, parts)), approvals: () => watch.approvals(folder) },
      };
    },
    savedRulesFor: (chat) => savedRulesIn(folderOf(chat), parts),
  };
}

async function mcpFileIn(root: string, cwd: string, parts: Parts): Promise<McpFile> {
  const { files, redactor } = parts.services;
  const servers = await readServers(files, root);
  if (servers instanceof BrokenConfig) return { path: mcpPath(root), servers };
  return {
    path: mcpPath(root),
    servers: servers.map((server) => ({
      ...server,
      target: redactor.mask.text(server.target),
      approve: () => approve(server, cwd, parts),
      logIn: () => logIn(server, cwd, parts),
    })),
  };
}

async function approve({ name, digest }: McpServer, folder: string, { cursor, services, watch }: Parts): Promise<void> {
  const now = await readServers(services.files, folder);
  if (now instanceof BrokenConfig || !now.some((other) => other.digest === digest))
    throw new Error(t('The entry has changed meanwhile, so it was not approved. Look at it again.'));
  const cli = await cursor.cli();
  const { ok, output } = await runOnce(cli, ['mcp', 'enable', asArgument(name)], folder);
  // The CLI can refuse and still exit with 0.
  if (!ok || (await approvalsIn(cli, folder))(name) === 'unapproved')
    throw new Failure(t("Cursor's CLI did not approve the server."), services.redactor.mask.text(output));
  watch.announce({ type: 'approved', name }, folder);
}

async function logIn({ name }: McpServer, cwd: string, { cursor, watch, runInTerminal }: Parts): Promise<void> {
  const cli = await cursor.cli();
  const code = await runInTerminal({ ...cli, args: [...cli.args, 'mcp', 'login', asArgument(name)] }, cwd);
  if (code !== 0) throw new Error(t('The sign-in in the terminal did not finish.'));
  watch.announce({ type: 'loggedIn', name });
}

function asArgument(name: string): string {
  if (name.startsWith('-')) throw new Error(t('The CLI would take "{0}" for a flag. Rename the server.', name));
  return name;
}

async function savedRulesIn(folder: string | null, parts: Parts): Promise<SavedRules> {
  const { cursor, projectVerdicts } = parts;
  const global = await rulesFileAt(globalRulesPath(cursor.machine), parts);
  if (folder === null) return { global, project: [] };
  const project = await Promise.all(
    projectRulesPaths(folder)
      .filter(existsSync)
      .map((path) => rulesFileAt(path, parts)),
  );
  const verdict = projectVerdicts.get(folder);
  return {
    global,
    project,
    verdict: verdict && { accepted: verdict.accepted, forget: () => projectVerdicts.set(folder, undefined) },
  };
}

async function rulesFileAt(path: string, { chats, cursor, services: { files } }: Parts): Promise<RulesFile> {
  const found = await readRules(files, path);
  if (found instanceof BrokenConfig) return { path, rules: found };
  const revoke = async (kind: 'allow' | 'deny', text: string): Promise<boolean> => {
    // Also beforehand, since a running Cursor may write its copy of the rules back.
    await chats.renewAgents(cursor.name);
    await revokeRule(files, path, kind, text);
    await chats.renewAgents(cursor.name);
    return chats.withAgent(cursor.name).some(({ status }) => isBusy(status.conversation));
  };
  const rules = (['allow', 'deny'] as const).flatMap((kind) =>
    [...new Set(found[kind])].map((text) => ({ kind, text, revoke: () => revoke(kind, text) })),
  );
  return { path, rules };
}
