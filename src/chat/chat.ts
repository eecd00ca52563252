import { t } from '@vscode/l10n';
import { Dismissed } from '../agent/problems';
import { Emitter } from '../base/emitter';
import { oneLine } from '../base/text';
import type { ChatState } from '../model/chat-state';
import type { Attachment, NoticeEntry, Prompt, UserEntry } from '../model/entries';
import type { ChatStatus } from '../model/status';
import { hasBegun, TITLE_LENGTH } from '../model/summary';
import type { Ledger } from '../review/ledger';
import { Changes, type ChangesHost } from './changes/changes';
import { AgentLink, type AgentSupply } from './connection/agent-link';
import { SignIn } from './connection/sign-in';
import { Plans } from './conversation/plans';
import { Queue } from './conversation/queue';
import { endOf, Turn, type TurnEnd, type TurnHost } from './conversation/turn';
import { Draft } from './draft/draft';
import { Decisions } from './requests/decisions';
import { UnsentInput } from './requests/unsent-input';
import { Timeline } from './timeline';

export type ChatHost = AgentSupply & TurnHost & ChangesHost;

/** One live chat. It decides which message goes to the agent next, and never lets two turns overlap. */
export class Chat {
  readonly timeline: Timeline;
  readonly decisions: Decisions;
  readonly link: AgentLink;
  readonly draft: Draft;
  readonly queue: Queue;
  readonly changes: Changes;
  readonly plans: Plans;
  readonly signIn: SignIn;
  readonly unsent: UnsentInput;
  private readonly finished = new Emitter<TurnEnd>();
  /** A turn has ended and no other follows it. */
  readonly onFinished = this.finished.on;
  private turn?: Turn;
  /** The message that a blocker holds up. It is already in the transcript. */
  private waiting?: Prompt;
  private disposed = false;

  constructor(
    readonly id: string,
    state: ChatState,
    ledger: Ledger,
    private readonly host: ChatHost,
  ) {
    this.timeline = new Timeline(state, host.services.redactor);
    this.decisions = new Decisions(this.timeline);
    this.link = new AgentLink(this.timeline, this.decisions, host, () => this.turn?.noteActivity());
    this.draft = new Draft(this.timeline);
    this.unsent = new UnsentInput(this.timeline, this.draft);
    this.queue = new Queue(this.timeline);
    this.changes = new Changes(this.timeline, this.draft, ledger, host);
    this.plans = new Plans(this.timeline, this.decisions, {
      advance: () => this.advance(),
      send: (prompt) => this.send(prompt),
    });
    this.signIn = new SignIn(this.timeline, this.link, () => this.resume(this.failedPrompt()));
    this.timeline.onEvent((event) => {
      if (event.type === 'status' && event.patch.decisions) this.turn?.noteActivity();
    });
  }

  get status(): ChatStatus {
    return this.timeline.status;
  }

  /** Starts the agent ahead of a message, so that the pickers fill and anything in the way shows early. */
  async connect(): Promise<void> {
    if (this.turn || this.status.connecting || this.disposed) return;
    this.timeline.patch({ connecting: true, blocker: null, retryId: this.failedPrompt() ? this.status.retryId : null });
    const end = await this.link.ready().then(
      () => ({}),
      (error: unknown) => (error instanceof Dismissed ? {} : endOf(error)),
    );
    this.timeline.patch({ connecting: false });
    // A message that was sent meanwhile meets the same problem and reports it.
    if (this.status.phase === 'idle') this.show(end);
    if (this.link.sessionId !== undefined) this.advance();
  }

  /** Sends what is in the composer, and what is `implied`: the offered part of the editor, and files that it names. */
  sendDraft(text: string, ...implied: Attachment[]): void {
    this.draft.submit(text, implied, (prompt) => this.send(prompt));
  }

  send(prompt: Prompt): void {
    if (!this.turn && !this.waiting && !this.link.awaitsHistory) {
      this.begin(prompt);
      return;
    }
    this.queue.add(prompt);
    if (!this.turn && !this.signIn.inProgress) this.resume();
  }

  editQueued(id: string): void {
    const prompt = this.queue.remove(id);
    if (prompt) this.draft.takeBack(prompt);
  }

  /** Stops the running turn for a queued message. */
  sendQueuedNow(id: string): void {
    if (!this.queue.has(id)) return;
    this.stop();
    this.queue.hurry(id);
    this.advance();
  }

  resumeQueue(): void {
    this.queue.release();
    this.advance();
  }

  /** Ends the turn, or withdraws the message that a blocker holds up. */
  stop(): void {
    this.interrupt();
    if (!this.waiting) return;
    this.plans.onWithdrawn(this.waiting.id);
    this.waiting = undefined;
    this.queue.hold();
    this.timeline.notice({ level: 'info', text: t('Not sent.') });
    this.timeline.patch({ promptId: null });
  }

