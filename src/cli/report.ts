// Tells of a failure: as an envelope under `-o json`, and otherwise in words (CLI specification §11.4).

import { isCardMissing } from "../client/discovery/missing.ts";
import { A2AError, ERRORS, type ErrorCode, isWireErrorCode, messageOf } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { StoreError } from "../store/contract.ts";
import { EXIT_STATUS, Failure, Hinted } from "./failure.ts";
import type { Flags } from "./flags.ts";
import { safeJson } from "./terminal/output.ts";
import { safeText, tell } from "./terminal/text.ts";

/** What is known of the run that failed. It has no `flags` when they could not be read. */
interface FailedRun {
  readonly name: string;
  readonly argv: readonly string[];
  readonly flags: Flags | undefined;
}

interface Explained {
  code: string;
  message: string;
  hint: string;
  a2aCode: number | null;
  status: number;
}

const DEBUG_HINT = "Add --debug to see the exchange";
const SEE_CARD = "`parley card get` shows what the agent offers";

const HINTS: Partial<Record<ErrorCode, string>> = {
  TASK_NOT_FOUND: `Check the id, and use the credentials that made the task. ${DEBUG_HINT}`,
  TASK_NOT_CANCELABLE: "`parley task get` shows how the task ended",
  PUSH_NOTIFICATION_NOT_SUPPORTED: "Follow the task with `parley task subscribe` or `parley task get --wait`",
  UNSUPPORTED_OPERATION: `A task that has ended takes no more: start another with --context-id. ${DEBUG_HINT}`,
  CONTENT_TYPE_NOT_SUPPORTED: `Set a part's type with --media-type. ${SEE_CARD}`,
  INVALID_AGENT_RESPONSE: `\`parley check\` lists what the agent does wrong. ${DEBUG_HINT}`,
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: "Leave out --extended",
  EXTENSION_SUPPORT_REQUIRED: `Activate it with --extension URI. ${SEE_CARD}`,
  VERSION_NOT_SUPPORTED: `Choose another with --a2a-version. ${SEE_CARD}`,
  METHOD_NOT_FOUND: `Try another binding with --transport. ${DEBUG_HINT}`,
  UNAUTHENTICATED: "Give --bearer or --api-key, or run `parley auth login`",
  PERMISSION_DENIED: "Use credentials that grant more, such as by `parley auth login --scope SCOPE`",
  PAYLOAD_TOO_LARGE: "Pass a large file by its URL, or ask for less with --history 0",
  RATE_LIMITED: "Wait, and try again",
  UNAVAILABLE: "Wait, and try again",
  CONNECTION_FAILED: "Check that the agent is running, and that -a names it",
  TIMEOUT: "Allow more time with --timeout",
  INVALID_CARD: "`parley check` lists the card's faults",
};

/** The words are OpenSSL's. gRPC passes on no code. */
const TLS_HINTS: readonly [words: RegExp, hint: string][] = [
  [/certificate required/i, "Give --client-cert FILE --client-key FILE"],
  [/certificate/i, "Trust its authority with --ca-cert FILE, or during development add --insecure"],
  [
    /wrong version number/i,
    "A bare host means HTTPS. If the agent speaks plain HTTP, write http:// before it",
  ],
];

/** The hint for a server that cannot start. */
function startHint(error: unknown): string | undefined {
  if (error instanceof StoreError) return "--store names another store, and --store memory needs none";
  const call = error instanceof Error && isObject(error.cause) && error.cause.syscall;
  if (call !== "listen" && call !== "getaddrinfo") return undefined;
  return "--port and --host choose where to listen, and --port 0 picks a free port";
}

const LOCAL_CODES: Partial<Record<ErrorCode, Failure["code"]>> = {
  CONNECTION_FAILED: "UNREACHABLE",
  UNAVAILABLE: "UNREACHABLE",
  TIMEOUT: "TIMEOUT",
  INVALID_CARD: "CARD_INVALID",
  UNAUTHENTICATED: "AUTH_FAILED",
  PERMISSION_DENIED: "AUTH_FAILED",
  RATE_LIMITED: "INTERNAL",
  PAYLOAD_TOO_LARGE: "INTERNAL",
};

