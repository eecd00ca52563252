import { randomUUID } from 'node:crypto';
import type { TerminalExitStatus } from '@agentclientprotocol/sdk';
import { invalidParams, notFound, refused, withdrawnError } from '../../acp/errors';
import { parseParams } from '../../acp/lenient';
import { createTerminalSchema, terminalSchema } from '../../acp/requests';
import { existsSync } from '../../base/fs';
import type { Mask } from '../../base/mask';
import { commandLine } from '../../base/text';
import { thisMachine, withEnvironment, type Environment } from '../../files/executables';
import { ProcessGroup } from '../launch/process';
import { isCommandLine, terminalCommand } from '../launch/terminal-command';
import { MAX_OUTPUT_BYTES, Terminal } from './terminal';

/** Serves `terminal/*`. No command outlives the agent that asked for it. */
export class Terminals {
  private readonly byId = new Map<string, Terminal>();
  /** A call may name its terminal only after releasing it, so these stay until the next turn. */
  private readonly released = new Set<string>();
  private ofThisTurn: Terminal[] = [];
  private disposed = false;

  constructor(
    private readonly folder: string,
    private readonly env: Environment,
    private readonly mask: Mask,
    private readonly onChange: (terminalId: string) => void,
  ) {}

  get(terminalId: string | undefined): Terminal | undefined {
    return this.byId.get(terminalId ?? '');
  }

  create(params: unknown): { terminalId: string } {
    const { command, cwd, outputByteLimit = Infinity, ...given } = parseParams(createTerminalSchema, params);
    if (this.disposed) throw refused('The session has ended.');
    if (cwd && !existsSync(cwd)) throw invalidParams(`The folder ${cwd} does not exist.`);
    const program = { command, args: given.args ?? [] };
    const machine = withEnvironment(
      { ...thisMachine(), env: this.env },
      Object.fromEntries((given.env ?? []).map(({ name, value }) => [name, value])),
    );
    const terminalId = randomUUID();
    const terminal = new Terminal(
      new ProcessGroup(terminalCommand(machine, program), cwd ?? this.folder),
      isCommandLine(machine, program) ? command : commandLine([command, ...program.args]),
      Math.min(outputByteLimit, MAX_OUTPUT_BYTES),
      this.mask,
      () => this.onChange(terminalId),
    );
    this.byId.set(terminalId, terminal);
    this.ofThisTurn.push(terminal);
    return { terminalId };
  }

  named(params: unknown): Terminal {
    return this.unreleased(parseParams(terminalSchema, params).terminalId);
  }

  waitForExit(params: unknown, withdrawn: AbortSignal): Promise<TerminalExitStatus> {
    const { exited } = this.named(params);
    return new Promise((resolve, reject) => {
      withdrawn.addEventListener('abort', () => reject(withdrawnError()));
      void exited.then(resolve);
    });
  }

  async release(params: unknown): Promise<void> {
    const { terminalId } = parseParams(terminalSchema, params);
    await kill(this.unreleased(terminalId));
    this.released.add(terminalId);
  }

  startTurn(): void {
    for (const terminalId of this.released) this.byId.delete(terminalId);
    this.released.clear();
    this.ofThisTurn = [];
  }

  /** The agent may not get round to it, and the cards already say that they are cancelled. */
  stopTurn(): void {
    for (const terminal of this.ofThisTurn) void kill(terminal);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.byId.values()].map(kill));
  }

  private unreleased(terminalId: string): Terminal {
    const terminal = this.byId.get(terminalId);
    if (!terminal || this.released.has(terminalId)) throw notFound(`terminal ${terminalId}`);
    return terminal;
  }
}

export async function kill(terminal: Terminal): Promise<void> {
  await Promise.all([terminal.process.stop(), terminal.exited]);
}
