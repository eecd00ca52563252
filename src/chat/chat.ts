import { randomUUID } from 'node:crypto';
import { Dismissed } from '../agent/problems';
import type { ChatState } from '../model/chat-state';
import { Emitter } from '../model/emitter';
import type { Prompt, UserEntry } from '../model/entries';
import type { ChatStatus } from '../model/status';
import { oneLine } from '../model/text';
import { AgentLink, type AgentSupply } from './agent-link';
import { Decisions } from './decisions';
import { Plans } from './plans';
import { SignIn } from './sign-in';
import { Timeline } from './timeline';
import { endOf, Turn, type TurnEnd, type TurnHost } from './turn';

const TITLE_LENGTH = 60;

export type ChatHost = AgentSupply & TurnHost;

/** One live chat. It decides which message goes to the agent next, and never lets two turns overlap. */
export class Chat {
  readonly timeline: Timeline;
  readonly decisions: Decisions;
  readonly link: AgentLink;
  readonly plans: Plans;
  readonly signIn: SignIn;
  private readonly rested = new Emitter<TurnEnd>();
  /** A turn has ended and no other follows it. */
  readonly onRest = this.rested.on;
  private turn?: Turn;
  /** The message that a blocker holds up. It is already in the transcript. */
  private waiting?: Prompt;

  constructor(
    readonly id: string,
    state: ChatState,
    private readonly host: ChatHost,
  ) {
    this.timeline = new Timeline(state, host.services.redactor);
    this.decisions = new Decisions(this.timeline);
    this.link = new AgentLink(this.timeline, this.decisions, host, () => this.turn?.noteActivity());
    this.plans = new Plans(this.timeline, this.decisions, () => this.advance());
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
    if (this.turn || this.status.connecting) return;
    this.timeline.patch({ connecting: true, blocker: null, retryId: null });
    const end = await this.link.ready().then(
      () => ({}),
      (error: unknown) => (error instanceof Dismissed ? {} : endOf(error)),
    );
    this.timeline.patch({ connecting: false });
    // A message that was sent meanwhile meets the same problem and reports it.
    if (this.status.phase === 'idle') this.show(end);
  }

  /** Sends what is in the composer. */
  sendDraft(text: string): void {
    const { attachments } = this.status;
    if (!text.trim() && attachments.length === 0) return;
    this.timeline.patch({ draft: '', attachments: [] });
    this.send({ id: randomUUID(), text, attachments });
  }

  send(prompt: Prompt): void {
    if (!this.turn && !this.waiting) {
      this.begin(prompt);
      return;
    }
    const { queue, queueHeld } = this.status;
    this.timeline.patch({ queue: [...queue, prompt], queueHeld: queueHeld && queue.length > 0 });
    if (!this.turn && !this.signIn.inProgress) this.resume();
  }

  removeQueued(id: string): void {
    this.timeline.patch({ queue: this.status.queue.filter((prompt) => prompt.id !== id) });
  }

  resumeQueue(): void {
    this.timeline.patch({ queueHeld: false });
    this.advance();
  }

  stop(): void {
    this.turn?.stop();
    this.decisions.refusing = this.turn !== undefined;
    this.decisions.cancelAll();
    this.timeline.patch({ nextBuild: null });
  }

  /** Tries again whatever failed or is held up, in a new process if the old one wanted credentials. */
  retry(): void {
    if (this.turn) return;
    this.signIn.cancel();
    if (this.status.blocker?.kind === 'signIn') void this.link.stop();
    this.resume(this.failedPrompt());
  }

  /** Gives up a session that cannot be loaded. The next message carries the transcript instead. */
  continueInNewSession(): void {
    if (this.status.blocker?.kind !== 'loadFailed') return;
    this.timeline.patch({ sessionId: null });
    this.resume();
  }

  async restart(): Promise<void> {
    this.stop();
    this.signIn.cancel();
    await this.link.stop();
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
    this.stop();
    this.signIn.cancel();
    return this.link.dispose();
  }

  /** Goes on after a blocker or a failure. */
  private resume(failed?: Prompt): void {
    if (this.turn) return;
    if (failed) this.timeline.patch({ queueHeld: false });
    const prompt = this.waiting ?? failed;
    if (prompt) void this.run(prompt);
    else void this.connect();
  }

  /** Starts the next message, if one is due. */
  private advance(): void {
    if (this.turn || this.waiting) return;
    const [queued] = this.status.queueHeld ? [] : this.status.queue;
    const next = this.plans.takeBuild() ?? queued;
    if (!next) return;
    this.removeQueued(next.id);
    this.begin(next);
  }

  private begin(prompt: Prompt): void {
    const entry = this.host.services.redactor.deep<UserEntry>({ ...prompt, kind: 'user' });
    this.timeline.put(entry);
    const title = oneLine(entry.text || (entry.attachments[0]?.label ?? ''), TITLE_LENGTH);
    if (this.status.title === null) this.timeline.patch({ title });
    // A sign-in that is under way must not lose its process; its end sends the message.
    if (this.signIn.inProgress) this.waiting = entry;
    else void this.run(entry);
  }

  private async run(prompt: Prompt): Promise<void> {
    const turn = new Turn(this.timeline, this.link, this.host);
    this.turn = turn;
    this.waiting = undefined;
    this.decisions.refusing = false;
    this.timeline.patch({ phase: 'starting', blocker: null, retryId: null });
    const end = await turn.run(prompt);
    this.turn = undefined;
    if (end.blocker) this.waiting = prompt;
    if (end.blocker ?? end.notice) {
      this.decisions.cancelAll();
      this.timeline.patch({ nextBuild: null, queueHeld: !end.blocker || this.status.queueHeld });
    }
    this.show(end, prompt.id);
    this.timeline.patch({ phase: 'idle', stall: null });
    this.advance();
    if (this.status.phase === 'idle' && !turn.stopped) this.rested.fire(end);
  }

  private show({ notice, ...end }: TurnEnd, promptId?: string): void {
    const blocker = this.signIn.explain(end.blocker);
    if (blocker) this.timeline.patch({ blocker });
    if (!notice) return;
    const id = this.timeline.notice({ ...notice, promptId });
    if (notice.level === 'error') this.timeline.patch({ retryId: id });
  }

  private failedPrompt(): Prompt | undefined {
    const notice = this.timeline.get(this.status.retryId ?? '');
    const prompt = notice?.kind === 'notice' ? this.timeline.get(notice.promptId ?? '') : undefined;
    return prompt?.kind === 'user' ? prompt : undefined;
  }
}
