// The inspector's port. It holds the user's credentials, so it answers only its own page on its own machine.

import { once } from "node:events";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { nodeExchange } from "../bindings/http/node.ts";
import { A2AError, messageOf, quote } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import { isObject } from "../protocol/json.ts";
import { WIRE_LIMITS } from "../protocol/limits.ts";
import { isLoopback } from "../server/addresses.ts";
import { type Listener, listen } from "../server/listen.ts";
import { ACTIONS, isAction, type Scene } from "./actions.ts";
import { type ActionName, BASE, type Fault, type Line, type Notice, type Site } from "./api.ts";
import { Inspected, type Tap, type Target } from "./inspected.ts";
import { loadPage } from "./page.ts";
import { Webhooks } from "./webhooks.ts";

const HOST = "127.0.0.1";
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "via"];
const MAX_FAULTS = 50;

/** Whether a request says that it was passed on, which one from another machine must have been. */
export const isProxied = ({ headers }: IncomingMessage): boolean =>
  PROXY_HEADERS.some((name) => name in headers);

/** Why a request is not from the inspector's own page, if it is not. */
function objection(request: IncomingMessage, path: string): string | undefined {
  const { headers, method } = request;
  const { host = "", origin } = headers;
  // With DNS rebinding, another site's page reaches loopback under that site's own name.
  if (!isLoopback(host)) return `The inspector answers only at localhost, not at ${quote(host)}`;
  if (isProxied(request)) return "The inspector does not answer through a proxy or a tunnel";
  if (origin !== undefined && origin !== `http://${host}`)
    return `The inspector answers only its own page, not one from ${quote(origin)}`;
  const isVisit = method === "GET" && path === "/";
  const isOwn = ["same-origin", "none"].includes(String(headers["sec-fetch-site"] ?? "none"));
  return isVisit || isOwn ? undefined : "The inspector answers only its own page";
}

