// The user's own copy of `@a2a-js/sdk`. Its classes and codecs are used, so an executor meets what it always has.

import { importPeer } from "../peer.ts";

const load = <Module>(entry: () => Promise<Module>): Promise<Module> =>
  importPeer("@a2a-js/sdk", "parley-a2a/a2a-js", entry);

/** The SDK's types, with their JSON codecs. */
export const sdk = await load(() => import("@a2a-js/sdk"));

/** The SDK's server classes. */
export const sdkServer = await load(() => import("@a2a-js/sdk/server"));
