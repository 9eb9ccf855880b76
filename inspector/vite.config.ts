import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { defineConfig, type Plugin } from "vite";
import { BASE } from "../src/inspector/api.ts";

/** Vite lists the licences of bundled code only, and those of the typefaces must travel with them too. */
const typefaceLicences: Plugin = {
  name: "typeface-licences",
  generateBundle() {
    for (const name of ["inter", "jetbrains-mono"]) {
      const path = createRequire(import.meta.url).resolve(`@fontsource-variable/${name}/LICENSE`);
      this.emitFile({ type: "asset", fileName: `LICENSE-${name}.txt`, source: readFileSync(path) });
    }
  },
};

export default defineConfig({
  base: `${BASE}/`,
  logLevel: "warn",
  plugins: [typefaceLicences],
  build: {
    outDir: "../dist/inspector/page",
    emptyOutDir: true,
    // The first versions with `light-dark()`.
    target: ["chrome123", "firefox120", "safari17.5"],
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "LICENSES.md" },
  },
});
