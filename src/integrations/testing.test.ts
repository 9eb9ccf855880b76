import { expect, onTestFinished, test } from "vitest";
import { gate } from "../../test/servers.ts";
import { defineAgent } from "../index.ts";
import { apiKey } from "../server/index.ts";
import { testAgent } from "./testing.ts";

let aborted = gate();
const desk = defineAgent({
  name: "Desk",
  description: "Answers guests",
  skills: { refund: { description: "Refunds", scopes: ["refunds"], run: () => "Refunded" } },
  async *run(task) {
    if (task.text === "who") yield { data: { caller: task.caller, tenant: task.tenant } };
    else if (task.text === "book") return task.ask("Which dates?");
    else if (task.text === "pay") return task.requireAuth("Approve the payment");
    else if (task.text === "hang") {
      task.signal.addEventListener("abort", aborted.open);
      yield "Working";
      await aborted.opened;
    } else yield* ["You said: ", task.text];
  },
});
const plain = { name: "Plain", description: "Names its caller", run: (task) => task.caller?.id ?? "nobody" };

async function start(options?, agent = desk) {
  const client = await testAgent(agent, options);
  onTestFinished(() => client.close());
  return client;
}

test.each(["JSONRPC", "HTTP+JSON"])("a task is streamed, paused and cancelled over %s", async (binding) => {
  aborted = gate();
  const agent = await start({ client: { binding } });
  expect(agent.interface.protocolBinding).toBe(binding);
  const paused = await agent.send("book");
  expect(paused.question).toBe("Which dates?");
  expect((await paused.answer("May")).text).toBe("You said: May");
  const hanging = agent.stream("hang");
  for await (const { artifactUpdate } of hanging) {
    if (!artifactUpdate) continue;
    expect((await agent.task(artifactUpdate.taskId).cancel()).status.state).toBe("TASK_STATE_CANCELED");
    break;
  }
  await aborted.opened;
});

test("no port is opened", async () => {
  await (await start()).send("hi");
  expect(process.getActiveResourcesInfo().filter((kind) => kind.startsWith("TCP"))).toEqual([]);
});

test("a test chooses the caller, its scopes and its tenant", async () => {
  const alice = await start({ caller: "alice", scopes: ["refunds"], tenant: "acme" });
  const { data, taskId } = await alice.send("who");
  expect(data).toEqual({ caller: { id: "alice", issuer: "test", scopes: ["refunds"] }, tenant: "acme" });
  expect((await alice.send("x", { skill: "refund" })).text).toBe("Refunded");

  const bob = await alice.as({ caller: "bob" });
  expect((await bob.send("who")).data).toMatchObject({ caller: { id: "bob", scopes: [] }, tenant: "acme" });
  await expect(bob.send("x", { skill: "refund" })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
  for (const stranger of [bob, await alice.as({ caller: "alice", tenant: "globex" })])
    await expect(stranger.getTask({ id: taskId })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
});

test("the server's hooks see the claims", async () => {
  const agent = await start({ claims: { plan: "pro" }, authorize: ({ claims }) => claims.plan === "pro" });
  expect((await agent.send("hi")).text).toBe("You said: hi");
  await expect((await agent.as({})).send("hi")).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
});

test("a task that waits for authorization is resumed", async () => {
  const agent = await start({ tenant: "acme" });
  const { taskId } = await agent.send("pay");
  await agent.resume(taskId, "approved");
  expect((await agent.task(taskId).result()).text).toBe("You said: approved");
});

test("an auth of the test's own is enforced", async () => {
  const secret = "k".repeat(32);
  const auth = apiKey({ keys: { carol: secret } });
  const carol = await start({ auth, client: { credentials: { apiKey: secret } } }, plain);
  expect((await carol.send("hi")).text).toBe("carol");
  await expect((await carol.as({})).send("hi")).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  expect((await (await start({ auth: "none" }, plain)).send("hi")).text).toBe("nobody");
});

test("options that would be ignored are refused", async () => {
  await expect(testAgent(plain, { auth: "none", caller: "alice" })).rejects.toThrow("Leave auth out");
  await expect(testAgent(plain, { scope: ["a"] })).rejects.toThrow(/scope/);
  await expect((await start()).as({ tenant: "acme" })).rejects.toThrow("Give testAgent a tenant too");
});
