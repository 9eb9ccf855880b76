// One node's turns, commits and deliveries as spans and metrics.

import type { Attributes, Context } from "@opentelemetry/api";
import { TurnAborted } from "../agent/running-task.ts";
import type { Telemetry, TraceHeaders } from "../engine/telemetry.ts";
import type { Turn } from "../engine/turn.ts";
import { isActive } from "../protocol/states.ts";
import type { DeliveryTracer, TracedDelivery } from "../push/courier.ts";
import { StoreError, type WriteResult } from "../store/contract.ts";
import { Activity, record } from "./activity.ts";
import { activeContext, fromHeaders, ROOT, toHeaders, within } from "./context.ts";

const FAILED = { "error.type": "StoreError" };

function outcomeOf({ journal: { state }, overReason }: Turn, committed: boolean): Attributes {
  if (!committed) return { "parley.turn.outcome": "lost" };
  if (isActive(state)) return { "parley.turn.outcome": "handed_over" };
  const outcome = state.replace("TASK_STATE_", "").toLowerCase();
  if (state !== "TASK_STATE_FAILED") return { "parley.turn.outcome": outcome };
  const cause = overReason instanceof TurnAborted ? overReason.code : "handler";
  return { "parley.turn.outcome": outcome, "error.type": cause };
}

/** A caller chooses a webhook's URL, so the application's baggage does not go there. */
function forWebhook(context: Context): TraceHeaders {
  const { baggage, ...headers } = toHeaders(context);
  return headers;
}

/** What the engine and the webhooks of a node tell OpenTelemetry. */
export class NodeTelemetry implements Telemetry, DeliveryTracer {
  /** A turn that stays on this node keeps its whole context, also what no header carries. */
  readonly #contexts = new WeakMap<TraceHeaders, Context>();

  trace(): TraceHeaders {
    const context = activeContext();
    const headers = toHeaders(context);
    this.#contexts.set(headers, context);
    return headers;
  }

  turn(turn: Turn, start: () => void): void {
    const { agent, journal, notes } = turn;
    const { trace = {}, skillId } = notes;
    const activity = new Activity(this.#contexts.get(trace) ?? fromHeaders((name) => trace[name]), {
      metric: "parley.turn.duration",
      span: {
        name: `invoke_agent ${agent.card.name}`,
        kind: "internal",
        details: {
          "gen_ai.operation.name": "invoke_agent",
          "gen_ai.agent.name": agent.card.name,
          "gen_ai.conversation.id": journal.contextId,
          "a2a.task.id": journal.id,
          "parley.turn.number": notes.turn,
          "parley.turn.rerun": turn.isRerun,
        },
      },
      attributes: { "gen_ai.agent.id": agent.id, ...(skillId && { "a2a.skill.id": skillId }) },
    });
    void journal.closed.then((committed) => activity.end(outcomeOf(turn, committed)));
    within(activity.context, start);
  }

  apart(start: () => void): void {
    within(ROOT, start);
  }

  commit(writes: number, committing: Promise<readonly WriteResult[]>): void {
    const activity = new Activity(ROOT, { metric: "parley.commit.duration", attributes: {} });
    record("parley.commit.writes", writes);
    committing.then(
      (results) => activity.end(results.some((result) => result instanceof StoreError) ? FAILED : {}),
      () => activity.end(FAILED),
    );
  }

  webhookTrace(): TraceHeaders {
    return forWebhook(activeContext());
  }

  async delivery<Response extends { status: number }>(
    { taskId, url, trace = {} }: TracedDelivery,
    post: (trace: TraceHeaders) => Promise<Response>,
  ): Promise<Response> {
    const parent = fromHeaders((name) => trace[name]);
    // Only the host, since a webhook's path is often a secret.
    const details = { "a2a.task.id": taskId, "server.address": url.hostname };
    const activity = new Activity(parent, {
      metric: "parley.webhook.delivery.duration",
      span: { name: "deliver webhook", kind: "client", details },
      attributes: {},
    });
    try {
      const response = await within(activity.context, () => post(forWebhook(activity.context)));
      const kind = Math.floor(response.status / 100);
      activity.end(kind === 2 ? {} : { "error.type": `${kind}xx` });
      return response;
    } catch (error) {
      activity.end({ "error.type": "no_response" });
      throw error;
    }
  }
}
