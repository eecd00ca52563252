import { t } from '@vscode/l10n';
import { Connection, type Peer } from '../acp/connection';
import { isRefusal } from '../acp/errors';
import { MAX_LINE_BYTES } from '../acp/framing';
import { PROTOCOL_VERSION, type Notifications, type Params, type Result } from '../acp/methods';
import type { Log } from '../base/log';
import type { Redactor } from '../base/redactor';
import type { TextFiles } from '../files/text-files';
import type { Command } from './launch/command';
import { ProcessGroup, type Exit } from './launch/process';
import { followStderr } from './launch/stderr';
import { Dismissed, Failure } from './problems';

export interface Services {
  log: Log;
  redactor: Redactor;
  files: TextFiles;
  /** This extension's version. */
  version: string;
  /** How long an agent may take over a request that needs neither a model nor a person. */
  answerTimeoutMs: number;
}

/** A process and the connection to it. Every request ends: in an answer, or in a Failure that says why not. */
export class Client {
  /** Resolves, with the reason, once nothing more can arrive. */
  readonly ended: Promise<Failure>;
  private readonly process: ProcessGroup;
  private readonly stderrTail: () => string;
  private readonly connection: Connection;
  private endReason?: Failure;
  private exited = false;

  constructor(
    command: Command,
    cwd: string,
    private readonly peer: Omit<Peer, 'onLineTooLong'> & { waitsForUser?: () => boolean },
    private readonly services: Services,
  ) {
    const { log, redactor } = services;
    log.info(`Starting ${JSON.stringify([command.command, ...command.args])} in ${cwd}`);
    this.process = new ProcessGroup(command, cwd);
    this.stderrTail = followStderr(this.process.stderr, redactor, log);
    const onLineTooLong = (): void => {
      const text = t('The agent sent a message larger than {0} MiB, so it was stopped.', MAX_LINE_BYTES / 2 ** 20);
      void this.stop(new Failure(text));
    };
    this.connection = new Connection(this.process.stdout, this.process.stdin, { ...peer, onLineTooLong }, log);
    // An agent that has closed its output can never answer, even if it lives on.
    this.process.stdout.on('end', () => setTimeout(() => void this.process.stop(), 500).unref());
    this.ended = this.process.exited.then(async (exit) => {
      this.exited = true;
      log.info(`${command.command} ended: ${exit.error?.message ?? exit.signal ?? `exit code ${exit.code ?? ''}`}`);
      await this.connection.close();
      return this.endReason ?? this.explain(exit, command.command, cwd);
    });
  }

  get alive(): boolean {
    return !this.exited && !this.endReason;
  }

  async initialize(clientCapabilities: Params['initialize']['clientCapabilities'] = {}): Promise<Result<'initialize'>> {
    const result = await this.requestInTime('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'cursor-acp', title: 'Cursor ACP', version: this.services.version },
      clientCapabilities,
    });
    if (result.protocolVersion !== PROTOCOL_VERSION) {
      const versions = [result.protocolVersion, PROTOCOL_VERSION];
      throw new Failure(t('The agent speaks version {0} of ACP, and this extension version {1}.', ...versions));
    }
    return result;
  }

  async request<M extends keyof Params>(method: M, params: Params[M]): Promise<Result<M>> {
    try {
      return await this.connection.request(method, params);
    } catch (error) {
      throw this.exited && !isRefusal(error) ? await this.ended : error;
    }
  }

  /** Ends the agent if it does not answer in time. It gets more time for as long as `progress` grows. */
  async requestInTime<M extends keyof Params>(
    method: M,
    params: Params[M],
    progress = (): number => 0,
  ): Promise<Result<M>> {
    const { answerTimeoutMs } = this.services;
    let reached = progress();
    const timer = setTimeout(() => {
      if (this.peer.waitsForUser?.() || progress() > reached) {
        reached = progress();
        timer.refresh();
        return;
      }
      const text = t('The agent did not answer {0} within {1} seconds.', method, answerTimeoutMs / 1000);
      void this.stop(new Failure(text, this.stderrTail(), 'showLogs'));
    }, answerTimeoutMs);
    try {
      return await this.request(method, params);
    } finally {
      clearTimeout(timer);
    }
  }

  notify<M extends keyof Notifications>(method: M, params: Notifications[M]): void {
    void this.connection.notify(method, params);
  }

  async stop(reason: Failure = new Dismissed()): Promise<void> {
    this.endReason ??= reason;
    await Promise.all([this.process.stop(), this.ended]);
  }

  private explain({ code, signal, error }: Exit, command: string, cwd: string): Failure {
    if (error) return new Failure(t('{0} could not be started in {1}.', command, cwd), error.message, 'openSettings');
    const text = signal
      ? t('The agent was ended by {0}.', signal)
      : t('The agent exited unexpectedly with code {0}.', code ?? '?');
    return new Failure(text, this.stderrTail(), 'showLogs');
  }
}
