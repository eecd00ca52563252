import * as vscode from 'vscode';
import type { Redactor } from '../agent/redactor';
import type { Log } from '../model/log';

export function redactedLog(channel: vscode.LogOutputChannel, redactor: Redactor): Log {
  return {
    info: (message) => channel.info(redactor.forSharing(message)),
    warn: (message) => channel.warn(redactor.forSharing(message)),
    error: (message) => channel.error(redactor.forSharing(message)),
    trace: (message) => {
      if (channel.logLevel === vscode.LogLevel.Trace) channel.trace(redactor.forSharing(message()));
    },
  };
}
