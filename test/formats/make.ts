// Freezes the current stored format: `npm run build && npx jiti test/formats/make.ts N`, where N is its number.
// The files of a released format never change, so it overwrites none.

import { execFileSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "libsql";
import { connect } from "parley-a2a/client";
import { serve } from "parley-a2a/server";
import { startPostgres } from "../postgres-server.ts";
import { ALICE, agentsWith, LONG_TEXT, OPTIONS, REPEATABLE } from "./agents.ts";

const format = Number(process.argv[2]);
if (!Number.isInteger(format)) throw new Error("Give the number of the format, such as 2");
const target = fileURLToPath(new URL(String(format), import.meta.url));
mkdirSync(target);

/** Fills a store, and has it copied while two turns are running, which leaves them as a crash would. */
async function freeze(name, store, copy) {
  const events = new EventEmitter();
  const work = (point, key) =>
    ["mail", "hold"].includes(point) ? new Promise(() => events.emit(point, key)) : `the first ${point}`;
  const webhook = createServer((request, response) => {
    response.writeHead(503, { "retry-after": "60" }).end();
    events.emit("post", request.headers["webhook-id"]);
  }).listen(0, "127.0.0.1");
  await once(webhook, "listening");
  const logger = { debug() {}, info() {}, warn: () => events.emit("warning"), error: console.error };
  const server = await serve(
    agentsWith(work, () => server.url),
    { ...OPTIONS, store, port: 0, logger, signals: false },
  );
  const [desk, hotel] = await Promise.all(
    ["desk", "hotel"].map((agent) => connect(`${server.url}/${agent}`, { credentials: ALICE })),
  );

  const finished = [];
  for (const sent of [...REPEATABLE, [LONG_TEXT], ["No"]]) {
    const { task } = await desk.send(...sent).catch((error) => error);
    finished.push(await desk.getTask({ id: task.id }));
  }
  const paused = await desk.send(["A view", { data: { city: "Paris" } }], { skill: "trip" });

  const hookUrl = `http://127.0.0.1:${webhook.address().port}/hook`;
  const reached = Promise.all(["post", "mail", "hold", "warning"].map((point) => once(events, point)));
  const sending = { skill: "pay", wait: false, webhook: { url: hookUrl, token: "the webhook's token" } };
  const resumable = await desk.send("Pay", sending);
  const cut = await hotel.send("Hold on", { wait: false });
  const [[deliveryId], [idempotencyKey]] = await reached;
  // Commits are in order, so once this task has ended, the failed delivery and the progress are stored too.
  finished.push(await desk.getTask({ id: (await desk.send("Goodbye")).taskId }));

  copy();
  const ids = { paused: paused.taskId, resumable: resumable.taskId, cut: cut.taskId };
  // The long task is left out for its size.
  const [{ id: long }] = finished.splice(REPEATABLE.length, 1);
  const facts = { madeAt: Date.now(), hookUrl, deliveryId, idempotencyKey, ...ids, long, finished };
  writeFileSync(join(target, `${name}.json`), `${JSON.stringify(facts, null, 2)}\n`);
  await server.close({ grace: 0 });
  webhook.close();
}

const folder = mkdtempSync(join(tmpdir(), "parley-"));
const postgres = await startPostgres();
try {
  const file = join(folder, "tasks.db");
  await freeze("sqlite", file, () =>
    new Database(file).prepare("VACUUM INTO ?").run(join(target, "sqlite.db")),
  );
  await freeze("postgres", postgres.url, () => {
    const flags = "--schema=parley --inserts --no-owner --no-privileges --no-toast-compression".split(" ");
    const dump = execFileSync("pg_dump", [...flags, postgres.url], {
      encoding: "utf8",
    });
    // Without psql's own commands, any client can run it.
    writeFileSync(join(target, "postgres.sql"), dump.replace(/^\\(un)?restrict .*\n/gm, ""));
  });
} finally {
  await postgres.stop();
  rmSync(folder, { recursive: true });
}
