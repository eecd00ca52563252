import type { Mask } from './mask';

export interface Log {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
  /** Takes a function, because building the line is wasted unless tracing is on. */
  trace(message: () => string): void;
}

export function maskedLog(log: Log, mask: Mask): Log {
  return {
    info: (message) => log.info(mask.text(message)),
    warn: (message) => log.warn(mask.text(message)),
    error: (message) => log.error(mask.text(message)),
    trace: (message) => log.trace(() => mask.text(message())),
  };
}
