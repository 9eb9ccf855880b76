import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../servers.ts";
import { startScriptedAgent, startSite, taskWith } from "./agents.ts";
import { parley } from "./run.ts";

async function download(parts, flags = [], cwd = tempFolder()) {
  const { url } = await startScriptedAgent(() => ({ result: taskWith(parts) }));
  const run = await parley(["task", "download", "t1", "-a", url, "--dir", "out", ...flags], { cwd });
  const read = (name) => readFileSync(join(cwd, "out", name), "utf8");
  return { ...run, read, names: readdirSync(join(cwd, "out")).sort() };
}

test("each part becomes a file", async () => {
  const parts = [
    { text: "# Hi", mediaType: "text/markdown" },
    { data: [1] },
    { raw: "aGk=", filename: "é.bin" },
  ];
  const { names, read, json } = await download(parts, ["-o", "json"]);
  expect(names).toEqual(["result.json", "result.md", "é.bin"]);
  expect(names.map(read)).toEqual(["[\n  1\n]\n", "# Hi", "hi"]);
  expect(json().files[2]).toEqual({ artifactId: "a1", path: join("out", "é.bin"), bytes: 2 });
});

test("an agent's names stay inside the folder, and are never hidden or special", async () => {
  const cwd = tempFolder();
  const given = [
    "../up",
    join(cwd, "whole"),
    "..\\win",
    "..",
    ".env",
    "-rf",
    "NUL.txt",
    "a\0\u001b:b",
    "🏨".repeat(300),
  ];
  const { names, status } = await download(
    given.map((filename) => ({ raw: "eA==", filename })),
    [],
    cwd,
  );
  expect([status, readdirSync(cwd)]).toEqual([0, ["out"]]);
  expect(names).toEqual([
    "_NUL.txt",
    "a___b",
    "env",
    "result.bin",
    "rf",
    "up",
    "whole",
    "win",
    "🏨".repeat(50),
  ]);
});

test("nothing is overwritten, and no link is followed", async () => {
  const cwd = tempFolder();
  mkdirSync(join(cwd, "out"));
  writeFileSync(join(cwd, "out", "a.txt"), "mine");
  symlinkSync(join(cwd, "outside"), join(cwd, "out", "a-2.txt"));
  const { read } = await download([{ text: "theirs", filename: "a.txt" }], [], cwd);
  expect([read("a.txt"), read("a-3.txt"), readdirSync(cwd)]).toEqual(["mine", "theirs", ["out"]]);
});

test("a private URL is fetched only when allowed, and without credentials", async () => {
  const site = await startSite((_request, response) => response.end("fetched"));
  const parts = [{ url: `${site.url}/plan.pdf` }, { text: "kept" }];
  const refused = await download(parts);
  expect([refused.status, refused.names, site.requests]).toEqual([1, ["result.txt"], []]);
  expect(refused.stderr).toContain(`--allow-host 127.0.0.1:${site.port}`);

  const allowed = await download(parts, ["--allow-host", `127.0.0.1:${site.port}`, "--bearer", "secret"]);
  expect(allowed.read("plan.pdf")).toBe("fetched");
  expect(site.requests[0].headers.authorization).toBeUndefined();
});

test("a redirect passes the guard anew, and a file has a limit", async () => {
  const inner = await startSite((_request, response) => response.end());
  const outer = await startSite((request, response) =>
    request.url === "/big"
      ? response.end(Buffer.alloc(2 ** 20 + 1))
      : response.writeHead(302, { location: inner.url }).end(),
  );
  const flags = ["--allow-host", `127.0.0.1:${outer.port}`, "--max-size", "1"];
  const { status, names, stderr } = await download([{ url: outer.url }, { url: `${outer.url}/big` }], flags);
  expect([status, names, inner.requests]).toEqual([1, [], []]);
  expect(stderr).toContain("more than the limit");
});
