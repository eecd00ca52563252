import type { Machine } from '../../../files/executables';
import type { Deed } from '../../../model/rules';
import { readCommand } from './commands';
import { readEdit } from './edits';
import type { Reading } from './reading';

/** Undefined for what no rule may allow. `root` is the chat's folder. */
export function readDeed(deed: Deed, root: string, machine: Machine): Reading | undefined {
  switch (deed.kind) {
    case 'command':
      return readCommand(deed, root, machine);
    case 'edit':
      return readEdit(deed.paths, root);
    case 'mcp': {
      const { server, tool } = deed;
      return {
        parts: [(rule) => rule.kind === 'mcp' && rule.server === server && (rule.tool ?? tool) === tool],
        grants: [[{ kind: 'mcp', server, tool }], [{ kind: 'mcp', server }]],
        usual: 0,
      };
    }
    case 'fetch':
      return {
        parts: deed.hosts.map(
          (host) => (rule) =>
            rule.kind === 'host' && (host === rule.host || (rule.subdomains && host.endsWith(`.${rule.host}`))),
        ),
        grants: [false, true].map((subdomains) => deed.hosts.map((host) => ({ kind: 'host', host, subdomains }))),
        usual: 0,
      };
  }
}
