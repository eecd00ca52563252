import * as vscode from 'vscode';
import type { Log } from '../base/log';

export function logTo(channel: vscode.LogOutputChannel): Log {
  return {
    info: (message) => channel.info(message),
    warn: (message) => channel.warn(message),
    error: (message) => channel.error(message),
    trace: (message) => {
      if (channel.logLevel === vscode.LogLevel.Trace) channel.trace(message());
    },
  };
}
