import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { defineAgent } from "../../src/index.ts";
import { apiKey, serve } from "../../src/server/index.ts";
import { parley } from "../cli/run.ts";
import { startSdkAgent } from "../peers/sdk-agent.ts";
import { tempFolder } from "../servers.ts";
import { inBrowser, inspect, SHOWCASE, startSite } from "./browser.ts";

async function inspectSdk(options) {
  const agent = await startSdkAgent(options);
  onTestFinished(() => agent.close());
  return { agent, ...(await inspect(["inspect", "-a", agent.url])) };
}

inBrowser("other agents", () => {
  test.each(["1.0", "0.3"])("an agent on the official SDK works over each binding of %s", async (version) => {
    const { page, say, answer, agent } = await inspectSdk({ version });
    for (const binding of ["JSON-RPC", "HTTP+JSON", "gRPC"]) {
      await page.getByLabel("Interface").selectOption(`${binding} ${version}`);
      await say("ask", "Which dates?");
      await say("stream 3", "Completed");
      await answer.getByText("0 1 2").waitFor();
      expect(agent.received.at(-1).taskId).toBeTruthy();
      await say("hold", "held");
      await answer.getByRole("button", { name: "Cancel" }).click();
      await answer.getByText("Canceled").waitFor();
      await say("fail", "No rooms");
      await page.getByRole("button", { name: /^SendStreamingMessage/ }).click();
      await page
        .getByRole("button", { name: binding === "gRPC" ? "Copy as grpcurl" : "Copy as curl" })
        .waitFor();
      await page.goBack();
      await say("ping", "pong");
    }
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  test("an agent with no list of tasks shows those that the page has seen", async () => {
    const { page, say, go, answer } = await inspectSdk({ version: "0.3" });
    await say("hello", "Completed");
    await go("Tasks");
    await page.getByRole("alert").waitFor();
    await page.getByRole("button", { name: /^hello/ }).click();
    await answer.getByText("echo: hello").waitFor();
    await go("Tasks");
    await page.getByRole("table").waitFor();
    await page.getByLabel("State").selectOption("Failed");
    await page.getByRole("alert").waitFor();
    await page.getByRole("table").waitFor({ state: "detached" });
  });

  test("a faulty card has its findings beside their fields, and fails the check", async () => {
    const path = join(tempFolder(), "card.json");
    const skills = [
      { id: "a", name: "Sound", description: "Fine", tags: ["x"] },
      { id: "b", name: "Faulty", description: "Has no tags" },
    ];
    const supportedInterfaces = [
      { url: (await startSite(() => {})).url, protocolBinding: "urn:smoke-signals", protocolVersion: "1.0" },
    ];
    writeFileSync(
      path,
      JSON.stringify({
        name: "<i>Odd</i>",
        description: "d",
        version: "1",
        capabilities: {},
        supportedInterfaces,
        skills,
        documentationUrl: "javascript:1",
      }),
    );
    const { page, go, say } = await inspect(["inspect", "-a", path]);
    await say("hello", "urn:smoke-signals");
    expect(await page.getByRole("radio", { name: "Stream" }).isDisabled()).toBe(true);
    await go("Card");
    await page.getByRole("heading", { name: "<i>Odd</i>" }).waitFor();
    expect(await page.getByRole("article").nth(0).innerText()).not.toContain("skills[");
    expect(await page.getByRole("article").nth(1).innerText()).toContain("skills[1].tags");
    expect(await page.getByRole("main").getByRole("link").count()).toBe(0);
    await go("Check");
    await page.getByRole("button", { name: "Run the check" }).click();
    await page.getByRole("article").filter({ hasText: "MUST" }).getByText("skills[1].tags").first().waitFor();
  });

  test("a signed agent shows as verified, and passes the check", async () => {
    const cwd = tempFolder();
    await parley(["keys", "generate"], { cwd });
    const { page, go, url } = await inspect([...SHOWCASE, "--signing-key", "signing-key.json"], { cwd });
    await go("Card");
    await page.getByText("Signature verified").waitFor();
    await go("Check");
    await page.getByRole("button", { name: "Run the check" }).click();
    await page.getByText("No rule was broken").waitFor({ timeout: 100_000 });
    const stranger = await inspect(["inspect", "-a", url]);
    await stranger.go("Card");
    await stranger.page.getByText("Signed, not verified").waitFor();
  });

  test("an agent with auth shows its extended card to a caller with a key, and tells others how to give one", async () => {
    const skill = { id: "upgrade", name: "Upgrade", description: "For members", tags: ["members"] };
    const server = await serve(
      defineAgent({ name: "Club", description: "For members", run: () => "Welcome" }),
      {
        port: 0,
        store: "memory",
        logger: false,
        signals: false,
        auth: apiKey({ keys: { alice: "key-of-alice-123456" } }),
        extendedCard: { skills: [skill] },
      },
    );
    onTestFinished(() => server.close());
    const member = await inspect(["inspect", "-a", server.url, "--api-key", "key-of-alice-123456"]);
    await member.go("Card");
    await member.page
      .getByRole("article")
      .filter({ hasText: "Upgrade" })
      .getByText("Extended card")
      .waitFor();
    await member.page.getByText("An API key in the header X-API-Key").waitFor();
    await (await inspect(["inspect", "-a", server.url])).say("hi", "--api-key");
  });

  test("an address with no agent says so, can be tried again, and gives back a message once the agent has gone", async () => {
    const agent = await startSdkAgent();
    onTestFinished(() => agent.close());
    let card: string | undefined;
    const site = await startSite((_request, response) => response.writeHead(card ? 200 : 404).end(card));
    const { page, say, go } = await inspect(["inspect", "-a", site.url]);
    await page.getByRole("alert").getByText(site.url).waitFor();
    await go("Trace");
    await page.getByRole("navigation", { name: "Requests" }).getByText("404").first().waitFor();
    await go("Conversation");
    card = await (
      await fetch(`${agent.url}/.well-known/agent-card.json`, { headers: { "a2a-version": "1.0" } })
    ).text();
    await page.getByRole("button", { name: "Try again" }).click();
    await say("ping", "pong");
    await agent.close();
    await say("still there?", "CONNECTION_FAILED");
    await expect.poll(() => page.getByLabel("Message").inputValue()).toBe("still there?");
    await page.locator(".identity .bad").waitFor();
  });
});
