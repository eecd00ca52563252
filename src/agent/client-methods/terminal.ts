import type { TerminalExitStatus, TerminalOutputResponse } from '@agentclientprotocol/sdk';
import type { Mask } from '../../base/mask';
import { plainOutput, screenIfCoded } from '../../model/text/terminal-output';
import type { ToolEntry } from '../../model/transcript/entries';
import type { ProcessGroup } from '../launch/process';

export const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
const LIVE_BYTES = 16_000;
const SHOW_MS = 100;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGHUP'];

/** The last bytes of a growing text, cut between characters. */
class Tail {
  private parts: Buffer[] = [];
  private size = 0;
  private total = 0;

  constructor(private readonly limit: number) {}

  get truncated(): boolean {
    return this.total > this.limit;
  }

  add(text: string): void {
    const part = Buffer.from(text);
    this.parts.push(part);
    this.size += part.length;
    this.total += part.length;
    if (this.size <= 2 * this.limit) return;
    this.parts = [Buffer.from(this.toString())];
    this.size = this.parts[0]?.length ?? 0;
  }

  toString(): string {
    const bytes = Buffer.concat(this.parts);
    let start = Math.max(0, bytes.length - this.limit);
    while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
    return bytes.toString('utf8', start);
  }
}

/** A command that runs for the agent. The agent's limit is for the agent; the card keeps more. */
export class Terminal {
  readonly exited: Promise<TerminalExitStatus>;
  private readonly forAgent: Tail;
  private readonly forCard = new Tail(MAX_OUTPUT_BYTES);
  private readonly live = new Tail(LIVE_BYTES);
  private exitStatus?: TerminalExitStatus;
  private timer?: NodeJS.Timeout;

  constructor(
    readonly process: ProcessGroup,
    private readonly command: string,
    byteLimit: number,
    mask: Mask,
    onChange: () => void,
  ) {
    this.forAgent = new Tail(byteLimit);
    const show = (text: string): void => {
      this.forCard.add(text);
      this.live.add(text);
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        onChange();
      }, SHOW_MS);
    };
    process.stdin.end();
    for (const stream of [process.stdout, process.stderr]) {
      const masked = mask.stream();
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.forAgent.add(text);
        show(masked.write(text));
      });
      stream.on('end', () => show(masked.end()));
    }
    this.exited = process.exited.then(({ code, signal, error }) => {
      if (error) for (const tail of [this.forAgent, this.forCard]) tail.add(error.message);
      clearTimeout(this.timer);
      // As a shell reports a program that it cannot start.
      this.exitStatus = { exitCode: error ? 127 : code, signal };
      onChange();
      return this.exitStatus;
    });
  }

  get output(): TerminalOutputResponse {
    return { output: this.forAgent.toString(), truncated: this.forAgent.truncated, exitStatus: this.exitStatus };
  }

  get card(): Pick<ToolEntry, 'command' | 'output' | 'screen' | 'exitCode' | 'input'> {
    const tail = this.exitStatus ? this.forCard : this.live;
    const raw = (tail.truncated ? '…' : '') + tail.toString();
    const exitCode = this.exitStatus?.exitCode ?? undefined;
    return { command: this.command, input: undefined, output: plainOutput(raw), screen: screenIfCoded(raw), exitCode };
  }

  /** Of a command that was ended by a signal, and so has no exit code. */
  get verdict(): 'stopped' | 'failed' | undefined {
    const signal = this.exitStatus?.signal;
    if (!signal) return undefined;
    return STOP_SIGNALS.includes(signal) ? 'stopped' : 'failed';
  }
}
