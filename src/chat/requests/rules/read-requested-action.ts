import type { RequestedAction } from '../../../model/status/rules';
import { readEdit } from './edits';
import { readCommand, type Setting } from './read-command';
import type { Reading } from './reading';

/** Undefined for what no rule may allow. */
export function readRequestedAction(requestedAction: RequestedAction, setting: Setting): Reading | undefined {
  switch (requestedAction.kind) {
    case 'command':
      return readCommand(requestedAction, setting);
    case 'edit':
      return readEdit(requestedAction.paths, setting.root);
    case 'mcp': {
      const { server, tool } = requestedAction;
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
        parts: requestedAction.hosts.map((host) => ({
          isCoveredBy: (rule) =>
            rule.kind === 'host' && (host === rule.host || (rule.subdomains && host.endsWith(`.${rule.host}`))),
        })),
        grants: [false, true].map((subdomains) =>
          requestedAction.hosts.map((host) => ({ kind: 'host', host, subdomains })),
        ),
        usual: 0,
      };
  }
}
