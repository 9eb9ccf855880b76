// Node never runs an ES module twice under one URL. These hooks give the user's own a new URL for each reload.

import type { InitializeHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import type { MessagePort } from "node:worker_threads";

/** What the hooks, which run on a thread of their own, share with the program. */
export interface Shared {
  /** The number of the reload, in shared memory. */
  readonly reload: Int32Array;
  /** Told the path of each of the user's modules. */
  readonly port: MessagePort;
}

const OWN_FOLDER = fileURLToPath(new URL("../..", import.meta.url));
let shared: Shared | undefined;

/** Whether a file is the user's own, and neither a dependency nor a part of this package. */
export const isUsersFile = (path: string): boolean =>
  !/[/\\]node_modules[/\\]/.test(path) && !path.startsWith(OWN_FOLDER);

/** Node's hook. */
export const initialize: InitializeHook<Shared> = (data) => {
  shared = data;
};

/** Node's hook. */
export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const url = new URL(resolved.url);
  if (!shared || url.protocol !== "file:" || !isUsersFile(fileURLToPath(url))) return resolved;
  shared.port.postMessage(fileURLToPath(url));
  url.searchParams.set("reload", String(Atomics.load(shared.reload, 0)));
  return { ...resolved, url: url.href };
};
