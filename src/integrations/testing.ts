// `parley-a2a/testing`: a real client and a real server in one process, with no port and no file.

import type { AnyAgent } from "../agent/definition.ts";
import { bearer } from "../auth/server/http.ts";
import type { Verified } from "../auth/server/identity.ts";
import { connect, type RemoteAgent } from "../client/agent.ts";
import type { ConnectOptions } from "../client/options.ts";
import type { SkillsOf } from "../client/skills/skills.ts";
import type { Content } from "../protocol/content.ts";
import { newId } from "../protocol/ids.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { createServer } from "../server/create-server.ts";
import { SERVER_KEYS, type ServerOptions } from "../server/options.ts";

/** Who calls in a test. */
export interface TestCaller {
  /** The caller's id. The default is `"tester"`. */
  caller?: string;
  /** What the caller has been granted. The default is nothing. */
  scopes?: readonly string[];
  /** What the server's `authorize`, `access` and `belongs` are told of the caller. */
  claims?: Verified["claims"];
  /** The tenant that the caller belongs to, and calls for. */
  tenant?: string;
  /** Options of `connect`, such as `binding`, or `credentials` for an `auth` of your own. */
  client?: ConnectOptions;
}

/** The first caller, and the server's options. The store is in memory, and only warnings and errors are logged. */
export type TestOptions = TestCaller & ServerOptions;

/** A client of an agent under test. */
export type TestAgent<Agent = unknown> = RemoteAgent<SkillsOf<Agent>> & {
  /** Another caller's client of the same server. It is in the same tenant, unless it names one. */
  as(caller: TestCaller): Promise<TestAgent<Agent>>;
  /** Starts the next turn of a task that waits in AUTH_REQUIRED, as the application would. */
  resume(taskId: string, message?: Content): Promise<void>;
  /** Stops the server, for every caller, without waiting for running turns. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
};

const CALLER_KEYS = ["caller", "scopes", "claims", "tenant", "client"];

/** Serves an agent in this process, and connects a client to it. */
export async function testAgent<Agent extends AnyAgent>(
  agent: Agent,
  options: TestOptions = {},
): Promise<TestAgent<Agent>> {
  refuseUnknownKeys(options, [...CALLER_KEYS, ...SERVER_KEYS], "testAgent");
  const { caller, scopes, claims, tenant, client, ...server } = options;
  // The name is reserved (RFC 6761), and no request for it leaves the process.
  const { publicUrl = "https://agent.test", tenants = tenant === undefined ? undefined : () => true } =
    server;
  const callers = new Map<string, Verified>();
  const app = await createServer(agent, {
    ...server,
    publicUrl,
    tenants,
    store: server.store ?? "memory",
    logger: server.logger ?? "warn",
    auth: server.auth ?? bearer({ name: "test", verify: (token) => callers.get(token) }),
  });
  const close = (): Promise<void> => app.close({ grace: 0 });
  const { origin } = new URL(publicUrl);

  function credentialsOf({ caller, scopes, claims, tenant }: TestCaller): ConnectOptions["credentials"] {
    if (server.auth !== undefined) {
      if ((caller ?? scopes ?? claims) === undefined) return undefined;
      throw new TypeError(
        "With auth, the credential says who calls. Leave auth out to choose caller, scopes and claims, or give client.credentials",
      );
    }
    const id = caller ?? "tester";
    if (typeof id !== "string" || id === "") throw new TypeError('caller must be an id, such as "alice"');
    const token = newId();
    callers.set(token, { id, scopes, claims, tenants: tenant === undefined ? [] : [tenant] });
    return { bearer: token };
  }

  async function join(who: TestCaller): Promise<TestAgent<Agent>> {
    const { tenant, client = {} } = who;
    if (tenant !== undefined && tenants === undefined)
      throw new TypeError("This server has no tenants. Give testAgent a tenant too");
    const remote = await connect<Agent>(
      tenant === undefined ? publicUrl : new URL(tenant, publicUrl.replace(/\/?$/, "/")),
      {
        credentials: credentialsOf(who),
        cache: false,
        ...client,
        fetch(input, init) {
          const request = new Request(input, init);
          // An identity provider, for one, is somewhere else.
          return new URL(request.url).origin === origin
            ? app.fetch(request)
            : (client.fetch ?? fetch)(request);
        },
      },
    );
    return Object.assign(remote, {
      async as(other: TestCaller) {
        refuseUnknownKeys(other, CALLER_KEYS, "as");
        return join({ tenant, ...other });
      },
      resume: (taskId: string, message?: Content) => app.resume(taskId, { tenant, message }),
      close,
      [Symbol.asyncDispose]: close,
    });
  }

  try {
    return await join({ caller, scopes, claims, tenant, client });
  } catch (error) {
    await close();
    throw error;
  }
}
