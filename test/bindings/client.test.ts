// Parley's client against Parley's server.

import { describe } from "vitest";
import { WAYS } from "./callers.ts";
import { parleyCaller } from "./parley-caller.ts";
import { testScenarios } from "./scenarios.ts";

describe.each(WAYS)("$binding $version", (way) => testScenarios(way, parleyCaller));
