import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { MASK } from '../../base/mask';
import { fenced, oneLine } from '../../base/text';
import type { Machine } from '../../files/executables';
import { hashOfText } from '../../files/hashes';
import { isBusy, type Run } from '../../model/status/status';
import type { Attachment, Entry, Notice } from '../../model/transcript/entries';
import type { Changes } from '../changes/changes';
import type { Conversation } from '../conversation/conversation';
import type { Outcome } from '../conversation/states';
import type { Draft } from '../draft/draft';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import { runCheck, type CheckResult } from './check';
import { isPartOfCheck } from './check-files';

const SENT_CHARACTERS = 6000;
const MAX_NAMED = 20;

export interface RunHost {
  machine(): Machine;
  runLimits: { rounds: number; ms: number };
}

interface Parts {
  timeline: Timeline;
  conversation: Conversation;
  changes: Changes;
  draft: Draft;
}

/** Has the agent go on until a command passes. Only the command's exit code says that it has. */
export class Runs {
  private deadline?: NodeJS.Timeout;
  private resumedAt = 0;
  private result?: CheckResult;

  constructor(
    private readonly slice: Slice<'run'>,
    private readonly parts: Parts,
    private readonly host: RunHost,
  ) {}

  /** Sends the draft, or else a request to make the command pass. */
  start(command: string): void {
    const { timeline, conversation, draft } = this.parts;
    const { status } = timeline;
    if (isBusy(status.conversation) || status.draft.setAside !== null || status.conversation.promptId !== null)
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    const check: Attachment = {
      id: randomUUID(),
      kind: 'text',
      label: t('The check'),
      text: `After each of your turns I will run this command, and tell you if it fails. Make it pass by mending the code, not by weakening the tests or the check.\n${fenced(command)}`,
    };
    const begin = (id: string, text: string, attachments: Attachment[]): void => {
      const { rounds } = this.host.runLimits;
      this.slice.set({ current: { command, round: 1, rounds, spentMs: 0, edited: [], lastFailure: null } });
      this.resume();
      conversation.dispatch({ type: 'send', message: { id, text, attachments: [...attachments, check] } });
    };
    if (status.draft.text.trim() || status.draft.attachments.length > 0)
      draft.submit(status.draft.text, [], ({ id, text, attachments }) => begin(id, text, attachments));
    else begin(randomUUID(), t('Make this command pass: {0}', command), []);
  }

  /** A run that was cut off, in the turn for a message, stands still until this is called. */
  resume(cutOffId = ''): void {
    const run = this.slice.value.current;
    if (!run || this.deadline) return;
    this.slice.set({ current: withChanges(run, this.parts.changes.turns.changedBy(cutOffId)) });
    if (run.command.includes(MASK)) {
      this.end(t('its command held a credential, which is not stored'));
      return;
    }
    this.resumedAt = performance.now();
    const timeIsUp = (): void => {
      this.end(t('the limit of {0} minutes was reached', Math.round(this.host.runLimits.ms / 60_000)));
      this.parts.conversation.dispatch({ type: 'stop' });
    };
    this.deadline = setTimeout(timeIsUp, this.host.runLimits.ms - run.spentMs);
  }

  beforeTurn(): void {
    this.result = undefined;
    this.forgetIfCutOff();
  }

  /** A run that was cut off lasts only for as long as Continue is offered. */
  forgetIfCutOff(): void {
    if (!this.deadline) this.slice.set({ current: null });
  }

  /** The agent has ended its turn for a message. The check is a part of that turn, so that Stop ends it and review sees its work. */
  async check(promptId: string, stop: AbortSignal): Promise<void> {
    const { timeline, changes } = this.parts;
    const run = this.slice.value.current;
    // A plan that has just been approved is built first.
    if (!run || this.needsUser(promptId) || timeline.status.queue.planId !== null) return;
    await changes.tracker.beforeAllowing();
    this.result = await runCheck(run.command, { timeline, machine: this.host.machine(), stop });
  }

