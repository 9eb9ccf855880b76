// The network between a node and Postgres, for a test to break.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { gate } from "../servers.ts";

/** Relays a loopback port to the database of `target`. `url` is `target` by way of it. */
export async function linkTo(target) {
  const url = new URL(target);
  const far = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = new Set();
  let state = "up";
  let trap = null;

  const server = createServer({ noDelay: true }, (node) => {
    if (state === "cut") return void node.destroy();
    const database = connect({ ...far, noDelay: true });
    let sprung = null;
    for (const [socket, other] of [
      [node, database],
      [database, node],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        if (!sprung?.late) other.destroy();
      });
    }
    node.on("data", (bytes) => {
      if (state === "silent") return;
      if (trap && bytes.includes(trap.text)) [sprung, trap] = [trap, null];
      if (!sprung?.late) return void database.write(bytes);
      node.destroy();
      sprung.done.open(async () => {
        database.write(bytes);
        await once(database, "data");
        database.destroy();
      });
    });
    database.on("data", (bytes) => {
      if (state === "silent" || sprung?.late) return;
      if (!sprung) return void node.write(bytes);
      sprung.done.open(sprung.after?.());
      node.destroy();
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  url.host = `127.0.0.1:${server.address().port}`;

  function become(next) {
    state = next;
    if (next !== "silent") for (const socket of sockets) socket.destroy();
  }
  function setTrap(fields) {
    trap = { ...fields, done: gate() };
    return trap.done.opened;
  }
  onTestFinished(() => {
    server.close();
    become("cut");
  });
  return {
    url: url.href,
    /** Drops every connection, and each new one. */
    cut: () => become("cut"),
    /** Leaves connections open, and passes nothing on. */
    silence: () => become("silent"),
    /** Drops every connection, and lets new ones work. */
    mend: () => become("up"),
    /** The next statement with this text is run, and its connection drops in place of the answer. */
    loseAnswerTo: (text, after = undefined) => setTrap({ text, after }),
    /** The node's end drops as it sends such a statement. Resolves with a function that delivers it after all. */
    delay: (text) => setTrap({ text, late: true }),
  };
}
