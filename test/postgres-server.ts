// A throwaway Postgres from the system's own package, on a free loopback port.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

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

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Postgres refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  return { uid, gid };
}

// The server stops, with no time to tidy up, when its input closes. So it cannot outlive a test run that is killed.
const UNTIL_INPUT_ENDS = '"$@" & server=$!; (read _ <&3; kill -QUIT $server) 2>/dev/null & wait $server';

/** Makes a database and starts its server. `settings` are those of postgresql.conf. */
export async function startPostgres(settings = { fsync: "off", max_connections: 300 }) {
  const programs = postgresFolder();
  const folder = mkdtempSync(join(tmpdir(), "parley-postgres-"));
  const as = { ...account(), cwd: folder };
  const [password, port, data] = [randomUUID(), await freePort(), join(folder, "data")];
  writeFileSync(join(folder, "password"), password);
  if (as.uid) chownSync(folder, as.uid, as.gid);
  const making = [
    "-U",
    "parley",
    "--pwfile=password",
    "--auth=md5",
    "-E",
    "UTF8",
    "--no-locale",
    "--no-sync",
    data,
  ];
  execFileSync(join(programs, "initdb"), making, as);
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const command = [
    join(programs, "postgres"),
    "-D",
    data,
    ...Object.entries(all).map(([name, value]) => `--${name}=${value}`),
  ];

  let end = async () => {};
  async function start() {
    const shell = spawn("sh", ["-c", `exec 3<&0; ${UNTIL_INPUT_ENDS}`, "sh", ...command], {
      ...as,
      stdio: ["pipe", "ignore", "pipe"],
    });
    const exited = once(shell, "exit");
    end = async () => {
      shell.stdin.end();
      await exited;
    };
    let log = "";
    await new Promise((resolve, reject) => {
      shell.stderr.on("data", (text) => {
        log = log.slice(-4000) + text;
        if (log.includes("ready to accept connections")) resolve(undefined);
      });
      exited.then(() => reject(new Error(`Postgres did not start:\n${log}`)));
    });
  }
  await start();
  return {
    url: `postgres://parley:${password}@127.0.0.1:${port}/postgres`,
    folder: data,
    /** Stops it as a crash would. `start` then recovers from its log. */
    crash: () => end(),
    start,
    async stop() {
      await end();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
