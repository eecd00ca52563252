import * as vscode from 'vscode';
import type { Redactor } from '../agent/redactor';
import type { Log } from '../model/log';

export function redactedLog(channel: vscode.LogOutputChannel, redactor: Redactor): Log {
  return {
    info: (message) => channel.info(redactor.forSharing.text(message)),
    warn: (message) => channel.warn(redactor.forSharing.text(message)),
    error: (message) => channel.error(redactor.forSharing.text(message)),
    trace: (message) => {
      if (channel.logLevel === vscode.LogLevel.Trace) channel.trace(redactor.forSharing.text(message()));
    },
  };
}
