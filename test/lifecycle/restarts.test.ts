import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { memoryStore } from "../../src/server/index.ts";
import { startServer } from "../servers.ts";

test.each([
  ["JSONRPC", "1.0"],
  ["JSONRPC", "0.3"],
  ["HTTP+JSON", "1.0"],
  ["HTTP+JSON", "0.3"],
])("over %s %s, a client reads a resumed turn's text once, across a shutdown", async (binding, version) => {
  const store = memoryStore();
  let tries = 0;
  const agent = {
    resumable: true,
    async *run() {
      yield "one ";
      if (++tries === 1) await new Promise(() => {});
      yield "two";
    },
  };
  const { server, url } = await startServer(agent, { store });
  let text = "";
  for await (const chunk of (await connect(url, { binding, version })).stream("go").text()) {
    text += chunk;
    if (tries > 1) continue;
    await server.close({ grace: 0 });
    await startServer(agent, { store, port: server.port });
  }
  expect(text).toBe("one two");
});
