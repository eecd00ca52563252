import type { Deed } from '../../../model/rules';
import { readEdit } from './edits';
import { readCommand, type Setting } from './read-command';
import type { Reading } from './reading';

/** Undefined for what no rule may allow. */
export function readDeed(deed: Deed, setting: Setting): Reading | undefined {
  switch (deed.kind) {
    case 'command':
      return readCommand(deed, setting);
    case 'edit':
      return readEdit(deed.paths, setting.root);
    case 'mcp': {
      const { server, tool } = deed;
      return {
        parts: [
          { isCoveredBy: (rule) => rule.kind === 'mcp' && rule.server === server && (rule.tool ?? tool) === tool },
        ],
        grants: [[{ kind: 'mcp', server, tool }], [{ kind: 'mcp', server }]],
        usual: 0,
      };
    }
    case 'fetch':
      return {
        parts: deed.hosts.map((host) => ({
          isCoveredBy: (rule) =>
            rule.kind === 'host' && (host === rule.host || (rule.subdomains && host.endsWith(`.${rule.host}`))),
        })),
        grants: [false, true].map((subdomains) => deed.hosts.map((host) => ({ kind: 'host', host, subdomains }))),
        usual: 0,
      };
  }
}
