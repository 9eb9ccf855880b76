// An MCP server over the catalogue of hotels, on stdio.

import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { CITIES, findHotels } from "../hotels/catalogue.ts";

const inputSchema = z.object({
  city: z.enum(CITIES),
  guests: z.int().min(1),
  checkIn: z.iso.date(),
  checkOut: z.iso.date(),
});

serveStdio(() => {
  const server = new McpServer({ name: "hotels", version: "1.0.0" });
  server.registerTool(
    "find_hotels",
    {
      description: "The hotels that have room, best first, with the price of the stay in euros",
      inputSchema,
    },
    (search) => ({ content: [{ type: "text", text: JSON.stringify(findHotels(search)) }] }),
  );
  return server;
});
