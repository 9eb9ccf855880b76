// Takes the webhooks of the messages that the page sends, and shows each in its trace.

import type { IncomingMessage, ServerResponse } from "node:http";
import { nodeExchange } from "../bindings/http/node.ts";
import { MASK } from "../client/observe.ts";
import { WIRE_LIMITS } from "../protocol/limits.ts";
import { createReceiver, type Receiver } from "../push/receiver.ts";
import type { Tap } from "./inspected.ts";

/** The inspector's one webhook. */
export class Webhooks {
  readonly #url: string;
  readonly #receiver: Receiver;
  /** By the token of each open mailbox. */
  readonly #taps = new Map<string, Tap>();

  constructor(url: string) {
    this.#url = url;
    this.#receiver = createReceiver({ url });
  }

  /** A receiver for one send, whose deliveries are told to `tap` until `signal` aborts. */
  tapped(tap: Tap, signal: AbortSignal): Pick<Receiver, "open"> {
    return {
      open: () => {
        const mailbox = this.#receiver.open();
        const { token = "" } = mailbox.config;
        this.#taps.set(token, tap);
        signal.addEventListener("abort", () => this.#taps.delete(token));
        return mailbox;
      },
    };
  }

  /** Answers a delivery. */
  async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const sent = Object.entries(request.headers).map(([name, value]) => [name, String(value)] as const);
    const [token, tap] =
      [...this.#taps].find(([secret]) => sent.some(([, value]) => value.endsWith(secret))) ?? [];
    if (token && tap) {
      const json = await nodeExchange(request, response).readJson(WIRE_LIMITS.bytes);
      const body = JSON.stringify(json ?? null);
      const headers = Object.fromEntries(sent.map(([name, value]) => [name, value.replaceAll(token, MASK)]));
      tap(
        {
          type: "webhook",
          operation: "Webhook",
          method: request.method,
          url: this.#url,
          headers,
          body,
          size: Buffer.byteLength(body),
        },
        Date.now(),
      );
      Object.assign(request, { body: json });
    }
    await this.#receiver.node(request, response);
  }
}
