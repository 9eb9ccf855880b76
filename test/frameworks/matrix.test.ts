import { describe, expect, test, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { gate, message, rpcClient, textOfTask } from "../servers.ts";
import { HOSTS, newApp } from "./hosts.ts";

describe.each(Object.entries(HOSTS))("in %s", (_, { prefix, options, listen }) => {
  async function start(more = {}) {
    const [release, aborted] = [gate(), gate()];
    async function* run(task) {
      if (task.text === "book") return task.ask("Which dates?");
      task.signal.addEventListener("abort", aborted.open);
      yield task.files.length > 0 ? `${task.files[0].bytes.length} bytes` : task.text;
      if (task.text !== "hold") return;
      await release.opened;
      yield " released";
    }
    const origin = await listen(await newApp({ run }, { ...options, ...more }));
    return { origin, url: origin + prefix, release, aborted, ...rpcClient(origin + prefix) };
  }

  test.each(["JSONRPC", "HTTP+JSON"])("a task is streamed, paused and cancelled over %s", async (binding) => {
    const { url, release, aborted } = await start();
    const agent = await connect(url, { binding, retries: 0 });
    expect(agent.interface.url).toBe(url);

    const paused = await agent.send("book");
    expect(paused.question).toBe("Which dates?");
    expect((await paused.answer("Mai 🚀")).text).toBe("Mai 🚀");

    const doomed = agent.stream("hold");
    expect((await doomed.cancel()).status.state).toBe("TASK_STATE_CANCELED");
    await expect(doomed.result).rejects.toMatchObject({ code: "TASK_CANCELED" });
    await aborted.opened;

    // The second chunk is made only once the first has arrived, so a host that buffers never ends this.
    const chunks = [];
    for await (const text of agent.stream("hold").text()) release.open(chunks.push(text));
    expect(chunks).toEqual(["hold", " released"]);
  });

  test("a disconnect frees the stream's place, and the task goes on", async () => {
    const { stream, subscribe, release, get } = await start({ limits: { streams: 1 } });
    const first = await stream("hold");
    const { id } = (await first.next()).task;
    await expect(subscribe(id)).rejects.toThrow(/streams/);
    first.close();
    const second = await vi.waitFor(() => subscribe(id), 20_000);
    release.open();
    await second.rest();
    expect(textOfTask(await get(id))).toBe("hold released");
  });

  test("a large file arrives, and a body past the server's own limit is refused", async () => {
    const { send, post } = await start({ limits: { bytes: 4_000_000 } });
    const file = (size) => message("", { parts: [{ raw: Buffer.alloc(size).toString("base64") }] });
    expect(textOfTask(await send(file(2_000_000)))).toBe("2000000 bytes");
    const refused = await post("SendMessage", { message: file(3_100_000) });
    expect([refused.status, (await refused.json()).error.message]).toEqual([
      413,
      expect.stringMatching("4000000"),
    ]);
  });

  test("the specification's media type is read, and a form is refused", async () => {
    const { url } = await start();
    const as = (type) => rpcClient(url, { "content-type": type }).send("hi");
    expect(textOfTask(await as("application/a2a+json"))).toBe("hi");
    await expect(as("application/x-www-form-urlencoded")).rejects.toMatchObject({ code: -32005 });
  });

  test("the host keeps its own routes and headers", async () => {
    const { origin, url, post } = await start();
    expect(await (await fetch(`${origin}/own`)).text()).toBe("own");
    expect((await fetch(`${url}/no/such/route`)).status).toBe(404);
    for (const method of ["SendMessage", "SendStreamingMessage"]) {
      const response = await post(method, { message: message("hi") });
      expect([response.headers.get("x-host"), await response.text()]).toEqual([
        "seen",
        expect.stringMatching("COMPLETED"),
      ]);
    }
  });
});
