import { t } from '@vscode/l10n';

/** The commands that change nothing but the shell that runs them. */
const OF_THE_SHELL =
  /^(cd|pushd|popd|export|unset|set|alias|umask|source|\.|(nvm|fnm|rvm|sdk) use|(conda|mamba|micromamba) activate|pyenv shell)( |$)/i;

/** Each step has a shell of its own, although many people write them as if they shared one. */
export function warningAbout(steps: string[]): string | undefined {
  const idle = steps.slice(0, -1).filter(changesOnlyItsShell);
  if (idle.length === 0) return undefined;
  return t(
    'Each step runs in a shell of its own, so later steps are not affected by: {0}. Join such a step to the next with &&.',
    idle.map((step) => `"${step.trim()}"`).join(', '),
  );
}

function changesOnlyItsShell(step: string): boolean {
  const bare = step.replace(/"[^"]*"|'[^']*'|\$\([^)]*\)+|`[^`]*`/g, '_');
  const commands = bare.split(/&&|\|\||[;\n]/).map((command) => command.trim().replace(/\s+/g, ' '));
  return commands.filter(Boolean).every((command) => {
    const isAssignment = command.split(' ').every((word) => /^\w+=/.test(word));
    return isAssignment || OF_THE_SHELL.test(command);
  });
}
