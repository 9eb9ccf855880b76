// The command line and the MCP bridge, by the clock.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { check, TEXT } from "../calls.ts";
import { durable, medianMs, type Result, type Rows, withServers } from "../measure.ts";
import { chunk, echo } from "../servers/work.ts";

const command = fileURLToPath(new URL("cli/main.js", import.meta.resolve("parley-a2a")));

async function runNode(expected: string, ...args: string[]): Promise<void> {
  const { stdout } = await promisify(execFile)(process.execPath, args, { maxBuffer: 1e8 });
  check(stdout.includes(expected), stdout);
}

export default {
  cli: () =>
    withServers([durable], async ([{ url }]) => {
      const bare = await medianMs(() => runNode("", "-e", "0"), 15);
      const runs = [
        ["`parley --help`", "Usage", "--help"],
        ["`parley card get`", "Bench", "card", "get", "-a", url],
        ["`parley send`", echo(TEXT), "send", "-a", url, TEXT],
        [
          "`parley send --stream` of 10,000 chunks",
          chunk(9999).trim(),
          "send",
          "-a",
          url,
          "--stream",
          "stream 10000",
        ],
      ];
      const results: Result[] = [];
      for (const [name, expected, ...args] of runs) {
        const taken = await medianMs(() => runNode(expected, command, ...args), 15);
        results.push({ work: `${name}, time beyond \`node -e 0\``, unit: "ms", parley: taken - bare });
      }
      return results;
    }),
  mcp: () =>
    withServers([durable], async ([{ url }]) => {
      const client = new Client({ name: "bench", version: "1" });
      await client.connect(
        new StdioClientTransport({
          command: process.execPath,
          args: [command, "mcp", "-a", url],
          stderr: "ignore",
        }),
      );
      const [{ name }] = (await client.listTools()).tools;
      const timeOf = (message: string, expected: string, times: number): Promise<number> =>
        medianMs(async () => {
          const reply = JSON.stringify(await client.callTool({ name, arguments: { message } }));
          check(reply.includes(expected), reply);
        }, times);
      const results = [
        {
          work: "A task through `parley mcp`, latency",
          unit: "ms",
          parley: await timeOf(TEXT, echo(TEXT), 1000),
        },
        {
          work: "The same with 10,000 chunks",
          unit: "ms",
          parley: await timeOf("stream 10000", chunk(9999).trim(), 9),
        },
      ];
      await client.close();
      return results;
    }),
} satisfies Rows;
