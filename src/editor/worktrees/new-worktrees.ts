import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { revealHidden } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { assertHasDraft, type Contender } from '../../chat/worktrees/attempts';
import type { SetUp } from '../../chat/worktrees/set-up';
import type { Onlooker } from '../../chat/worktrees/starter';
import type { Core } from '../../core';
import { ATTEMPTS } from '../../model/attempts';
import { plainOutput } from '../../model/text/terminal-output';
import { plain } from '../ui/plain';
import { heading } from '../ui/rows';

/** A dialog cannot scroll. */
const SHOWN = { lines: 20, characters: 1500 };

/** The ways to a new worktree, with the progress, question and output that go with them. */
export class NewWorktrees implements vscode.Disposable {
  private output?: vscode.OutputChannel;

  constructor(private readonly core: Core) {}

  /** Undefined if the user cancels. */
  one(like: Chat): Promise<Chat | undefined> {
    return this.watching(t('Making a worktree…'), (onlooker) => this.core.starter.startLike(like, onlooker));
  }

  /** Resolves to the group of the attempts. */
  async several(source: Chat): Promise<string | undefined> {
    assertHasDraft(source);
    if (source.status.options.current.length === 0) await source.connect();
    const contenders = await this.pickContenders(source);
    return (
      contenders &&
      this.watching(t('Making the worktrees…'), (onlooker) => this.core.attempts.start(source, contenders, onlooker))
    );
  }

  dispose(): void {
    this.output?.dispose();
  }

  private async watching<T>(title: string, task: (onlooker: Onlooker) => Promise<T>): Promise<T | undefined> {
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, (progress, token) => {
      const stopper = new AbortController();
      token.onCancellationRequested(() => stopper.abort());
      let isShown = false;
      const onOutput = (text: string): void => {
        this.output ??= vscode.window.createOutputChannel(t('Cursor ACP Worktree Set-up'));
        if (!isShown) {
          this.output.show(true);
          progress.report({ message: t('Running the set-up commands. Cancel stops them.') });
        }
        isShown = true;
        this.output.append(plainOutput(text));
      };
      return task({ stop: stopper.signal, allows: askToRun, onOutput }).catch((error: unknown) => {
        if (!stopper.signal.aborted) throw error;
        return undefined;
      });
    });
  }

  private async pickContenders({ status }: Chat): Promise<Contender[] | undefined> {
    const { agentName } = status.identity;
    const { builtIn, configured } = this.core.providers;
    const model = status.options.current.find(({ category }) => category === 'model');
    const models = (model?.choices ?? []).map(({ name, value }) => ({ label: name, agentName, model: value }));
    const agents = [...builtIn, ...configured]
      .filter(({ name }) => name !== agentName || models.length === 0)
      .map(({ name }) => ({ label: name, agentName: name }));
    if (models.length + agents.length < ATTEMPTS.min)
      throw new Error(t('This needs two models or agents. Sign in, or add an agent in the settings.'));
    const section = (title: string, some: Contender[]): (vscode.QuickPickItem & { contender?: Contender })[] =>
      some.length > 0
        ? [heading(plain(title)), ...some.map((contender) => ({ label: plain(contender.label), contender }))]
        : [];

    const pick = vscode.window.createQuickPick<ReturnType<typeof section>[number]>();
    pick.title = t('Try with Several Models: choose two to four');
    pick.placeholder = model?.note ?? t('Type to filter');
    pick.canSelectMany = true;
    pick.items = [...section(agentName, models), ...section(t('agents'), agents)];
    const chosen = await new Promise<Contender[] | undefined>((resolve) => {
      pick.onDidAccept(() => {
        const ticked = pick.items.flatMap((item) => (pick.selectedItems.includes(item) && item.contender) || []);
        if (ticked.length >= ATTEMPTS.min && ticked.length <= ATTEMPTS.max) resolve(ticked);
        else pick.title = t('Choose two to four. Ticked: {0}', ticked.length);
      });
      pick.onDidHide(() => resolve(undefined));
      pick.show();
    });
    pick.dispose();
    return chosen;
  }
}

async function askToRun({ file, commands, script }: SetUp): Promise<boolean> {
  const lines = (script ? script.text : commands.join('\n')).trimEnd().split(/\r?\n/);
  const text = lines.map((line) => revealHidden(line)).join('\n');
  const question = t("Run this project's set-up commands in the new worktree?");
  const facts = t(
    'They come from {0}, and can do all that you can. You are asked again when they change.',
    plain(script?.name ?? '.cursor/worktrees.json'),
  );
  // The first button is the one that Enter presses.
  const [skip, run] = [t('Skip Set-up'), t('Run Set-up')];
  if (lines.length <= SHOWN.lines && text.length <= SHOWN.characters)
    return (
      (await vscode.window.showWarningMessage(question, { modal: true, detail: `${text}\n\n${facts}` }, skip, run)) ===
      run
    );
  await vscode.window.showTextDocument(vscode.Uri.file(script?.path ?? file));
  return (
    (await vscode.window.showWarningMessage(`${question} ${t('They are open in the editor.')} ${facts}`, skip, run)) ===
    run
  );
}
