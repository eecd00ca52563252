const NAME_WORDS = 6;

/** From a commit's message: "fix(ui): Keep the focus" gives `fix/keep-the-focus`. */
export function branchNameFor(message: string): string {
  const [subject = ''] = message.trim().toLowerCase().split('\n');
  const [, kind, rest = subject] = /^([a-z]+)(?:\([^)]*\))?!?: (.+)/.exec(subject) ?? [];
  const words = (rest.match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, NAME_WORDS).join('-');
  return kind ? `${kind}/${words}` : words;
}
