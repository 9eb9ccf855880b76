// PgBouncer in transaction mode, which passes on no notification and keeps no session.

import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort } from "../free-port.ts";
import { ownedFolder, startDaemon } from "../postgres-server.ts";

const program = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "pgbouncer"))
  .find((path) => existsSync(path));

/** Whether to test through it. CI must. */
export const hasPooler = program !== undefined || Boolean(process.env.CI);

/** `target`, by way of a pooler that lasts as long as the test. */
export async function poolerFor(target) {
  if (!program)
    throw new Error("CI may not skip the tests through a pooler. Install the system's pgbouncer package");
  const url = new URL(target);
  const [port, { folder, remove }] = [await freePort(), ownedFolder()];
  const [user, password] = [url.username, url.password].map(decodeURIComponent);
  writeFileSync(join(folder, "users"), `"${user}" "${password}"\n`);
  const settings = [
    "[databases]",
    `* = host=${url.hostname} port=${url.port || 5432}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = md5",
    "auth_file = users",
    "pool_mode = transaction",
    "default_pool_size = 3",
    "server_round_robin = 1",
  ];
  writeFileSync(join(folder, "settings"), `${settings.join("\n")}\n`);
  const end = await startDaemon([program, "settings"], folder, "process up");
  onTestFinished(() => end().then(remove));
  url.host = `127.0.0.1:${port}`;
  return url.href;
}
