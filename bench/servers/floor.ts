// The least that a `node:http` server can do for a direct message: parse it, and answer.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { announce } from "./child.ts";

const server = createServer((request, response) => {
  let body = "";
  request.on("data", (data: Buffer) => {
    body += data;
  });
  request.on("end", () => {
    const { id, params } = JSON.parse(body);
    const message = { messageId: params.message.messageId, role: "ROLE_AGENT", parts: [{ text: "pong" }] };
    const json = JSON.stringify({ jsonrpc: "2.0", id, result: { message } });
    response.writeHead(200, { "content-type": "application/json", "content-length": json.length }).end(json);
  });
}).listen(0, "127.0.0.1");
await once(server, "listening");
announce({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
