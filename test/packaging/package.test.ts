// The packed package, installed once into an empty folder.

import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parley, startParley } from "../cli/run.ts";
import { filesIn, ROOT, samplesOf } from "../docs/pages.ts";
import { typeErrors } from "../type-errors.ts";

vi.setConfig({ testTimeout: 180_000, hookTimeout: 300_000 });

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const manifest = readJson(ROOT, "package.json");
const ENTRIES = Object.keys(manifest.exports)
  .filter((path) => path !== "./package.json")
  .map((path) => manifest.name + path.slice(1));

const cwd = mkdtempSync(join(tmpdir(), "parley-consumer-"));
const main = join(cwd, "node_modules/.bin/parley");
let packed = { filename: "", files: [] };

/** A program's standard output. A failure throws all that it printed. */
const run = (program, args, folder = cwd) =>
  new Promise<string>((resolve, reject) => {
    execFile(program, args, { cwd: folder }, (error, stdout) =>
      error ? reject(new Error(error.message + stdout)) : resolve(stdout),
    );
  });

/** What a module prints as JSON, when it is run beside the installed package. */
const evaluate = async (source) =>
  JSON.parse(await run(process.execPath, ["--input-type=module", "-e", source]));

/** The folder of one of the repository's own packages. */
function folderOf(name) {
  const folders = createRequire(import.meta.url).resolve.paths(name);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

beforeAll(async () => {
  // Other tests are using `dist`, so it must not be built again. npm 10 runs `prepare` despite --ignore-scripts.
  const packing = ["pack", "--json", "--ignore-scripts", "--script-shell=true", "--pack-destination", cwd];
  [packed] = JSON.parse(await run("npm", packing, ROOT));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  const own = ["zod", "@types/node"].map((name) => `${name}@${manifest.devDependencies[name]}`);
  const flags = ["--engine-strict", "--prefer-offline", "--no-audit", "--no-fund"];
  await run("npm", ["install", ...flags, `./${packed.filename}`, ...own]);
});

afterAll(() => rmSync(cwd, { recursive: true, force: true }));

test("it holds the built modules, their types and the inspector's page, and nothing else", () => {
  const modules = filesIn("src", /(?<!\.test)\.ts$/).flatMap((source) =>
    [".js", ".d.ts"].map((ending) => source.replace(/^src(.*)\.ts$/, `dist$1${ending}`)),
  );
  const paths = packed.files.map(({ path }) => path);
  const others = paths.filter(
    (path) => !/^dist\/(inspector\/page\/.*|.*(?<!\.test)\.(js|d\.ts))$/.test(path),
  );
  expect(others.sort()).toEqual(["LICENSE", "README.md", "package.json"]);
  expect([...modules, "dist/inspector/page/index.html"].filter((path) => !paths.includes(path))).toEqual([]);
});

test("installing it downloads no binary, compiles nothing and brings no framework", () => {
  const { packages } = readJson(cwd, "package-lock.json");
  const scripted = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
  // The script of protobufjs 7, which gRPC brings, only reads package.json and may print a warning.
  expect(scripted.filter((path) => !path.endsWith("/protobufjs"))).toEqual([]);
  const installed = readdirSync(join(cwd, "node_modules"), { recursive: true });
  expect(installed.filter((path) => path.endsWith("binding.gyp"))).toEqual([]);
  // The MCP SDK depends on OpenTelemetry's API.
  expect(Object.keys(manifest.peerDependencies).filter((peer) => installed.includes(peer))).toEqual([
    "@opentelemetry/api",
  ]);
});

test("publint and attw find no fault", async () => {
  const tool = (name, bin) => join(folderOf(name), readJson(folderOf(name), "package.json").bin[bin]);
  const publint = [tool("publint", "publint"), packed.filename, "--strict"];
  const attw = [tool("@arethetypeswrong/cli", "attw"), packed.filename, "--profile", "esm-only"];
  // Each exits with a failure if it finds one.
  expect(await run(process.execPath, [...publint, "--level", "warning"])).toContain("All good");
  expect(await run(process.execPath, attw)).toContain("parley-a2a/server");
});

test("the command serves the README's agent, and calls it", async () => {
  writeFileSync(join(cwd, "agent.ts"), samplesOf("README.md", "ts")[0]);
  const server = startParley(["serve", "agent.ts"], { cwd, main, env: { PORT: "0" } });
  const url = await server.until(/^Listening: (\S+)\n/);
  expect((await parley(["send", "-a", url, "Hello"], { cwd, main })).stdout).toContain("You said: Hello");
  expect(readdirSync(join(cwd, ".parley"))).toContain("tasks.db");
});

test("an A2AError keeps its code from one entry point to another", async () => {
  const seen = await evaluate(`
    import { A2AError, defineAgent } from "parley-a2a";
    import { connect } from "parley-a2a/client";
    import { serve } from "parley-a2a/server";
    const reply = () => { throw new A2AError("UNSUPPORTED_OPERATION", "Not today"); };
    const agent = defineAgent({ name: "No", description: "Refuses", reply });
    const server = await serve(agent, { port: 0, store: "memory" });
    const error = await (await connect(server.url)).send("Hi").catch((error) => error);
    console.log(JSON.stringify([error instanceof A2AError, error.code, error.message]));
    await server.close();`);
  expect(seen).toEqual([true, "UNSUPPORTED_OPERATION", "Not today"]);
});

test("CommonJS can require it", async () => {
  expect(
    await run(process.execPath, ["--input-type=commonjs", "-p", 'require("parley-a2a/server").serve.name']),
  ).toBe("serve\n");
});

test("its types hold in a strict project with no DOM, no framework and no skipLibCheck", async () => {
  cpSync(new URL("consumer.ts", import.meta.url), join(cwd, "consumer.ts"));
  const options = { declaration: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true };
  expect(await typeErrors(cwd, ["consumer.ts"], options)).toBe("");
});

// It adds the peers, so it comes last.
test("each entry point exports its released names", async () => {
  for (const peer of Object.keys(manifest.peerDependencies)) {
    const link = join(cwd, "node_modules", peer);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(folderOf(peer), link);
  }
  const names = await evaluate(`
    const names = {};
    for (const entry of ${JSON.stringify(ENTRIES)}) names[entry] = Object.keys(await import(entry));
    console.log(JSON.stringify(names));`);
  expect(names).toEqual(readJson(ROOT, "test/packaging/names.json"));
});