  /** Queues the next round, or says why there is none. */
  afterTurn(promptId: string, outcome: Outcome): void {
    const { timeline, changes, conversation } = this.parts;
    const { result } = this;
    const earlier = this.slice.value.current;
    if (!earlier) return;
    const reason = this.needsUser(promptId);
    if (reason) {
      this.end(reason);
      return;
    }
    if (outcome.kind === 'stopped' || timeline.status.conversation.phase === 'stopping') {
      this.end(t('it was stopped'));
      return;
    }
    const isBuildDue = timeline.status.queue.planId !== null;
    if (outcome.kind !== 'done' || (!result && !isBuildDue)) {
      const cause = 'notice' in outcome ? outcome.notice.text : undefined;
      this.end(t('the agent could not finish its turn'), cause);
      return;
    }

    const changed = changes.turns.changedBy(promptId, result?.id);
    const run = { ...withChanges(earlier, changed), spentMs: earlier.spentMs + performance.now() - this.resumedAt };
    this.resumedAt = performance.now();
    this.slice.set({ current: run });
    if (!result) return;
    if (result.exitCode === 0) {
      this.close(passNotice(run));
      return;
    }
    // Times, addresses and the names of temporary files differ from one run to the next.
    const lastFailure = hashOfText(`${result.exitCode} ${result.output.replace(/[\w.-]*\d[\w.-]*/g, '')}`);
    if (changed.length === 0 && this.endsWithQuestion(promptId)) {
      this.end(t('the agent asked a question'));
      return;
    }
    if (changed.length === 0 && lastFailure === run.lastFailure) {
      this.end(t('a round changed no file, and the command failed in the same way'));
      return;
    }
    if (run.round >= run.rounds) {
      this.end(t('the limit of {0} rounds was reached', run.rounds));
      return;
    }

    this.slice.set({ current: { ...run, round: run.round + 1, lastFailure } });
    const output = `$ ${run.command}\n${result.output.slice(-SENT_CHARACTERS)}`;
    const attachments: Attachment[] = [
      { id: randomUUID(), kind: 'text', label: t('The end of its output'), text: output },
    ];
    const text = t('The check failed (exit code {0}). Make it pass.', result.exitCode ?? '?');
    // Like a build, it goes ahead of the queue, and is dropped if the turn is stopped.
    conversation.dispatch({ type: 'build', message: { id: randomUUID(), text, attachments } });
  }

  /** For a run that has no turn under way. */
  stop(): void {
    this.end(t('it was stopped'));
  }

  dispose(): void {
    clearTimeout(this.deadline);
  }

  private needsUser(promptId: string): string | undefined {
    const entries = this.entriesSince(promptId);
    if (entries.some((one) => one.kind === 'tool' && one.status === 'rejected')) return t('you rejected a request');
    const hasAsked = entries.some(
      (one) => one.kind === 'question' || (one.kind === 'plan' && one.status !== 'approved'),
    );
    return hasAsked ? t('the agent asked a question') : undefined;
  }

  private endsWithQuestion(promptId: string): boolean {
    const last = this.entriesSince(promptId).findLast((one) => one.kind === 'answer');
    return last !== undefined && 'text' in last && /[?？][\s*_`"')]*$/.test(last.text);
  }

  private entriesSince(promptId: string): Entry[] {
    const { state } = this.parts.timeline;
    return state.range(Math.max(0, state.rowOf(promptId))).entries;
  }

  private end(reason: string, detail?: string): void {
    const run = this.slice.value.current;
    if (run)
      this.close({
        level: 'warning',
        text: t('The run ended in round {0} without a pass: {1}.', run.round, reason),
        detail,
      });
  }

  private close(notice: Notice): void {
    clearTimeout(this.deadline);
    this.deadline = undefined;
    this.slice.set({ current: null });
    this.parts.timeline.notice(notice);
  }
}

function withChanges(run: Run, changed: string[]): Run {
  return {
    ...run,
    edited: [...new Set([...run.edited, ...changed.filter((path) => isPartOfCheck(path, run.command))])],
  };
}

function passNotice({ command, round, edited }: Run): Notice {
  const line = oneLine(command, 80);
  if (edited.length === 0) return { level: 'info', text: t('"{0}" passed in round {1}.', line, round) };
  const names = [
    ...edited.slice(0, MAX_NAMED),
    ...(edited.length > MAX_NAMED ? [t('and {0} more', edited.length - MAX_NAMED)] : []),
  ];
  const text = t('"{0}" passed in round {1}, but the agent changed tests or what configures the check:', line, round);
  return { level: 'warning', text, detail: names.join('\n') };
}
