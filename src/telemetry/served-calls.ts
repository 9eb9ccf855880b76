// A span for each call that an agent serves. It wraps the service, so every binding has it.

import type { Attributes, Context } from "@opentelemetry/api";
import type { Agent } from "../agent/prepare.ts";
import type { Admitted, EventSink, Incoming, Service } from "../bindings/service.ts";
import { Activity, errorType } from "./activity.ts";
import { activeContext, fromHeaders, spanOf, within } from "./context.ts";

/** The errors that are the server's own. Any other is the caller's, and does not fail the span. */
const SERVER_FAULTS = /^(INTERNAL_ERROR|UNAVAILABLE|INVALID_AGENT_RESPONSE|_OTHER)$/;

const OK = { "rpc.response.status_code": "OK" };

function outcomeOf(error: unknown): Attributes {
  const code = errorType(error);
  return { "rpc.response.status_code": code, ...(SERVER_FAULTS.test(code) && { "error.type": code }) };
}

/** The host's span for this request, if its HTTP or gRPC is instrumented, and otherwise the caller's. */
function parentOf(incoming: Incoming): Context {
  const sent = fromHeaders((name) => incoming.header(name));
  const active = activeContext();
  const host = spanOf(active);
  // A request also inherits the context in which the port was opened, whose span has ended or is another trace's.
  if (!host?.isRecording()) return sent;
  const { traceId } = host.spanContext();
  return (spanOf(sent)?.spanContext().traceId ?? traceId) === traceId ? active : sent;
}

function begin(parent: Context, agent: Agent, operation?: string, version?: string): Activity {
  return new Activity(parent, {
    metric: "rpc.server.call.duration",
    span: { name: operation ?? "a2a", kind: "server" },
    attributes: {
      "rpc.system.name": "a2a",
      "rpc.method": operation ?? "_OTHER",
      "gen_ai.agent.id": agent.id,
      ...(version && { "a2a.protocol.version": version }),
    },
  });
}

async function during<T>(call: Activity, work: () => Promise<T>): Promise<T> {
  try {
    return await within(call.context, work);
  } catch (error) {
    call.end(outcomeOf(error));
    throw error;
  }
}

function watched(sink: EventSink, call: Activity): EventSink {
  return {
    write: (events) => sink.write(events),
    end() {
      call.end(OK);
      sink.end();
    },
    fail(error) {
      call.end(outcomeOf(error));
      sink.fail(error);
    },
  };
}

function traced(admitted: Admitted, parent: Context, agent: Agent): Admitted {
  return {
    async unary(operation, params, version) {
      const call = begin(parent, agent, operation, version);
      const response = await during(call, () => admitted.unary(operation, params, version));
      call.end(OK);
      return response;
    },
    async stream(operation, params, version, sink) {
      const call = begin(parent, agent, operation, version);
      const open = await during(call, () => admitted.stream(operation, params, version, watched(sink, call)));
      return {
        resume: () => open.resume(),
        close() {
          call.end({ "rpc.response.status_code": "CANCELLED" });
          open.close();
        },
      };
    },
  };
}

/** Admits a call as `service` does, and traces it. */
export function admitTraced(
  service: Service,
  agent: Agent,
  incoming: Incoming,
): Admitted | Promise<Admitted> {
  const parent = parentOf(incoming);
  // A caller is refused before the body is read, so the operation is not known.
  const refuse = (error: unknown): never => {
    begin(parent, agent).end(outcomeOf(error));
    throw error;
  };
  try {
    const admitted = within(parent, () => service.admit(incoming));
    if (!(admitted instanceof Promise)) return traced(admitted, parent, agent);
    return admitted.then((known) => traced(known, parent, agent), refuse);
  } catch (error) {
    return refuse(error);
  }
}
