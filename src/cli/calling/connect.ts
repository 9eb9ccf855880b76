// The one way from flags to a connected agent.

import { isUnsent } from "../../auth/client/unsent.ts";
import { bindingName, STANDARD_BINDINGS, spokenVersion } from "../../card/interface-names.ts";
import type { RemoteAgent } from "../../client/agent.ts";
import type { ConnectOptions } from "../../client/options.ts";
import type { AgentCard } from "../../protocol/card-types.ts";
import { A2AError } from "../../protocol/errors.ts";
import { majorMinor, PROTOCOL_VERSION, VERSION_HEADER } from "../../protocol/names.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { Failure, Hinted } from "../failure.ts";
import { readText } from "../files.ts";
import type { Flags } from "../flags.ts";
import { note, shellWord, tell, warn } from "../terminal/text.ts";
import { credentialsHint, credentialsOf, secretsFor, whereTo } from "./credentials.ts";
import { agentReference, type Reference } from "./reference.ts";
import { trustOf } from "./trust.ts";

/** A person is waiting, so an agent that is down is reported within about a second. */
const RETRIES = 2;

/** A signal that aborts when `--timeout` has passed from now. */
export function deadline(flags: Flags): AbortSignal | undefined {
  const limit = flags.duration("timeout");
  if (limit === undefined) return undefined;
  const controller = new AbortController();
  const late = new A2AError("TIMEOUT", `The agent did not finish within ${limit / 1000} s`);
  setTimeout(() => controller.abort(late), limit).unref();
  return controller.signal;
}

function headersOf(flags: Flags, reference: Reference): Record<string, string> {
  const headers = new Map<string, string>();
  for (const pair of secretsFor(reference, flags, "svc-param")) {
    const [, name, value] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t -~]*)$/.exec(pair) ?? [];
    if (name === undefined || value === undefined)
      return flags.refuse("svc-param", "a name and a value in ASCII, such as x-trace-id:abc");
    const earlier = headers.get(name.toLowerCase());
    headers.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(headers);
}

function tlsOf(flags: Flags): ConnectOptions["tls"] {
  const authorities = flags.text("ca-cert");
  const insecure = flags.on("insecure");
  if (insecure) warn("--insecure is on: anyone on the network can read and change this traffic");
  if (authorities === undefined && !insecure) return undefined;
  return { ca: authorities && readText(authorities, "the authorities"), rejectUnauthorized: !insecure };
}

/** The options of `connect` that `AGENT_FLAGS` set. Its `signal` is the deadline of `--timeout`. */
export async function connectOptions(
  flags: Flags,
  reference = agentReference(flags),
): Promise<ConnectOptions> {
  const binding = flags.list("transport").map(bindingName);
  if (binding.some((name) => !STANDARD_BINDINGS.includes(name)))
    flags.refuse("transport", `one of ${STANDARD_BINDINGS.join(", ")}`);
  const asked = flags.text("a2a-version");
  const signalled = asked && (majorMinor(asked) ?? flags.refuse("a2a-version", "a version such as 1.0"));
  const version = signalled ? (spokenVersion(signalled) ?? PROTOCOL_VERSION) : undefined;
  const own = headersOf(flags, reference);
  // A version that Parley does not speak is signalled all the same, and the agent decides.
  const headers = signalled && signalled !== version ? { ...own, [VERSION_HEADER]: signalled } : own;
  const extensions = flags.list("extension");
  const hasHeaders = Object.keys(headers).length > 0;
  return {
    credentials:
      (await credentialsOf(flags, reference)) ?? (hasHeaders ? whereTo(flags, reference) : undefined),
    trust: trustOf(flags),
    tls: tlsOf(flags),
    version,
    binding,
    extensions: extensions.length > 0 ? extensions : undefined,
    headers: hasHeaders ? headers : undefined,
    timeout: flags.duration("timeout"),
    retries: RETRIES,
    observe: flags.on("debug")
      ? (await import("./debug.ts")).debugObserver(flags, Object.keys(own))
      : undefined,
    signal: deadline(flags),
  };
}

/** A refusal of credentials, with what the card says would be accepted. Any other error is given back. */
export function explainRefusal(
  error: unknown,
  flags: Flags,
  options: ConnectOptions,
  card?: AgentCard,
): unknown {
  const cause = error instanceof Hinted ? error.cause : error;
  if (!(cause instanceof A2AError && cause.code === "UNAUTHENTICATED")) return error;
  const origin = parseHttpUrl(cause.url)?.origin;
  if (origin && options.credentials?.origins?.includes(origin) === false)
    return new Hinted(cause, `Add --allow-origin ${shellWord(origin)}`);
  if (isUnsent(cause, "cleartext"))
    return new Hinted(cause, "Use an https:// URL, or during development add --insecure");
  const hint = credentialsHint(flags, card);
  return (options.credentials || options.headers) && !isUnsent(cause, "unsuitable")
    ? new Hinted(cause, `Check the credentials. ${hint}`)
    : new Failure("CREDENTIALS_MISSING", cause.message, { hint, cause });
}

async function connectWith(
  flags: Flags,
  { source }: Reference,
  options: ConnectOptions,
): Promise<RemoteAgent> {
  const { connect } = await import("../../client/agent.ts");
  const agent = await connect(source, options).catch((error: unknown) => {
    const preferred = flags.list("transport");
    if (preferred.length === 0 || !(error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION"))
      throw error;
    note(`The card does not offer ${preferred.join(" or ")}, so its own order is followed`);
    return connect(source, { ...options, binding: undefined });
  });
  const { protocolBinding, url } = agent.interface;
  if (agent.version !== PROTOCOL_VERSION && options.version === undefined)
    note(`The agent offers ${protocolBinding} only in A2A ${agent.version}, so that version is used`);
  if (options.observe) tell("Interface", `${protocolBinding} ${agent.version} ${url}`, "dim");
  return agent;
}

/** Connects to the agent that the flags name, and does `work` with it. `signal` is the deadline of `--timeout`. */
export async function withAgent<Result>(
  flags: Flags,
  work: (agent: RemoteAgent, signal: AbortSignal | undefined) => Promise<Result>,
): Promise<Result> {
  const reference = agentReference(flags);
  const options = await connectOptions(flags, reference);
  let agent: RemoteAgent | undefined;
  try {
    agent = await connectWith(flags, reference, options);
    return await work(agent, options.signal);
  } catch (error) {
    throw explainRefusal(error, flags, options, agent?.card);
  }
}

/** Connects to the agent that the flags name. */
export const connectAgent = (flags: Flags): Promise<RemoteAgent> => withAgent(flags, async (agent) => agent);
