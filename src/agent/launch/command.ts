export interface Command {
  /** An absolute path, or a line for the shell. */
  command: string;
  args: string[];
  env: Record<string, string | undefined>;
  shell?: boolean | string;
}

export type Program = Pick<Command, 'command' | 'args'>;
