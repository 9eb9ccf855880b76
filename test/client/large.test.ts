import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { startServer } from "../servers.ts";

test("with default limits, a task that is larger than one event can be read and rejoined", async () => {
  const megabyte = "x".repeat(2 ** 20);
  async function* run(task) {
    for (let count = 0; count < 34; count++) yield megabyte;
    return task.ask("More?");
  }
  const { url, call, submit } = await startServer({ run }, { grpc: { port: 0 } });
  const { id, contextId } = await submit("go");
  const paused = () => call("ListTasks", { contextId, status: "TASK_STATE_INPUT_REQUIRED" });
  await expect.poll(paused, { timeout: 20_000 }).toMatchObject({ totalSize: 1 });
  for (const binding of ["JSONRPC", "GRPC"]) {
    const { text } = await (await connect(url, { binding })).task(id).result();
    expect(text.length).toBe(34 * 2 ** 20);
  }
}, 60_000);
