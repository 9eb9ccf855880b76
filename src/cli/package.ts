// The package that this command belongs to.

import { readFileSync } from "node:fs";
import { parseOwn } from "../protocol/json.ts";

/** The fields of package.json that commands use. */
interface Manifest {
  name: string;
  version: string;
  engines: Record<string, string>;
  files: string[];
  exports: Record<string, string | { default: string }>;
  devDependencies: Record<string, string>;
}

/** The package's folder. */
export const PACKAGE_URL = new URL("../../", import.meta.url);

/** Reads the package's manifest. */
export const manifest = (): Manifest => parseOwn(readFileSync(new URL("package.json", PACKAGE_URL), "utf8"));
