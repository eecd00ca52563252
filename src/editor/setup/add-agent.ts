import { homedir } from 'node:os';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { AgentCommand, KnownAgent, Setup } from '../../api/setup';
import { errorMessage, lastName, wordsOf } from '../../base/text';
import { withStop } from '../review/progress';
import { saveAgent } from '../settings';
import { plain } from '../ui/plain';
import { heading, row } from '../ui/rows';

type Candidate = AgentCommand & { name: string };

/** Leads to an agent that answers, and saves it in the settings. Resolves to its name, unless the user leaves. */
export async function addAgent(setup: Setup): Promise<string | undefined> {
  const { builtIn, configured } = setup.agents();
  const taken = [...builtIn, ...configured].map(({ name }) => name);
  const stateOf = ({ name, command }: KnownAgent): string =>
    taken.includes(name) ? t('Added') : command ? t('Installed') : t('Not installed');
  const items: (vscode.QuickPickItem & { known?: KnownAgent })[] = [
    ...(await setup.knownAgents()).map((known) => ({ known, label: known.name, description: stateOf(known) })),
    heading(''),
    { label: t('Another Command…'), description: t('Any agent that speaks ACP') },
  ];
  const chosen = await vscode.window.showQuickPick(items, { title: t('Add Agent') });
  if (!chosen) return undefined;
  if (!chosen.known) return addTyped(setup, taken);
  return taken.includes(chosen.known.name) ? chosen.known.name : addKnown(setup, chosen.known);
}

async function addKnown(setup: Setup, known: KnownAgent): Promise<string | undefined> {
  const { name, args } = known;
  const command = known.command ?? (await helpToInstall(setup, known));
  if (command === undefined) return undefined;
  const { isSaved, problem } = await tryAndSave(setup, { name, command, args });
  if (problem === undefined) return isSaved ? name : undefined;
  const update = t('Type the Install Command');
  const text = t('{0} did not start. It or your Node.js may be too old. {1}', name, plain(problem, 400));
  const goesOn = (await vscode.window.showErrorMessage(text, update)) && (await leadThroughInstall(known));
  return goesOn ? addKnown(setup, { ...known, command: await commandOf(setup, name) }) : undefined;
}

async function commandOf(setup: Setup, name: string): Promise<string | undefined> {
  return (await setup.knownAgents()).find((agent) => agent.name === name)?.command;
}

/** Resolves to the agent's command, once there is one. */
async function helpToInstall(setup: Setup, known: KnownAgent): Promise<string | undefined> {
  const { name, install } = known;
  const lookAgain = async (): Promise<string | undefined> =>
    (await commandOf(setup, name)) ?? helpToInstall(setup, known);
  const type = async (): Promise<string | undefined> => ((await leadThroughInstall(known)) ? lookAgain() : undefined);
  const locate = async (): Promise<string | undefined> =>
    (await vscode.window.showOpenDialog({ title: t('Locate {0}', name) }))?.[0]?.fsPath;
  const ways = [
    { ...row('terminal', t('Type the Install Command'), { detail: install }), find: type },
    { ...row('refresh', t('Look Again')), find: lookAgain },
    { ...row('folder-opened', t('Locate…')), find: locate },
  ];
  const options = {
    title: t('{0} was not found', name),
    placeHolder: t('The command goes into a terminal, and you press Enter. It needs Node.js 22 or later.'),
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(ways, options))?.find();
}

/** Types the install command into a terminal. Resolves to whether the user goes on afterwards. */
async function leadThroughInstall({ name, install }: KnownAgent): Promise<boolean> {
  const title = t('Install {0}', name);
  const placeHolder = t('Press Enter in the terminal to install {0}, and continue when it has finished.', name);
  // A notification would hide itself before the install ends. The pick comes first, so that the terminal gets the focus.
  const choice = vscode.window.showQuickPick([row('arrow-right', t('Continue'))], {
    title,
    placeHolder,
    ignoreFocusOut: true,
  });
  // In the home folder, no project's `.npmrc` can choose what is installed.
  const terminal = vscode.window.createTerminal({ name: title, cwd: homedir() });
  terminal.show();
  terminal.sendText(install, false);
  return (await choice) !== undefined;
}

/** A command that fails comes back in the box, with the reason. */
async function addTyped(
  setup: Setup,
  taken: string[],
  last?: { line: string; ownName?: string; problem: string },
): Promise<string | undefined> {
  const common = { title: t('Add Agent'), ignoreFocusOut: true };
  const line = await vscode.window.showInputBox({
    ...common,
    value: last?.line,
    prompt: last?.problem ?? t('The command that starts it as an ACP agent. Put a path with spaces in quotes.'),
    placeHolder: 'goose acp',
    validateInput: (text) =>
      /^\s*\w+=/.test(text) ? t('Leave variables out. Set Agent Secret stores a key afterwards.') : undefined,
  });
  const [command, ...args] = wordsOf(line ?? '');
  if (line === undefined || !command) return undefined;
  const suggested = lastName(command).replace(/\.\w+$/, '');
  const typed = await vscode.window.showInputBox({
    ...common,
    value: last?.ownName ?? suggested,
    prompt: t('Its name in your chats.'),
    validateInput: (text) => (taken.includes(text.trim()) ? t('Another agent has this name.') : undefined),
  });
  const name = typed?.trim();
  if (!name) return undefined;
  const { isSaved, problem } = await tryAndSave(setup, { name, command, args });
  if (problem === undefined) return isSaved ? name : undefined;
  return addTyped(setup, taken, { line, ownName: name === suggested ? undefined : name, problem: plain(problem, 400) });
}

/** It has neither been saved nor has a problem if the user has cancelled. */
async function tryAndSave(
  setup: Setup,
  { name, ...agent }: Candidate,
): Promise<{ isSaved: boolean; problem?: string }> {
  const failure = await withStop(t('Trying {0}…', plain(name)), (stop) =>
    setup.tryAgent(name, agent, stop).then(
      () => undefined,
      (error: unknown) => ({ problem: stop.aborted ? undefined : errorMessage(error) }),
    ),
  );
  if (failure) return { isSaved: false, ...failure };
  await saveAgent(name, agent);
  return { isSaved: true };
}
