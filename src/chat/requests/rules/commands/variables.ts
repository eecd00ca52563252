/** These choose how much is said and in which form, or what is built for. */
const HARMLESS =
  /^(CI|V|NO_COLOR|FORCE_COLOR|CLICOLOR|TERM|COLUMNS|LANG|LC_[A-Z]+|TZ|DEBUG|VERBOSE|LOG_LEVEL|RUST_LOG|RUST_BACKTRACE|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|PYTHONHASHSEED|PYTHONPATH|MPLBACKEND|GOOS|GOARCH|CGO_ENABLED|NODE_NO_WARNINGS|GIT_OPTIONAL_LOCKS)$/;

/** Whether setting it for one command leaves what the command does as it is. */
export function isHarmlessVariable(name: string, value: string): boolean {
  if (/^(GIT_)?PAGER$/.test(name)) return value === 'cat' || value === '';
  if (name === 'NODE_ENV') return /^\w+$/.test(value);
  if (name === 'DJANGO_SETTINGS_MODULE') return /^[\w.]+$/.test(value) && !/prod|stag/.test(value);
  if (/^(RAILS|RACK|MIX|APP)_ENV$/.test(name)) return /^(test|dev|development)$/.test(value);
  if (name === 'NODE_OPTIONS') return /^--max-old-space-size=\d+$/.test(value);
  return HARMLESS.test(name) && /^[\w.,:=*/-]*$/.test(value);
}
