// Serves the conformance agent on loopback: npx jiti test/conformance/serve.ts [PROFILE] [PORT]

import { serve } from "../../src/server/index.ts";
import { conformanceSetup, PROFILES } from "./agent.ts";

const [profile = "full", port = "9999"] = process.argv.slice(2);
if (!Object.hasOwn(PROFILES, profile))
  throw new Error(`The profile is one of ${Object.keys(PROFILES).join(", ")}`);

const { agent, options } = conformanceSetup(profile as keyof typeof PROFILES);
await serve(agent, { ...options, port: Number(port) });
