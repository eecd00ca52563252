import { isDeepStrictEqual } from 'node:util';
import type { Machine } from '../../../files/executables';
import { grantLabel } from '../../../model/rule-labels';
import type { Deed, Rule, Scope } from '../../../model/rules';
import { projectOf } from '../../../model/status';
import type { Slice } from '../../status-board';
import type { Timeline } from '../../timeline';
import type { ProjectRules } from './project-rules';
import { readDeed } from './read-deed';
import { covering, distinct, type Reading } from './reading';

/** The rules that apply in one chat: its own, and its project's. */
export class Rules {
  constructor(
    private readonly slice: Slice<'rules'>,
    private readonly timeline: Timeline,
    private readonly projectRules: ProjectRules,
    /** As the agent sees it. */
    private readonly machine: () => Machine,
  ) {}

  /** It offers no rule with a secret in it, since rules are stored. */
  read(deed: Deed): Reading | undefined {
    const { folder } = this.timeline.status.identity;
    const reading = folder === null ? undefined : readDeed(deed, folder, this.machine());
    if (!reading) return undefined;
    const grants = reading.grants.filter((grant) => this.timeline.mask.deep(grant) === grant);
    const usual = grants.indexOf(reading.grants[reading.usual] ?? []);
    return { ...reading, grants: usual < 0 ? [] : grants, usual };
  }

  /** What allows a request, as its card names it. */
  async allowing(reading: Reading): Promise<{ scope: Scope; text: string } | undefined> {
    const ofProject = await this.of('project').catch((): readonly Rule[] => []);
    const used = covering(reading, [...ofProject, ...this.slice.value.allowed]);
    return (
      used && { scope: used.every((rule) => ofProject.includes(rule)) ? 'project' : 'chat', text: grantLabel(used) }
    );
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

  private get project(): string | null {
    return projectOf(this.timeline.status.identity);
  }
}
