// The failures that are the command's own (CLI specification, Appendix D).

import { messageOf } from "../protocol/errors.ts";

/** Each code, without its prefix `A2ACLI_ERR_`, and its exit status. */
export const EXIT_STATUS = {
  INTERNAL: 1,
  CARD_INVALID: 1,
  USAGE: 2,
  CARD_NOT_FOUND: 3,
  UNREACHABLE: 3,
  CREDENTIALS_MISSING: 4,
  AUTH_FAILED: 4,
  TIMEOUT: 5,
} as const;

/** A failure that ends a command, with what to do about it. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly code: keyof typeof EXIT_STATUS;
  readonly hint: string | undefined;

  constructor(
    code: Failure["code"],
    message: string,
    { hint, cause }: { hint?: string; cause?: unknown } = {},
  ) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
  }
}

/** Another error, with a hint that knows more than its usual one. */
export class Hinted extends Error {
  override readonly name = "Hinted";
  readonly hint: string;

  constructor(cause: unknown, hint: string) {
    super(messageOf(cause), { cause });
    this.hint = hint;
  }
}

/** The failure for a wrong command line. Without a hint, it points at the command's help. */
export const usageError = (message: string, hint?: string): Failure =>
  new Failure("USAGE", message, { hint });
