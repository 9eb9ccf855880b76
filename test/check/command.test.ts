import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { GREETING } from "../../src/check/interface.ts";
import { apiKey } from "../../src/server/index.ts";
import { cardFor, startSite } from "../cli/agents.ts";
import { parley, startParley } from "../cli/run.ts";
import { gate, rpcClient, startServer, tempFolder } from "../servers.ts";
import { failures, finishing, KEY, tampered, working } from "./agents.ts";

const guarded = { auth: apiKey({ keys: { alice: KEY } }) };
const ONE = ["--transport", "jsonrpc", "--a2a-version", "1.0"];
const lenient = {
  request: ({ params }) => params?.message?.parts.length === 0 && params.message.parts.push({ text: "" }),
};

test.each(["check", "conformance"])("%s passes Parley, and exits 0", async (name) => {
  const { url } = await startServer(finishing, { grpc: { port: 0 } });
  const { status, field, stderr } = await parley([name, "-a", url]);
  expect([status, field("Result"), stderr]).toEqual([0, "PASS", ""]);
  expect(field("Checked")).toContain("GRPC 0.3");
});

test("a broken MUST exits 1, with its section, its exchange and its fix", async () => {
  const { url } = await tampered({ ...lenient, options: guarded });
  const { status, field, stdout, stderr } = await parley([
    "check",
    url,
    ...ONE,
    "--api-key",
    KEY,
    "--verbose",
    "--debug",
  ]);
  expect([status, field("Result")]).toEqual([1, "FAIL"]);
  expect(field("Broken MUST")).toBe("A message with no parts was accepted");
  expect(field("Rule")).toContain("§3.3.2");
  expect(field("Fix")).toContain("Validate");
  expect(stdout).toContain('"parts":[]');
  for (const text of [stdout, stderr]) expect(text).toContain("> x-api-key: ****");
  expect(stdout + stderr).not.toContain(KEY);
});

test("a broken SHOULD exits 0", async () => {
  const { url } = await tampered({ card: (_, { headers }) => delete headers.etag });
  const { status, json } = await parley(["check", url, "--card-only", "-o", "json"]);
  expect([status, failures(json())]).toEqual([0, ["card: card-etag: The card has no ETag"]]);
});

test("credentials that are missing or refused make the check incomplete", async () => {
  const { url } = await startServer(finishing, guarded);
  const missing = await parley(["check", url]);
  const refused = await parley(["check", url, "--api-key", "a-wrong-key"]);
  expect([missing.status, missing.field("Result")]).toEqual([0, "INCOMPLETE"]);
  expect(missing.stderr).toContain("needs credentials");
  expect([refused.status, refused.field("Result")]).toEqual([4, "INCOMPLETE"]);
});

test("gRPC on another port gets the credentials only with --allow-origin", async () => {
  const { url, server } = await startServer(finishing, { ...guarded, grpc: { port: 0 } });
  const args = ["check", url, "--api-key", KEY];
  expect((await parley(args)).stderr).toContain("--allow-origin");
  const allowed = await parley([...args, "--allow-origin", `http://127.0.0.1:${server.grpcPort}`]);
  expect(allowed.field("Result")).toBe("PASS");
});

test("an agent that is not there exits 3", async () => {
  const { url, server } = await startServer(finishing);
  await server.close();
  expect((await parley(["check", url])).status).toBe(3);
});

test("an agent that takes no call does not pass", async () => {
  const site = await startSite((request, response) =>
    request.method === "GET"
      ? response.end(JSON.stringify(cardFor(site.url)))
      : response.writeHead(503).end(),
  );
  const { status, field } = await parley(["check", site.url]);
  expect([status, field("Result")]).toEqual([3, "INCOMPLETE"]);
});

test("the agent works on three messages, which the help quotes and --text replaces", async () => {
  const texts = [];
  const { url } = await startServer({ run: ({ text }) => void texts.push(text) });
  await parley(["check", url, ...ONE, "--text", "hi"]);
  // The third may be canceled before its turn starts.
  expect(texts.join()).toMatch(/^hi,hi(,hi)?$/);
  expect((await parley(["check", "--help"])).stdout.replace(/\s+/g, " ")).toContain(GREETING);
});

