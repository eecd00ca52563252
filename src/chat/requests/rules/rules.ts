import { isDeepStrictEqual } from 'node:util';
import type { Machine } from '../../../files/executables';
import { grantLabel } from '../../../model/labels/rule-labels';
import type { Allowance, Level, RequestedAction, Rule, Scope } from '../../../model/status/rules';
import { projectOf } from '../../../model/status/status';
import type { ToolEntry } from '../../../model/transcript/entries';
import type { Slice } from '../../status-board';
import type { Timeline } from '../../timeline';
import { MAY_MOVE, type Judgement } from './commands/judge-line';
import type { Place } from './commands/places';
import type { ProjectRules } from './project-rules';
import { hasParsedShell, judgeCommand, type Setting } from './read-command';
import { readRequestedAction } from './read-requested-action';
import { covering, distinct, type Reading } from './reading';

/** A project that has this starts its chats at Allow Reading. */
const READING: Rule = { kind: 'reading' };
const NEVER_RAN: ToolEntry['status'][] = ['running', 'rejected', 'denied'];

/** What runs unasked in one chat: its level, its own rules, and its project's. */
export class Rules {
  /** An agent's shell can keep its folder from one command to the next. */
  private places: Place[] = [];
  private readonly followed = new Set<string>();
  /** By line, where one that was allowed and has not ended leaves the shell. */
  private readonly allowedEnds = new Map<string, Place[]>();

  constructor(
    private readonly slice: Slice<'rules'>,
    private readonly timeline: Timeline,
    private readonly projectRules: ProjectRules,
    /** As the agent sees it. */
    private readonly machine: () => Machine,
  ) {
    void this.followProject();
    timeline.onEvent((event) => {
      if (event.type === 'status' && event.change.identity?.folder) void this.followProject();
      // Also those that the agent runs without asking.
      if ('entry' in event && event.entry.kind === 'tool') this.followShell(event.entry);
    });
  }

  /** Otherwise no level covers a command. */
  get understandsShell(): boolean {
    return hasParsedShell(this.machine());
  }

  /** It offers no rule with a secret in it, since rules are stored. */
  read(requestedAction: RequestedAction): Reading | undefined {
    const reading = this.setting && readRequestedAction(requestedAction, this.setting);
    if (!reading) return undefined;
    const grants = reading.grants.filter((grant) => this.timeline.mask.deep(grant) === grant);
    const usual = grants.indexOf(reading.grants[reading.usual] ?? []);
    return { ...reading, grants: usual < 0 ? [] : grants, usual };
  }

  /** What allows a request, as its card names it. */
  async allowing(requestedAction: RequestedAction): Promise<Allowance | undefined> {
    const ofProject = await this.followProject();
    const { level, allowed } = this.slice.value;
    const reading = this.read(requestedAction);
    const used = reading && covering(reading, [...ofProject, ...allowed], level);
    if (!used) return undefined;
    if (used.length === 0) return { scope: 'level', text: level };
    return { scope: used.every((rule) => ofProject.includes(rule)) ? 'project' : 'chat', text: grantLabel(used) };
  }

  /** The requests that follow one which may leave the folder can come before it has ended. */
  noteAllowed(requestedAction: RequestedAction | undefined): void {
    if (requestedAction?.kind !== 'command' || !this.setting || !MAY_MOVE.test(requestedAction.line)) return;
    const { ends } = judgeCommand(requestedAction, this.setting);
    this.allowedEnds.set(requestedAction.line, ends);
    this.places = distinct([...this.places, ...ends]);
  }

  /** A new process of the agent starts in the chat's folder. */
  forgetShell(): void {
    this.places = [];
  }

  /** Whether a call is sure to change no file. */
  onlyReads(call: ToolEntry): boolean {
    const judgement = call.input === undefined && !/(…|\.{3})$/.test(call.command ?? '') ? this.judge(call) : undefined;
    return judgement?.steps.every(({ does }) => does === 'reads') ?? false;
  }

  /** Only Allow Reading can be remembered for the project. */
  async setLevel(level: Level, isRemembered?: boolean): Promise<void> {
    this.slice.set({ level, isLevelChosen: true });
    if (isRemembered) await this.add('project', [READING]);
    else if (isRemembered === false) await this.revoke('project', READING);
  }

  /** Resolves to the project's rules. They give the level of a chat in which the user has chosen none. */
  async followProject(): Promise<readonly Rule[]> {
    const rules = await this.of('project').catch((): readonly Rule[] => []);
    const level = rules.some(({ kind }) => kind === 'reading') ? 'read' : 'ask';
    if (!this.slice.value.isLevelChosen) this.slice.set({ level });
    return rules;
  }

  async of(scope: Scope): Promise<readonly Rule[]> {
    if (scope === 'chat') return this.slice.value.allowed;
    return this.project === null ? [] : this.projectRules.of(this.project);
  }

  async add(scope: Scope, rules: readonly Rule[]): Promise<void> {
    if (scope === 'chat') this.slice.set({ allowed: distinct([...this.slice.value.allowed, ...rules]) });
    else if (this.project !== null) await this.projectRules.add(this.project, rules);
  }

  async revoke(scope: Scope, rule: Rule): Promise<void> {
    if (scope === 'chat')
      this.slice.set({ allowed: this.slice.value.allowed.filter((other) => !isDeepStrictEqual(other, rule)) });
    else if (this.project !== null) await this.projectRules.revoke(this.project, rule);
  }

  private followShell(call: ToolEntry): void {
    if (
      call.isCheck ||
      NEVER_RAN.includes(call.status) ||
      call.decision?.allowed === false ||
      this.followed.has(call.id)
    )
      return;
    const { command = '' } = call;
    const ends = MAY_MOVE.test(command) ? (this.allowedEnds.get(command) ?? this.judge(call)?.ends) : undefined;
    if (!ends) return;
    this.allowedEnds.delete(command);
    this.followed.add(call.id);
    // One that did not finish, or that ran in a folder of its own, shows nothing of a return.
    const isSeenWhole = call.status === 'completed' && call.input === undefined;
    this.places = distinct([...(isSeenWhole ? [] : this.places), ...ends]);
  }

  private judge({ toolKind, command }: ToolEntry): Judgement | undefined {
    const { setting } = this;
    if (toolKind !== 'execute' || !command || !setting) return undefined;
    return judgeCommand({ kind: 'command', line: command, folder: setting.root }, setting);
  }

  private get setting(): Setting | undefined {
    const { folder } = this.timeline.status.identity;
    const { places } = this;
    return folder === null
      ? undefined
      : { root: folder, machine: this.machine(), level: this.slice.value.level, places };
  }

  private get project(): string | null {
    return projectOf(this.timeline.status.identity);
  }
}