  /** The folder is part of the agent's session, so it is fixed once the chat has begun. */
  moveTo(folder: string): void {
    if (hasBegun(this.timeline.state) || this.status.sessionId !== null) return;
    this.timeline.patch({ folder, blocker: null });
    this.changes.prepare();
    void this.connect();
  }

  /** Tries again whatever failed or is held up, in a new process if the old one wanted credentials. */
  retry(): void {
    if (this.turn) return;
    this.signIn.cancel();
    if (this.status.blocker?.kind === 'signIn' || this.failure()?.remedy === 'signIn') void this.link.stop();
    this.resume(this.failedPrompt());
  }

  /** Gives up a session that cannot be loaded. The next message carries the transcript instead. */
  continueInNewSession(): void {
    if (this.status.blocker?.kind !== 'loadFailed') return;
    this.timeline.patch({ sessionId: null, owesTranscript: true });
    this.resume();
  }

  async restart(): Promise<void> {
    this.interrupt();
    this.signIn.cancel();
    await Promise.all([this.link.stop(), this.turn?.ended]);
    // Lets the interrupted turn or start-up finish reporting first.
    await new Promise(setImmediate);
    this.resume();
  }

  async setOption(id: string, value: string): Promise<void> {
    const option = this.status.options.find((offered) => offered.id === id);
    if (!option || option.value === value) return;
    await this.link.setOption(option, value).catch((error: unknown) => this.timeline.report(error));
  }

  dispose(): Promise<void> {
    this.disposed = true;
    this.changes.tracker.dispose();
    this.interrupt();
    this.signIn.cancel();
    return this.link.dispose();
  }

  private interrupt(): void {
    this.queue.hurry(undefined);
    this.turn?.stop();
    this.decisions.refusing = this.turn !== undefined;
    this.decisions.cancelAll();
    this.timeline.patch({ nextBuild: null });
  }

  /** Goes on after a blocker or a failure. */
  private resume(failed?: Prompt): void {
    if (this.turn) return;
    if (failed) this.queue.release();
    const prompt = this.waiting ?? failed;
    if (prompt) void this.run(prompt);
    else void this.connect();
  }

  /** Starts the next message, if one is due. */
  private advance(): void {
    if (this.turn || this.waiting || this.disposed) return;
    const next = this.plans.takeBuild() ?? this.queue.takeNext();
    if (next) this.begin(next);
  }

  private begin(prompt: Prompt): void {
    const entry = this.host.services.redactor.deep<UserEntry>({ ...prompt, kind: 'user' });
    this.timeline.put(entry);
    const title = oneLine(entry.text || (entry.attachments[0]?.label ?? ''), TITLE_LENGTH);
    this.timeline.patch({ title: this.status.title ?? title, promptId: entry.id });
    // A sign-in that is under way must not lose its process; its end sends the message.
    if (this.signIn.inProgress) this.waiting = entry;
    else void this.run(entry);
  }

  private async run(prompt: Prompt): Promise<void> {
    const turn = new Turn(this.timeline, this.link, this.changes, this.host);
    this.turn = turn;
    this.waiting = undefined;
    this.decisions.refusing = false;
    this.timeline.patch({ phase: 'starting', promptId: prompt.id, blocker: null, retryId: null, unseen: null });
    const end = await turn.run(prompt);
    this.turn = undefined;
    if (end.blocker) this.waiting = prompt;
    if (turn.stopped && !turn.sent) this.plans.onWithdrawn(prompt.id);
    if (end.blocker ?? end.notice) {
      this.decisions.cancelAll();
      this.timeline.patch({ nextBuild: null });
      if (!end.blocker) this.queue.hold();
    }
    this.show(end, prompt.id);
    this.timeline.patch({ phase: 'idle', stall: null, promptId: this.waiting?.id ?? null });
    this.advance();
    if (this.status.phase === 'idle' && !turn.stopped) this.finished.fire(end);
  }

  private show({ notice, ...end }: TurnEnd, promptId?: string): void {
    const blocker = this.signIn.explain(end.blocker);
    if (blocker) this.timeline.patch({ blocker });
    if (!notice) return;
    const id = this.timeline.notice({ ...notice, promptId });
    if (notice.level === 'error') this.timeline.patch({ retryId: id });
  }

  private failure(): NoticeEntry | undefined {
    const notice = this.timeline.get(this.status.retryId ?? '');
    return notice?.kind === 'notice' ? notice : undefined;
  }

  private failedPrompt(): Prompt | undefined {
    const prompt = this.timeline.get(this.failure()?.promptId ?? '');
    return prompt?.kind === 'user' ? prompt : undefined;
  }
}