/** The library's advice names its options. Here a person has flags. */
const AS_FLAGS: readonly [option: RegExp, flag: string][] = [
  [/add it to credentials\.origins/, "name it with --allow-origin"],
  [/(set )?credentials\.allowCleartext/, "add --insecure"],
  [/Raise timeout/, "Raise --timeout"],
  [/\. Raise (limits|expect)\.\w+ to accept it/, ""],
];

/** The library's words, with flags in place of its options. */
export const inFlags = (text: string): string =>
  AS_FLAGS.reduce((rest, [option, flag]) => rest.replace(option, flag), text);

/** `TASK_NOT_FOUND` is `TaskNotFoundError` in the specification (§3.3.2, §9.5). */
function protocolName(code: string): string {
  if (code === "PARSE_ERROR") return "JSONParseError";
  const words = code.replace(/_ERROR$/, "").split("_");
  return `${words.map((word) => word.charAt(0) + word.slice(1).toLowerCase()).join("")}Error`;
}

function local(code: Failure["code"], message: string, hint: string): Explained {
  return { code: `A2ACLI_ERR_${code}`, message, hint, a2aCode: null, status: EXIT_STATUS[code] };
}

/** The code, the words and the exit status for whatever a command threw. */
export function explain(error: unknown, name: string): Explained {
  const help = `See \`${["parley", name, "--help"].filter(Boolean).join(" ")}\``;
  if (error instanceof Failure) return local(error.code, error.message, error.hint ?? help);
  if (error instanceof Hinted) return { ...explain(error.cause, name), hint: error.hint };
  if (!(error instanceof A2AError))
    return local("INTERNAL", messageOf(error), startHint(error) ?? `${help}, or add --debug`);
  const { code } = error;
  const message = inFlags(error.message);
  if (isCardMissing(error))
    return local("CARD_NOT_FOUND", message, "Give -a the agent's own URL, or the whole URL of its card");
  const overTls = code === "CONNECTION_FAILED" && TLS_HINTS.find(([pattern]) => pattern.test(message));
  const hint = overTls ? overTls[1] : (HINTS[code] ?? DEBUG_HINT);
  const localCode = LOCAL_CODES[code];
  if (!isWireErrorCode(code)) return local(localCode ?? "INTERNAL", message, hint);
  if (localCode) return { ...local(localCode, message, hint), a2aCode: ERRORS[code].http };
  return { code: protocolName(code), message, hint, a2aCode: ERRORS[code].jsonrpc, status: 1 };
}

function wantsJson({ argv, flags }: FailedRun): boolean {
  if (flags) return flags.text("output") === "json";
  const typed = [...argv.join("\0").matchAll(/(?:^|\0)(?:-o|--output)[\0=]?(\w+)/g)].at(-1)?.[1];
  return (typed ?? process.env.A2ACLI_OUTPUT)?.toLowerCase() === "json";
}

/** Only stacks are shown. Libraries hang whole requests on their errors, credentials included. */
function stacksOf(error: unknown, depth = 0): string {
  if (!(error instanceof Error) || depth > 4) return "";
  return `${depth > 0 ? "Caused by " : ""}${error.stack ?? error.message}\n${stacksOf(error.cause, depth + 1)}`;
}

/** Reports a failure, and gives the exit status. */
export function report(error: unknown, run: FailedRun): number {
  const redact = (text: string): string => run.flags?.redact(text) ?? text;
  const { status, ...envelope } = explain(error, run.name);
  envelope.message = redact(envelope.message);
  if (run.argv.includes("--debug")) process.stderr.write(safeText(redact(stacksOf(error))));
  if (wantsJson(run)) {
    process.stdout.write(`${safeJson({ error: envelope })}\n`);
    return status;
  }
  const { code, message, hint } = envelope;
  tell("Error", code.startsWith("A2ACLI_ERR_") ? message : `${message} (${code})`, "red");
  tell("Hint", hint);
  return status;
}
