// One agent's eleven operations: validates a request, asks whether the caller may make it, and hands it on.

import type { Agent } from "../agent/prepare.ts";
import { scopesWanted } from "../agent/skills.ts";
import type { Identity } from "../auth/server/identity.ts";
import { checkPartCount } from "../bindings/part-count.ts";
import type { Admitted, EventSink, Incoming, Service, Subscription } from "../bindings/service.ts";
import { cancelTask } from "../engine/cancel.ts";
import { subscribe } from "../engine/follow.ts";
import { getTask, listTasks } from "../engine/queries.ts";
import type { Call, Runtime } from "../engine/runtime.ts";
import { type Send, sendMessage, streamMessage } from "../engine/send.ts";
import { A2AError, invalidParams } from "../protocol/errors.ts";
import {
  OPERATIONS,
  type OperationName,
  type RequestOf,
  type StreamingName,
  type UnaryName,
} from "../protocol/operations.ts";
import { readRequest } from "../protocol/read.ts";
import type { SendMessageRequest } from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Push } from "../push/push.ts";
import type { Access } from "./access/access.ts";
import type { Cards } from "./cards.ts";
import { activateExtensions } from "./extensions.ts";
import { toSafeError } from "./safe-errors.ts";

/** All that serves one agent. */
export interface Served {
  readonly agent: Agent;
  readonly runtime: Runtime;
  readonly access: Access;
  readonly cards: Cards;
  /** Absent when the agent takes no webhooks. */
  readonly push: Push | undefined;
}

/** A call that is valid and allowed. */
interface Checked<Name extends OperationName> {
  readonly served: Served;
  readonly call: Call;
  readonly request: RequestOf<Name>;
  readonly incoming: Incoming;
  readonly version: ProtocolVersion;
  readonly extensions: string[] | undefined;
}

function pushOf({ push }: Served): Push {
  if (!push) throw new A2AError("PUSH_NOTIFICATION_NOT_SUPPORTED", "This agent sends no push notifications");
  return push;
}

function toSend<Name extends "SendMessage" | "SendStreamingMessage">({
  served,
  call,
  request,
  version,
  extensions,
}: Checked<Name>): Send {
  const config = request.configuration?.taskPushNotificationConfig;
  const webhook = config && {
    make: pushOf(served).accept(config, version),
    checkRoom: (taskId: string) => pushOf(served).checkRoom(call.scope, taskId, config, version),
    join: (taskId: string) => pushOf(served).join(call.scope, taskId, config, version),
  };
  return { request, extensions, webhook };
}

const UNARY: { readonly [Name in UnaryName]: (checked: Checked<Name>) => Promise<string> } = {
  SendMessage: (checked) => sendMessage(checked.served.runtime, checked.call, toSend(checked)),
  GetTask: ({ served, call, request }) => getTask(served.runtime, call, request),
  ListTasks: ({ served, call, request }) => listTasks(served.runtime, call, request),
  CancelTask: ({ served, call, request }) => cancelTask(served.runtime, call, request),
  CreateTaskPushNotificationConfig: ({ served, call, request, version }) =>
    pushOf(served).create(call.scope, request, version).then(JSON.stringify),
  GetTaskPushNotificationConfig: ({ served, call, request }) =>
    pushOf(served).get(call.scope, request).then(JSON.stringify),
  ListTaskPushNotificationConfigs: ({ served, call, request }) =>
    pushOf(served).list(call.scope, request).then(JSON.stringify),
  DeleteTaskPushNotificationConfig: ({ served, call, request }) =>
    pushOf(served).delete(call.scope, request).then(JSON.stringify),
  GetExtendedAgentCard: ({ served, call, incoming, version }) =>
    served.cards.extended(call, incoming, version),
};

const STREAMING: {
  readonly [Name in StreamingName]: (checked: Checked<Name>, sink: EventSink) => Promise<Subscription>;
} = {
  SendStreamingMessage: (checked, sink) =>
    streamMessage(checked.served.runtime, checked.call, toSend(checked), sink),
  SubscribeToTask: ({ served, call, request }, sink) => subscribe(served.runtime, call, request, sink),
};

/** What the field table cannot say of a sent message. */
function checkSent({ message }: SendMessageRequest, maxParts: number): void {
  if (message.role !== "ROLE_USER") {
    throw invalidParams({
      field: "message.role",
      description: `must be ROLE_USER in a sent message, not ${message.role}`,
    });
  }
  checkPartCount(message.parts, maxParts);
}

class AdmittedCall implements Admitted {
  readonly #served: Served;
  readonly #incoming: Incoming;
  readonly #caller: Identity | undefined;

  constructor(served: Served, incoming: Incoming, caller: Identity | undefined) {
    this.#served = served;
    this.#incoming = incoming;
    this.#caller = caller;
  }

  unary<Name extends UnaryName>(operation: Name, params: unknown, version: ProtocolVersion): Promise<string> {
    return this.#make(operation, params, version, UNARY[operation]);
  }

  stream<Name extends StreamingName>(
    operation: Name,
    params: unknown,
    version: ProtocolVersion,
    sink: EventSink,
  ): Promise<Subscription> {
    if (this.#served.agent.card.capabilities.streaming === false) {
      return Promise.reject(
        new A2AError("UNSUPPORTED_OPERATION", "This agent does not stream. Use SendMessage and GetTask"),
      );
    }
    return this.#make(operation, params, version, (checked) => STREAMING[operation](checked, sink));
  }

  async #make<Name extends OperationName, Result>(
    operation: Name,
    params: unknown,
    version: ProtocolVersion,
    handle: (checked: Checked<Name>) => Promise<Result>,
  ): Promise<Result> {
    const served = this.#served;
    const incoming = this.#incoming;
    const { agent, access, runtime } = served;
    try {
      if (operation.includes("PushNotification")) pushOf(served);
      const request: RequestOf<Name> = readRequest<(typeof OPERATIONS)[Name]["request"]>(
        OPERATIONS[operation].request,
        params ?? {},
        runtime.limits,
      );
      const isSend = "message" in request;
      if (isSend) checkSent(request as SendMessageRequest, runtime.limits.parts);
      const decided = access.authorize(this.#caller, operation, request);
      const call = decided instanceof Promise ? await decided : decided;
      const extensions = activateExtensions(agent, incoming, version, isSend);
      return await handle({ served, call, request, incoming, version, extensions });
    } catch (error) {
      const scopes = scopesWanted(error);
      if (scopes && this.#caller) access.challenge(incoming, this.#caller, scopes);
      access.logRefusal(error, incoming, { agent: agent.id, operation, caller: this.#caller?.caller.id });
      throw toSafeError(error, runtime.logger, { agent: agent.id, operation });
    }
  }
}

/** What the bindings call for one agent. */
export function createService(served: Served): Service {
  const fail = (error: unknown, incoming: Incoming): never => {
    served.access.logRefusal(error, incoming, {});
    throw toSafeError(error, served.runtime.logger, { agent: served.agent.id });
  };
  return {
    admit(incoming) {
      try {
        const caller = served.access.identify(incoming);
        if (!(caller instanceof Promise)) return new AdmittedCall(served, incoming, caller);
        return caller.then(
          (found) => new AdmittedCall(served, incoming, found),
          (error) => fail(error, incoming),
        );
      } catch (error) {
        return fail(error, incoming);
      }
    },
  };
}
