/** What a line of the log says beside its message. An `Error` goes under `err`. */
export type LogFields = Readonly<Record<string, unknown>>;

/** Where a server logs. A pino logger fits as it is. */
export interface Logger {
  debug(fields: LogFields, message: string): void;
  info(fields: LogFields, message: string): void;
  warn(fields: LogFields, message: string): void;
  error(fields: LogFields, message: string): void;
}
