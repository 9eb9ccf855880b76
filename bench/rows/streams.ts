import { check, isWholeStream, makeTask, rpc, sendParams, streamOf } from "../calls.ts";
import { Connection } from "../connection.ts";
import type { Contender } from "../contender.ts";
import { compare, cpuLine, durable, overHttp, type Rows, round, sdk, withServers } from "../measure.ts";

/** Opens streams a hundred at a time, and gives each one's whole reply to come. */
async function openStreams(
  url: string,
  count: number,
  body: () => string,
): Promise<[Connection, Promise<string>][]> {
  const streams: [Connection, Promise<string>][] = [];
  while (streams.length < count) {
    const opening = Array.from({ length: 100 }, () => {
      const connection = new Connection(url);
      return new Promise<void>((opened, reject) => {
        const reply = connection.post("/", body(), opened);
        reply.catch(reject);
        streams.push([connection, reply]);
      });
    });
    await Promise.all(opening);
  }
  return streams;
}

/** The bytes that each of 10,000 idle streams adds to the process, with its task and its waiting handler. */
async function idleCost(server: Contender): Promise<number> {
  const count = 10_000;
  await round(server, overHttp(streamOf(1))(server));
  const before = await server.ask("rss");
  const streams = await openStreams(server.url, count, () =>
    rpc("SendStreamingMessage", sendParams("wait 600000")),
  );
  const after = await server.ask("rss");
  // A stream that was refused has a whole reply by now, and holds no memory.
  const ended = await Promise.race([...streams.map(([, reply]) => reply), undefined]);
  check(ended === undefined, String(ended));
  for (const [connection] of streams) connection.close();
  return (after - before) / count;
}

/** The µs for each chunk that each of 1,000 subscribers of one task gets. */
async function fanOutCost(server: Contender): Promise<number> {
  const [readers, chunks] = [1000, 200];
  const connection = new Connection(server.url);
  const id = await makeTask(connection, "ask");
  const streams = await openStreams(server.url, readers, () => rpc("SubscribeToTask", `{"id":"${id}"}`));
  const before = await server.ask("cpu");
  await makeTask(connection, `stream ${chunks} 20`, `,"taskId":"${id}"`);
  for (const [, reply] of streams) check(isWholeStream(await reply, chunks), await reply);
  const spent = (await server.ask("cpu")) - before;
  for (const [each] of [...streams, [connection]]) each.close();
  return spent / readers / chunks;
}

export default {
  async stream() {
    const short = await compare([durable, sdk], overHttp(streamOf(100), 8));
    const long = await compare([durable, sdk], overHttp(streamOf(1000), 2));
    // The SDK's cost grows with the square of the length: one such stream takes it over a minute.
    const [longest] = await compare([durable], overHttp(streamOf(10_000), 2));
    return [
      cpuLine("Stream of 100 chunks, a chunk", ...short),
      cpuLine("Stream of 1,000 chunks, a chunk", ...long),
      cpuLine("Stream of 10,000 chunks, a chunk", longest),
    ];
  },
  paced: () =>
    withServers([durable, sdk], async (servers) => {
      const figures = [];
      for (const server of servers) {
        await round(server, overHttp(streamOf(20, 20), 200)(server), 0);
        figures.push(await round(server, overHttp(streamOf(100, 20), 2000)(server), 0));
      }
      const [parley, peer] = figures;
      return [
        cpuLine("2,000 streams that each want 50 chunks a second, a chunk", parley, peer),
        {
          work: "Those streams, chunks delivered",
          unit: "a second",
          parley: parley.rate,
          peer: peer.rate,
          moreIsBetter: true,
        },
      ];
    }),
  subscribers: () =>
    withServers([durable], async ([server]) => [
      {
        work: "1,000 subscribers to one task, a chunk for one",
        unit: "µs",
        parley: await fanOutCost(server),
      },
    ]),
  idle: () =>
    withServers([durable, sdk], async ([parley, peer]) => [
      {
        work: "Memory of an idle stream and its turn, among 10,000",
        unit: "KB",
        parley: (await idleCost(parley)) / 1000,
        peer: (await idleCost(peer)) / 1000,
      },
    ]),
} satisfies Rows;
