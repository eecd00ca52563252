import { join } from 'node:path';
import { Emitter } from '../../../base/emitter';
import { readdir } from '../../../base/fs';
import { parseJson } from '../../../base/json';
import { storedNameOf } from '../../../files/hashes';
import { remove } from '../../../files/held-files';
import { resolveLinks, unlessMissing } from '../../../files/paths';
import { readIfPresent, writePrivate } from '../../../files/private-files';
import { ruleSchema, type Rule } from '../../../model/status/rules';

const fileOf = (rule: Rule): string => `${storedNameOf(JSON.stringify(ruleSchema.parse(rule)))}.json`;

/**
 * The rules of all projects, in our own storage. Each is a file, and they are read for every request, so that windows
 * need no lock and a revoked rule ends at once in all of them.
 */
export class ProjectRules {
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.on;

  constructor(private readonly storage: string) {}

  /** A damaged rule is none, which only makes the agent ask. */
  async of(project: string): Promise<Rule[]> {
    const folder = this.folderOf(project);
    const names = (await readdir(folder).catch(unlessMissing)) ?? [];
    const rules = await Promise.all(
      names.map(async (name) => {
        const rule = parseJson(ruleSchema, await readIfPresent(join(folder, name)));
        return rule && fileOf(rule) === name ? [rule] : [];
      }),
    );
    return rules.flat();
  }

  async add(project: string, rules: readonly Rule[]): Promise<void> {
    for (const rule of rules) await writePrivate(join(this.folderOf(project), fileOf(rule)), JSON.stringify(rule));
    this.changed.fire();
  }

  async revoke(project: string, rule: Rule): Promise<void> {
    await remove(join(this.folderOf(project), fileOf(rule)));
    this.changed.fire();
  }

  private folderOf(project: string): string {
    return join(this.storage, 'rules', storedNameOf(resolveLinks(project)));
  }
}
