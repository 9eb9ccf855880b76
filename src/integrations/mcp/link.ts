// The connection to an MCP server, made again when it is lost.

import {
  Client,
  type ElicitRequestParams,
  type ElicitResult,
  isJSONRPCRequest,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { messageOf, quote } from "../../protocol/errors.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { IDENTITY } from "./sdk.ts";

/** An MCP server: a program to start, or a streamable HTTP endpoint. */
export type McpSource =
  | {
      command: string;
      args?: string[];
      /** The program gets these, and of this process's variables only the likes of `PATH` and `HOME`. */
      env?: Record<string, string>;
      cwd?: string;
    }
  | { url: string | URL; headers?: Record<string, string> };

/** Answers a question that a server sends as a request of its own, as it does before MCP 2026-07-28. */
type Elicit = (client: Client, params: ElicitRequestParams, signal: AbortSignal) => Promise<ElicitResult>;

/** An older program may ignore the request that asks for its versions. */
const PROBE_TIMEOUT_MS = 10_000;
/** The code of the error that stands in for a response that will never come. */
const STREAM_ENDED = -32099;

/** Left alone, the SDK waits out the whole time-out of a request whose response stream has broken. */
class WatchfulTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: STREAM_ENDED, message: "The response ended early" };
    // After a real response, this second one is ignored.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}

/** Whether a call failed because the server went away. */
export function isLost(error: unknown): boolean {
  if (error instanceof ProtocolError) return error.code === STREAM_ENDED;
  return error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed;
}

function transportOf(source: McpSource): { name: string; open(): Transport } {
  if ("command" in source) {
    refuseUnknownKeys(source, ["command", "args", "env", "cwd", "type"], "An MCP server's command");
    const { command, args, env, cwd } = source;
    const parameters = { command, args, env, cwd, maxBufferSize: WIRE_LIMITS.bytes };
    return { name: quote(command), open: () => new StdioClientTransport(parameters) };
  }
  const url = parseHttpUrl(String(source.url));
  if (!url) throw new TypeError("An MCP server is { command, args }, or { url } with an http or https URL");
  refuseUnknownKeys(source, ["url", "headers", "type"], "An MCP server's address");
  const requestInit = { headers: source.headers };
  // A path or a query may hold a key.
  return { name: `at ${url.origin}`, open: () => new WatchfulTransport(url, { requestInit }) };
}

/** One connection at a time, which all tasks share. */
export class Link {
  readonly #transport: ReturnType<typeof transportOf>;
  readonly #elicit: Elicit;
  #current: { client: Client; ready: Promise<Client> } | undefined;
  #closed = false;

  constructor(source: McpSource, elicit: Elicit) {
    this.#transport = transportOf(source);
    this.#elicit = elicit;
  }

  /** The connected client. If there is none, the server is started or dialled. */
  async client(): Promise<Client> {
    if (this.#closed) throw new Error("The connection to the MCP server has been closed");
    if (!this.#current) {
      const client = new Client(IDENTITY, {
        capabilities: { elicitation: { form: {} } },
        versionNegotiation: { mode: "auto", probe: { timeoutMs: PROBE_TIMEOUT_MS } },
      });
      client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) =>
        this.#elicit(client, params, mcpReq.signal),
      );
      this.#current = { client, ready: this.#connect(client) };
    }
    return this.#current.ready;
  }

  /** Gives a connection up, so that the next call makes a new one. */
  async drop(client: Client): Promise<void> {
    this.#forget(client);
    await client.close();
  }

  /** Ends the connection for good, and with it the server's process. */
  async close(): Promise<void> {
    this.#closed = true;
    const client = await this.#current?.ready.catch(() => undefined);
    await client?.close();
  }

  #forget(client: Client): void {
    if (this.#current?.client === client) this.#current = undefined;
  }

  async #connect(client: Client): Promise<Client> {
    try {
      await client.connect(this.#transport.open());
    } catch (cause) {
      await this.drop(client);
      const reason = messageOf(cause);
      throw new Error(`Cannot connect to the MCP server ${this.#transport.name}: ${reason}`, { cause });
    }
    client.onclose = () => this.#forget(client);
    return client;
  }
}
