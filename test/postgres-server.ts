// A throwaway Postgres from the system's own package, on a free loopback port.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { freePort } from "./free-port.ts";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of `initdb` and `postgres`, if they are installed. */
export function postgresFolder() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.map((each) => join(DEBIAN, each, "bin")),
  ];
  return folders.find((folder) => ["initdb", "postgres"].every((name) => existsSync(join(folder, name))));
}

/** Postgres refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  return { uid, gid };
}

/** A temporary folder that a server may use. */
export function ownedFolder() {
  const folder = mkdtempSync(join(tmpdir(), "parley-postgres-"));
  const { uid, gid } = account();
  if (uid) chownSync(folder, uid, gid);
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

// The server stops, with no time to tidy up, when its input closes. So it cannot outlive a test run that is killed.
const UNTIL_INPUT_ENDS =
  'exec 3<&0; "$@" & server=$!; (read _ <&3; kill -$0 $server) 2>/dev/null & wait $server';

/** Resolves once the server has logged `ready`, with the function that sends it `signal` and waits for its end. */
export async function startDaemon(command, cwd, ready, signal = "TERM") {
  const shell = spawn("sh", ["-c", UNTIL_INPUT_ENDS, signal, ...command], {
    ...account(),
    cwd,
    stdio: ["pipe", "ignore", "pipe"],
  });
  const exited = once(shell, "exit");
  let log = "";
  await new Promise((resolve, reject) => {
    shell.stderr.on("data", (text) => {
      log = log.slice(-4000) + text;
      if (log.includes(ready)) resolve(undefined);
    });
    exited.then(() => reject(new Error(`${command[0]} did not start:\n${log}`)));
  });
  return async () => {
    shell.stdin.end();
    await exited;
  };
}

/** Makes a database and starts its server. `settings` are those of postgresql.conf. */
export async function startPostgres(settings = { fsync: "off", max_connections: 300 }) {
  const programs = postgresFolder();
  const { folder, remove } = ownedFolder();
  const [password, port, data] = [randomUUID(), await freePort(), join(folder, "data")];
  writeFileSync(join(folder, "password"), password);
  const making = "-U tester --pwfile=password --auth=md5 -E UTF8 --no-locale --no-sync data".split(" ");
  execFileSync(join(programs, "initdb"), making, { ...account(), cwd: folder });
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  const start = () =>
    startDaemon([join(programs, "postgres"), "-D", data, ...flags], folder, "ready to accept", "QUIT");
  let end = await start();
  return {
    url: `postgres://tester:${password}@127.0.0.1:${port}/postgres`,
    folder: data,
    /** Stops it as a crash would, and once `meanwhile` is done, starts it again. It recovers from its log. */
    async restart(meanwhile) {
      await end();
      await meanwhile();
      end = await start();
    },
    stop: () => end().then(remove),
  };
}
