// An MCP server on the official SDK. As a program, it serves stdio: with the argument "legacy", only MCP of 2025.

import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { inputRequired, inputResponse, McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const says = (text) => ({ content: [{ type: "text", text: String(text) }] });

const FORMS = {
  one: { nights: { type: "integer", minimum: 1 } },
  two: { name: { type: "string" }, pets: { type: "boolean" } },
  none: {},
};

let cancelled = 0;

export function kitchen() {
  const server = new McpServer({ name: "Kitchen", version: "2.0.0" }, { instructions: "Cooks" });
  const sum = {
    description: "Adds",
    inputSchema: z.object({ a: z.number(), b: z.number() }),
    outputSchema: z.object({ sum: z.number() }),
  };
  server.registerTool("add", sum, ({ a, b }) => ({
    ...says(JSON.stringify({ sum: a + b }, null, 2)),
    structuredContent: { sum: a + b },
  }));
  server.registerTool("pid", {}, () => says(process.pid));
  server.registerTool("cancelled", {}, () => says(cancelled));
  server.registerTool("die", {}, () => process.exit(1));
  server.registerTool("burn", {}, () => ({ ...says("Burnt"), isError: true }));
  server.registerTool("plate", {}, () => ({
    content: [
      { type: "image", data: "AAAA", mimeType: "image/png" },
      {
        type: "resource",
        resource: { uri: "file:///my%20menu.md", mimeType: "text/markdown", text: "# Menu" },
      },
      { type: "resource_link", uri: "https://files.example/1", name: "bill.pdf" },
    ],
  }));
  server.registerTool("simmer", {}, async ({ mcpReq }) => {
    const aborted = once(mcpReq.signal, "abort");
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 4 };
    await mcpReq.notify({ method: "notifications/progress", params });
    await aborted;
    return says(++cancelled);
  });
  server.registerTool("order", { inputSchema: z.object({ form: z.string() }) }, ({ form }, { mcpReq }) => {
    const { kind, action, content } = inputResponse(mcpReq.inputResponses, "details");
    if (kind === "elicit")
      return { content: [], structuredContent: { action, content, state: mcpReq.requestState() } };
    const requestedSchema = { type: "object", properties: FORMS[form], required: Object.keys(FORMS[form]) };
    return inputRequired({
      inputRequests: { details: inputRequired.elicit({ message: "Details?", requestedSchema }) },
      requestState: "kept",
    });
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (process.argv[2] === "legacy") await kitchen().connect(new StdioServerTransport());
  else serveStdio(kitchen);
}
