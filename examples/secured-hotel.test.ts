import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "parley-a2a/client";
import { generateSigningKey, publicKeys } from "parley-a2a/server";
import { afterAll, expect, test, vi } from "vitest";
import { startIdentityProvider } from "../test/identity-provider.ts";
import { startServer, tempFolder } from "../test/servers.ts";

const provider = await startIdentityProvider({
  audience: "https://hotels.example.com",
  clients: { travel: ["hotels.book"], intern: [], rival: ["hotels.book"] },
  claims: (client) => ({ tenant: client === "rival" ? "globex" : "acme-corp" }),
});
afterAll(() => provider.close());

const key = await generateSigningKey();
const trust = await publicKeys(key);
const stay = { city: "Paris", guests: 2, checkIn: "2027-12-10", checkOut: "2027-12-14" };
const booking = [{ data: { ...stay, hotel: "Maison Quai Bleu" } }, { skill: "book" }];

async function openDesk() {
  const keyFile = join(tempFolder(), "key.json");
  writeFileSync(keyFile, JSON.stringify(key));
  vi.stubEnv("ISSUER", provider.issuer).stubEnv("SIGNING_KEY_FILE", keyFile);
  const { default: agent, options } = await import("./secured-hotel.ts");
  const { url, server } = await startServer(agent, { ...options, grpc: { port: 0 } });
  return (clientId, { scopes = undefined, ...more } = {}) => {
    const oauth = { issuer: provider.issuer, clientId, clientSecret: `${clientId}-secret`, scopes };
    // Credentials go only where they were given for, and the gRPC port is another origin.
    const origins = [`http://127.0.0.1:${server.grpcPort}`];
    return connect(`${url}/acme-corp`, { trust, credentials: { oauth, origins }, ...more });
  };
}

test.each(["JSONRPC", "HTTP+JSON", "GRPC"])(
  "a client of acme-corp verifies the card and books by %s",
  async (binding) => {
    const desk = await (await openDesk())("travel", { binding });
    expect(desk.verification.status).toBe("verified");
    expect(desk.interface).toMatchObject({ protocolBinding: binding, tenant: "acme-corp" });
    expect((await desk.send(...booking)).data).toMatchObject({
      total: 592,
      bookedBy: "travel",
      billedTo: "acme-corp",
    });
  },
);

test("a client without the scope may search, and neither book nor see a colleague's booking", async () => {
  const connectAs = await openDesk();
  const desk = await connectAs("intern", { scopes: [] });
  expect((await desk.send({ data: stay }, { skill: "search" })).data.offers[0].name).toBe(
    "Hôtel des Trois Lanternes",
  );
  await expect(desk.send(...booking)).rejects.toThrow('needs the scope "hotels.book"');
  const { taskId } = await (await connectAs("travel")).send(...booking);
  await expect(desk.task(taskId).get()).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
});

test("another company's client is refused, and so is the card under another key", async () => {
  const connectAs = await openDesk();
  await expect((await connectAs("rival")).send(...booking)).rejects.toMatchObject({
    code: "PERMISSION_DENIED",
  });
  const other = await publicKeys(await generateSigningKey());
  await expect(connectAs("travel", { trust: other })).rejects.toMatchObject({ code: "INVALID_CARD" });
});

test("the server and the agent take at most 60 lines", () => {
  const source = readFileSync(new URL("secured-hotel.ts", import.meta.url), "utf8");
  expect(source.trimEnd().split("\n").length).toBeLessThanOrEqual(60);
});