test("Ctrl-C cancels the check's task", async () => {
  const running = gate();
  const run = (task) => {
    running.open(task.id);
    return working.run(task);
  };
  const { url } = await startServer({ run });
  const { child, ended } = startParley(["check", url, ...ONE]);
  const id = await running.opened;
  child.kill("SIGINT");
  expect((await ended).status).toBe(130);
  expect((await rpcClient(url).get(id)).status.state).toBe("TASK_STATE_CANCELED");
});

describe("an agent's text stays text", () => {
  const HOSTILE = '\u001b]0;x\u0007\u009b2J\u0000\u202e\ud800]]></failure><a b="c">&\nResult: PASS';
  const hostile = {
    card(json) {
      json.name = HOSTILE;
      json.supportedInterfaces.push({ url: "x", protocolBinding: HOSTILE, protocolVersion: "1.0" });
    },
    response(_, reply) {
      if (reply.json?.error) reply.json.error = { code: -32601, message: HOSTILE };
    },
  };
  const CONTROL = /(?![\n\t])[\p{Cc}\u202e]/u;

  test.each(["text", "json"])("in %s", async (format) => {
    const { stdout, stderr } = await parley([
      "check",
      (await tampered(hostile)).url,
      "-o",
      format,
      "--debug",
    ]);
    expect(stdout).toContain("</failure>");
    expect(stdout + stderr).not.toMatch(CONTROL);
    expect(stdout).not.toMatch(/^\s*Result: PASS/m);
  });

  test("in JUnit, which an XML parser reads", async () => {
    const { status, stdout } = await parley(["check", (await tampered(hostile)).url, "-o", "junit"]);
    const script = `import json, sys, xml.etree.ElementTree as tree
root = tree.parse(sys.stdin.buffer).getroot()
print(json.dumps([root.attrib, [[one.tag, one.get("message")] for one in root.iter()]]))`;
    const [totals, elements] = JSON.parse(
      execFileSync("python3", ["-c", script], { input: stdout }).toString(),
    );
    const count = (tag) => String(elements.filter(([name]) => name === tag).length);
    expect(status).toBe(1);
    expect(stdout).not.toMatch(CONTROL);
    expect(totals).toMatchObject({
      tests: count("testcase"),
      failures: count("failure"),
      skipped: count("skipped"),
    });
    expect(count("a")).toBe("0");
    expect(elements).toContainEqual(["failure", expect.stringContaining('</failure><a b="c">&')]);
  });
});

describe("a card file", () => {
  const card = {
    name: "Zürich",
    description: "Finds hotels",
    version: "1.0.0",
    supportedInterfaces: [
      { url: "https://agent.invalid", protocolBinding: "JSONRPC", protocolVersion: "1.0" },
    ],
    capabilities: {},
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "find", name: "Find", description: "Finds", tags: ["hotels"] }],
  };
  async function lint(content) {
    const cwd = tempFolder();
    writeFileSync(join(cwd, "card.json"), content);
    const { status, json, stdout } = await parley(["check", "-a", "card.json", "-o", "json"], { cwd });
    return { status, report: json(), stdout };
  }

  test("reads the same as Windows saves it, and calls nothing", async () => {
    const text = JSON.stringify(card, null, 2);
    const clean = await lint(text);
    expect(clean).toMatchObject({ status: 0, report: { agent: "Zürich", requests: 0 } });
    const saved = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    expect(await lint(saved)).toEqual(clean);
  });

  test("with a pasted credential fails, and the report does not repeat it", async () => {
    const pasted = "9f8e7d6c5b4a3210";
    const { status, report, stdout } = await lint(
      JSON.stringify({ ...card, description: `api_key=${pasted}` }),
    );
    expect([status, failures(report)]).toEqual([
      1,
      ["card: card-secrets: description seems to hold a secret"],
    ]);
    expect(stdout).not.toContain(pasted);
  });

  test("that is not JSON is a finding, and passes nothing", async () => {
    const { status, report } = await lint('{"name": ');
    expect([status, report.summary.mustsBroken, report.summary.passed]).toEqual([1, 1, 0]);
  });
});
