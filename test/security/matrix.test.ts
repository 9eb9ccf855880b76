// Every operation, binding and version, as a task's owner, another user, another tenant and no one.

import { describe, expect, test } from "vitest";
import { OPERATION_NAMES } from "../../src/protocol/operations.ts";
import { V03_OPERATIONS } from "../../src/protocol/v03/names.ts";
import { apiKey, bearer } from "../../src/server/index.ts";
import { freshStore, message, rpcClient, STORES, startServer } from "../servers.ts";
import { bearing } from "./calls.ts";
import { callBy, keyed, WAYS, WHO } from "./ways.ts";

// Deliveries go to the server under test, which drops them.
const webhook = (url) => `${url}/healthz`;

const auth = [
  apiKey({
    keys: {
      alice: { secret: "key-of-alice", tenants: ["acme"] },
      bob: { secret: "key-of-bob", tenants: ["acme"] },
    },
  }),
  // The same caller as the owner in all but the tenant, and the same in all but the issuer.
  bearer({
    verify: (token) =>
      ({
        elsewhere: { id: "alice", issuer: "apiKey", tenants: ["globex"] },
        namesake: { id: "alice", tenants: ["acme"] },
      })[token],
  }),
];

const OWNER = { ...keyed("key-of-alice"), tenant: "acme" };
const OUTSIDERS = {
  "another user": { ...keyed("key-of-bob"), tenant: "acme" },
  "a namesake from another issuer": { ...bearing("namesake"), tenant: "acme" },
  "another tenant": { ...bearing("elsewhere"), tenant: "globex" },
};
const TURNED_AWAY = {
  "no one": [401, { tenant: "acme" }],
  "a wrong key": [401, { ...keyed("key-of-no-one"), tenant: "acme" }],
  "another tenant's user, naming this tenant": [403, { ...bearing("elsewhere"), tenant: "acme" }],
};

const answer = (id) => ({ message: message("yes", { taskId: id }) });
const REQUESTS = {
  SendMessage: answer,
  SendStreamingMessage: answer,
  GetTask: (id) => ({ id }),
  ListTasks: () => ({}),
  CancelTask: (id) => ({ id }),
  SubscribeToTask: (id) => ({ id }),
  CreateTaskPushNotificationConfig: (taskId, url) => ({ taskId, id: "second", url: webhook(url) }),
  GetTaskPushNotificationConfig: (taskId) => ({ taskId, id: "first" }),
  ListTaskPushNotificationConfigs: (taskId) => ({ taskId }),
  DeleteTaskPushNotificationConfig: (taskId) => ({ taskId, id: "first" }),
  GetExtendedAgentCard: () => ({}),
};
const UNKNOWN = "01890000-0000-7000-8000-000000000000";

const CASES = WAYS.flatMap((way) =>
  OPERATION_NAMES.filter((operation) => way.version === "1.0" || V03_OPERATIONS[operation]).map(
    (operation) => ({ ...way, operation }),
  ),
);

describe.each(STORES)("on %s", (kind) => {
  test.each(CASES)("$operation by $binding $version", async ({ operation, ...way }) => {
    const { server, url } = await startServer(WHO, {
      auth,
      store: freshStore(kind),
      tenants: ["acme", "globex"],
      grpc: { port: 0 },
      push: { allow: ["127.0.0.1"] },
      extendedCard: ({ caller }) => ({ description: `Made for ${caller.id}` }),
    });
    const alice = rpcClient(url, OWNER.headers);
    const { id } = await alice.send("wait");
    await alice.call("CreateTaskPushNotificationConfig", { taskId: id, id: "first", url: webhook(url) });
    const state = () =>
      Promise.all([alice.get(id), alice.call("ListTaskPushNotificationConfigs", { taskId: id })]);
    const before = await state();
    const attempt = (sent, taskId = id) =>
      callBy(server, way, operation, REQUESTS[operation](taskId, url), sent);

    for (const [who, [status, sent]] of Object.entries(TURNED_AWAY)) {
      // gRPC 0.3 cannot name a tenant, so that caller is simply in its own.
      if (status === 403 && way.binding === "GRPC" && way.version === "0.3") continue;
      const refused = await attempt(sent);
      expect(refused.status, who).toBe(status);
      expect(refused.headers["www-authenticate"] !== undefined, who).toBe(status === 401);
    }
    for (const [who, sent] of Object.entries(OUTSIDERS)) {
      const [found, missing] = [await attempt(sent), await attempt(sent, UNKNOWN)];
      const namesTask = operation !== "ListTasks" && operation !== "GetExtendedAgentCard";
      expect(found.status, who).toBe(namesTask ? 404 : 200);
      expect(namesTask ? found.text.replaceAll(id, UNKNOWN) : found.text, who).toBe(missing.text);
      if (!namesTask) expect(found.text, who).not.toContain(id);
    }
    expect(await state()).toEqual(before);

    const own = await attempt(OWNER);
    expect(own).toMatchObject({ status: 200 });
    if (operation === "GetExtendedAgentCard") expect(own.text).toContain("Made for alice");
    else if (operation === "DeleteTaskPushNotificationConfig")
      expect((await state())[1].configs ?? []).toEqual([]);
    else expect(own.text).toContain(id);
  });
});