/** Answers with a reason in plain text. */
export function refuse(response: ServerResponse, status: number, why: string): void {
  if (response.headersSent) response.destroy();
  else
    response
      .writeHead(status, { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" })
      .end(why);
}

/** The page and its back end, on loopback. */
export class Inspector {
  readonly url: string;
  readonly #listener: Listener;
  readonly #page: ReturnType<typeof loadPage>;
  readonly #webhooks: Webhooks;
  /** The responses that are still being written, and whether each is a page's stream of notices. */
  readonly #open = new Map<ServerResponse, boolean>();
  #site: Site;
  #agents = new Map<string, Inspected>();
  #faults: Fault[] = [];

  /** Opens the port. `subject` is what the page calls the agent, and `others` takes the requests that are not the inspector's. */
  static async open(subject: string, port: number, others?: RequestListener): Promise<Inspector> {
    const page = loadPage();
    const listener = await listen(
      (request, response) => inspector.#handle(request, response, others),
      HOST,
      port,
      undefined,
    );
    const inspector: Inspector = new Inspector(subject, listener, page);
    return inspector;
  }

  private constructor(subject: string, listener: Listener, page: ReturnType<typeof loadPage>) {
    this.url = `http://${HOST}:${listener.port}`;
    this.#listener = listener;
    this.#page = page;
    this.#webhooks = new Webhooks(`${this.url}${BASE}/webhook`);
    this.#site = { subject, agents: [], revision: newId() };
  }

  /** Makes these the agents that pages show, by key. A lone agent has the key `""`. */
  show(targets: ReadonlyMap<string, Target>): void {
    this.#agents = new Map([...targets].map(([key, target]) => [key, new Inspected(target)]));
    this.#site = { subject: this.#site.subject, agents: [...targets.keys()], revision: newId() };
    this.#tell({ site: this.#site });
  }

  /** Tells pages why the agent's file did not load. They keep the agents that they have. */
  showLoadError(loadError: string): void {
    this.#site = { ...this.#site, loadError };
    this.#tell({ site: this.#site });
  }

  /** Tells pages what a handler threw. */
  showFault(fault: Fault): void {
    this.#faults = [...this.#faults, fault].slice(-MAX_FAULTS);
    this.#tell({ fault });
  }

  close(): Promise<void> {
    for (const response of this.#open.keys()) response.destroy();
    return this.#listener.close();
  }

  #tell(notice: Notice, only?: ServerResponse): void {
    for (const [response, wantsNotices] of this.#open)
      if (wantsNotices && response === (only ?? response))
        response.write(`data: ${JSON.stringify(notice)}\n\n`);
  }

  #handle(request: IncomingMessage, response: ServerResponse, others: RequestListener | undefined): void {
    const [path = ""] = (request.url ?? "").split("?");
    const isOurs =
      path.startsWith(`${BASE}/`) ||
      (path === "/" && (request.method === "GET" || request.method === "HEAD"));
    const why = objection(request, path);
    if (!isOurs && others) others(request, response);
    else if (why) refuse(response, 403, why);
    else
      this.#route(request, response, path).catch((error: unknown) => refuse(response, 400, messageOf(error)));
  }

  async #route(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const file = this.#page.get(path);
    const action = path.startsWith(`${BASE}/actions/`) ? path.slice(`${BASE}/actions/`.length) : "";
    if (request.method === "POST") {
      if (path === `${BASE}/webhook`) return this.#webhooks.receive(request, response);
      if (isAction(action))
        return this.#act(action, await nodeExchange(request, response).readJson(WIRE_LIMITS.bytes), response);
    } else if (file) return void response.writeHead(200, file.headers).end(file.body);
    else if (path === `${BASE}/notices`) {
      this.#begin(response, "text/event-stream").write("retry: 1000\n\n");
      this.#tell({ site: this.#site }, response);
      for (const fault of this.#faults) this.#tell({ fault }, response);
      return;
    }
    refuse(response, 404, `The inspector has nothing at ${quote(path)}. Its page is at /`);
  }

  #begin(response: ServerResponse, type: "text/event-stream" | "application/x-ndjson"): ServerResponse {
    this.#open.set(response, type === "text/event-stream");
    response.on("close", () => this.#open.delete(response));
    return response.writeHead(200, {
      "content-type": type,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    });
  }

  async #act(name: ActionName, body: unknown, response: ServerResponse): Promise<void> {
    if (!isObject(body) || !isObject(body.input))
      throw new TypeError("An action needs a JSON object with an input");
    const inspected = this.#agents.get(String(body.agent));
    if (!inspected) throw new TypeError("No such agent is being served");
    const left = new AbortController();
    const { signal } = left;
    this.#begin(response, "application/x-ndjson").on("close", () => left.abort());
    const write = (line: Line<unknown>): boolean =>
      response.writableEnded || response.write(`${JSON.stringify(line)}\n`);
    // An event is timed by the traffic that brought it, however long the page then takes to read it.
    let heardAt = Date.now();
    // An agent may quote a credential in an error, and the trace's copy of that is masked.
    let masked: string | undefined;
    const tap: Tap = (wire, at) => {
      heardAt = at;
      masked = wire.type === "error" ? wire.body : undefined;
      write({ at, wire });
    };
    const scene: Scene = {
      inspected,
      input: body.input,
      tap,
      signal,
      webhook: this.#webhooks.tapped(tap, signal),
      client: () => inspected.client(body.via, tap, signal),
      async relay(events) {
        for await (const event of events)
          if (!write({ at: heardAt, event })) await once(response, "drain", { signal });
        return null;
      },
    };
    try {
      write({ result: await ACTIONS[name](scene), at: Date.now() });
    } catch (error) {
      write({
        at: Date.now(),
        error: {
          code: error instanceof A2AError ? error.code : undefined,
          message: masked ?? messageOf(error),
        },
      });
    }
    response.end();
  }
}
