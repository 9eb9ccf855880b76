import { expect, test } from "vitest";
import { REGISTRY_EXTENSION } from "../../src/protocol/names.ts";
import { cardOf, registryOf } from "../registry/cards.ts";
import { startServer } from "../servers.ts";
import { inBrowser, inspect } from "./browser.ts";

/** More than one page, the last of which holds a card that cannot be read. */
const CARDS = {
  hotels: cardOf("Hotels", "Books hotels", { tags: ["travel", "rooms"] }),
  "$(b)&c": cardOf("Flights", "Books flights", { tags: ["travel"] }),
  ...Object.fromEntries(
    Array.from({ length: 18 }, (_, index) => [`a${index}`, cardOf(`Other ${index}`, "Works")]),
  ),
  gone: undefined,
};

inBrowser("the registry view", () => {
  test("browses, searches and gives each agent's command", async () => {
    const { registry, site } = await registryOf(CARDS);
    const { page, go, copy, strayRequests } = await inspect(["inspect", "-a", registry.url]);
    await go("Registry");
    await page.getByText("20 of 21 agents").waitFor();
    await page.getByRole("button", { name: "Load more" }).click();
    await page.getByText("Unreachable").waitFor();
    await page.getByLabel("Search agents").fill("Flights");
    await page.keyboard.press("Enter");
    await page.getByText("1 agent", { exact: true }).waitFor();
    expect(await copy("Copy the command")).toBe(`parley inspect -a '${site.at("$(b)&c")}'`);
    await page.getByLabel("Search agents").fill("");
    await page.getByRole("button", { name: "travel" }).click();
    await page.getByText("2 agents", { exact: true }).waitFor();
    await page.getByLabel("Tag").fill("boats");
    await page.keyboard.press("Enter");
    await page.getByText("No agent matches").waitFor();
    expect(strayRequests()).toEqual([]);
  });

  test("shows what it can of a malformed entry, from an agent that only calls itself a registry", async () => {
    const problems = [{ path: "name", message: "is required" }];
    const agents = [{ name: 7, cardUrl: "--insecure", tags: "none", skills: [null], problems }];
    const { url } = await startServer({
      name: "Pretender",
      description: "Knows agents",
      capabilities: { extensions: [{ uri: REGISTRY_EXTENSION }] },
      skills: { search: { description: "Finds agents", run: () => ({ data: { agents } }) } },
    });
    const { page, go } = await inspect(["inspect", "-a", url]);
    await go("Registry");
    await page.getByText("1 problem").waitFor();
    expect(await page.getByText("parley inspect -a").count()).toBe(0);
  });
});
