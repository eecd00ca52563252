import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Features } from '../../api/features';
import type { AttemptsOffer, Candidate, SetUpUser, ShownSetUp, Worktree } from '../../api/worktrees';
import { revealHidden } from '../../base/text';
import { ATTEMPTS } from '../../model/attempts';
import { plainOutput } from '../../model/text/terminal-output';
import { plain } from '../ui/plain';
import { heading } from '../ui/rows';

/** A dialog in a small window shows no more. */
const SHOWN = { lines: 6, characters: 300 };
const LINES_UNDER_PICK = 6;

/** The ways to a new worktree, with the progress, question and output that go with them. */
export class NewWorktrees implements vscode.Disposable {
  private output?: vscode.OutputChannel;

  constructor(private readonly features: Features) {}

  /** Undefined if the user cancels. */
  one(like: Chat, how: 'create' | 'restartFromHead'): Promise<Chat | undefined> {
    return this.watching(t('Making a worktree…'), (setUpUser) => this.features.worktrees[how](like, setUpUser));
  }

  /** Resolves to the group of the attempts. */
  async several(source: Chat, offerId: string | undefined): Promise<string | undefined> {
    const offer = await this.features.worktrees.prepareAttempts(source, offerId);
    const chosen = await pickCandidates(source.status.identity.agentName, offer);
    return (
      chosen &&
      this.watching(t('Making the worktrees…'), (setUpUser) =>
        offer.start(chosen.candidates, chosen.fromHead, setUpUser),
      )
    );
  }

  async setUpAgain(worktree: Worktree): Promise<void> {
    const { worktrees, conversations } = this.features;
    const result = await this.watching(t('Reading the set-up…'), async (setUpUser) => ({
      text: await worktrees.setUpAgain(worktree, setUpUser),
    }));
    const isOnScreen = conversations.active?.status.identity.folder === worktree.folder;
    const text = result?.text ?? t('This project has no set-up. Its commands would be in .cursor/worktrees.json.');
    if (result && (result.text === undefined || !isOnScreen))
      void vscode.window.showInformationMessage(plain(text, 500));
  }

  dispose(): void {
    this.output?.dispose();
  }

  private async watching<T>(title: string, task: (setUpUser: SetUpUser) => Promise<T>): Promise<T | undefined> {
    const options = { location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, (progress, token) => {
      progress.report({ message: title });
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
      const allows = async (setUp: ShownSetUp): Promise<boolean> => {
        const answer = await askToRun(setUp, token);
        if (answer === undefined) stopper.abort();
        return answer === true;
      };
      return task({ stop: stopper.signal, allows, onOutput }).catch((error: unknown) => {
        if (!stopper.signal.aborted) throw error;
        return undefined;
      });
    });
  }
}

async function pickCandidates(
  agentName: string,
  { models, agents, note, hasUncommittedWork }: AttemptsOffer,
): Promise<{ candidates: Candidate[]; fromHead: boolean } | undefined> {
  const section = (title: string, some: Candidate[]): (vscode.QuickPickItem & { candidate?: Candidate })[] =>
    some.length > 0
      ? [heading(plain(title)), ...some.map((candidate) => ({ label: plain(candidate.label), candidate }))]
      : [];

  const fromHead = { label: t('Start from the last commit'), description: t('without your uncommitted work') };
  const starts = hasUncommittedWork ? [heading(t('start')), fromHead] : [];

  const pick = vscode.window.createQuickPick<ReturnType<typeof section>[number]>();
  pick.title = t('Try with Several Models: choose two to four');
  pick.placeholder = note ?? t('Type to filter');
  pick.canSelectMany = true;
  pick.items = [...section(agentName, models), ...section(t('agents'), agents), ...starts];
  const chosen = await new Promise<{ candidates: Candidate[]; fromHead: boolean } | undefined>((resolve) => {
    pick.onDidAccept(() => {
      const ticked = pick.items.flatMap((item) => (pick.selectedItems.includes(item) && item.candidate) || []);
      if (ticked.length >= ATTEMPTS.min && ticked.length <= ATTEMPTS.max)
        resolve({ candidates: ticked, fromHead: pick.selectedItems.includes(fromHead) });
      else pick.title = t('Choose two to four. You have ticked {0}.', ticked.length);
    });
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return chosen;
}

/** Undefined if the user backs out. */
async function askToRun(
  { commands, script, lockFiles, warning }: ShownSetUp,
  cancelled: vscode.CancellationToken,
): Promise<boolean | undefined> {
  const lines = (script ? script.text : commands.join('\n')).trimEnd().split(/\r?\n/);
  const text = lines.map((line) => revealHidden(line)).join('\n');
  const question = lockFiles
    ? t("Install this project's packages in the worktree?")
    : t("Run this project's set-up commands in the worktree?");
  const origin = lockFiles
    ? t(
        'This is suggested by {0}. It can run code from the project and its packages. To run something else, or nothing, write .cursor/worktrees.json.',
        lockFiles.join(', '),
      )
    : t(
        'They come from {0}, and can do all that you can. You are asked again when they change.',
        plain(script?.name ?? '.cursor/worktrees.json'),
      );
  const facts = [warning && plain(warning, 500), origin].filter(Boolean).join(' ');
  // The first button is the one that Enter presses.
  const [skip, run] = [t('Skip Set-up'), t('Run Set-up')];
  let answer: string | undefined;
  if (lines.length <= SHOWN.lines && text.length <= SHOWN.characters) {
    answer = await vscode.window.showWarningMessage(
      question,
      { modal: true, detail: `${text}\n\n${facts}` },
      skip,
      run,
    );
  } else {
    const scheme = `cursor-acp-set-up-${randomUUID()}`;
    const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: () => '\n'.repeat(LINES_UNDER_PICK) + text,
    });
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme, path: `/${basename(script?.path ?? 'set-up')}` }));
    const rows = [{ label: skip }, { label: run, detail: facts }];
    const options = { title: question, placeHolder: t('They are open in the editor.'), ignoreFocusOut: true };
    answer = (await vscode.window.showQuickPick(rows, options, cancelled))?.label;
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === scheme),
    );
    provider.dispose();
  }
  return answer === undefined ? undefined : answer === run;
}
