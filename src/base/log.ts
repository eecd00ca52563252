export interface Log {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
  /** Takes a function, because building the line is wasted unless tracing is on. */
  trace(message: () => string): void;
}
