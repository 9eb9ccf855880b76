import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Has a `node:http` or `node:http2` server listen on a free port until the test ends. */
export async function listenOnLoopback(server) {
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  onTestFinished(() => void server.close().closeAllConnections?.());
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}` };
}
