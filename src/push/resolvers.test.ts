import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { dnsResolver } from "./resolvers.ts";

/** A name server on loopback that knows `known.test`, is silent on `dead.test`, and denies the rest. */
async function resolverOnLoopback(local) {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  onTestFinished(() => void socket.close());
  socket.on("message", (query, { port, address }) => {
    if (query.includes("dead")) return;
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const known = query.includes("known");
    const record =
      known && question.at(-3) === 1 ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 192, 0, 2, 7] : [];
    const head = [query[0], query[1], 0x81, known ? 0x80 : 0x83, 0, 1, 0, record.length ? 1 : 0, 0, 0, 0, 0];
    socket.send(Buffer.from([...head, ...question, ...record]), port, address);
  });
  await once(socket, "listening");
  const client = new Resolver({ timeout: 300, tries: 1 });
  client.setServers([`127.0.0.1:${socket.address().port}`]);
  return dnsResolver(client, local);
}

test("a dead name server holds up no other name, and takes none of the system's lookups", async () => {
  const local = vi.fn();
  const resolve = await resolverOnLoopback(local);
  const dead = Array.from({ length: 20 }, () => resolve("dead.test").catch(({ code }) => code));
  expect(await Promise.race([resolve("known.test"), ...dead])).toEqual(["192.0.2.7"]);
  expect(new Set(await Promise.all(dead))).toEqual(new Set(["ETIMEOUT"]));
  expect(local).not.toHaveBeenCalled();
});

test("a name that DNS does not know is left to the system", async () => {
  const resolve = await resolverOnLoopback(async () => ["10.0.0.7"]);
  expect(await resolve("billing.test")).toEqual(["10.0.0.7"]);
});
