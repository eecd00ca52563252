// Tells the files whose change can make a check pass although the code is no better.
import { posix } from 'node:path';

const TESTS =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|fixtures|e2e)\/|(^|[/._-])(tests?|spec)([._-][^/]*)?\.\w+$|[a-z](Tests?|Spec)\.\w+$|\.snap$/;
const CONFIGURATION =
  /^(package\.json|(GNUm|[Mm])akefile|[Jj]ustfile|Rakefile|Taskfile\.\w+|\.?mise\.toml|pyproject\.toml|setup\.cfg|(tox|pytest|mypy)\.ini|\.?ruff\.toml|conftest\.py|noxfile\.py|Cargo\.toml|clippy\.toml|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|[jt]sconfig.*\.json|biome\.jsonc?|bunfig\.toml|deno\.jsonc?|phpunit\.xml.*|\.rspec|\.rubocop\.yml|\.golangci\.\w+|\.flake8|\.\w+rc(\.\w+)?|\.\w+ignore|.+\.config\.\w+)$/;

const INTERPRETER = /^((ba|z)?sh|node|tsx|bun|python[\d.]*|ruby|php|perl|pwsh)$/;

/** A test, a file that configures the usual checks, or a script that the command runs. */
export function isPartOfCheck(path: string, command: string): boolean {
  const scripts = command.split(/[;&|()\n]+/).map((part) => {
    const [program = '', ...args] = part.replace(/["']/g, '').replaceAll('\\', '/').trim().split(/\s+/);
    return posix.normalize(INTERPRETER.test(program) ? (args.find((arg) => !arg.startsWith('-')) ?? '') : program);
  });
  return TESTS.test(path) || CONFIGURATION.test(posix.basename(path)) || scripts.includes(path);
}
