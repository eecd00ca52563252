import * as vscode from 'vscode';
import type { Log } from '../base/log';
import type { Redactor } from '../base/redactor';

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
