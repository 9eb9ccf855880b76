import { expect, onTestFinished, test } from "vitest";
import { defineAgent } from "../../src/index.ts";
import { serve } from "../../src/server/index.ts";
import { inBrowser, inspect, SHOWCASE } from "./browser.ts";

const entry = (name: string, tags: string[], more = {}) => ({
  cardUrl: `https://${name.toLowerCase()}.example.com/card.json`,
  name,
  description: `Books ${name.toLowerCase()}`,
  tags,
  skills: [{ id: "book", name: "Book" }],
  reachable: true,
  signature: "unsigned",
  problems: [],
  ...more,
});

const ENTRIES = [
  entry("Hotels", ["travel", "rooms"]),
  entry("Flights", ["travel"], {
    cardUrl: "https://flights.example.com/card.json?a=$(b)&c",
    reachable: false,
  }),
  {
    name: 7,
    cardUrl: "--insecure",
    tags: "none",
    skills: [null],
    problems: [{ path: "name", message: "is required" }],
  },
];

/** A registry that gives two entries a page. */
async function startRegistry() {
  const agent = defineAgent({
    name: "Registry",
    description: "Knows agents",
    capabilities: { extensions: [{ uri: "urn:parley:registry:v1" }] },
    skills: {
      search: {
        description: "Finds agents",
        run({ message }) {
          const { query = "", tag, pageToken = 0 } = message.parts[0].data;
          const found = ENTRIES.filter(
            ({ name, tags }) => String(name).includes(query) && (!tag || tags.includes(tag)),
          );
          const end = Number(pageToken) + 2;
          return {
            data: {
              agents: found.slice(end - 2, end),
              nextPageToken: end < found.length ? String(end) : "",
              totalSize: found.length,
            },
          };
        },
      },
    },
  });
  const server = await serve(agent, { port: 0, store: "memory", logger: false, signals: false });
  onTestFinished(() => server.close());
  return server.url;
}

inBrowser("the registry view", () => {
  test("browses, searches and gives each agent's command", async () => {
    const { page, go, copy, strayRequests } = await inspect(["inspect", "-a", await startRegistry()]);
    await go("Registry");
    await page.getByText("2 of 3 agents").waitFor();
    await page.getByRole("button", { name: "Load more" }).click();
    await page.getByText("1 problem").waitFor();
    expect(await page.getByText("parley inspect -a").count()).toBe(2);
    await page.getByLabel("Search agents").fill("Flights");
    await page.keyboard.press("Enter");
    await page.getByText("1 agent", { exact: true }).waitFor();
    expect(await copy("Copy the command")).toBe(
      "parley inspect -a 'https://flights.example.com/card.json?a=$(b)&c'",
    );
    await page.getByLabel("Search agents").fill("");
    await page.getByRole("button", { name: "travel" }).click();
    await page.getByText("2 agents", { exact: true }).waitFor();
    await page.getByLabel("Tag").fill("boats");
    await page.keyboard.press("Enter");
    await page.getByText("No agent matches").waitFor();
    expect(strayRequests()).toEqual([]);
  });

  test("is absent for any other agent", async () => {
    const { page } = await inspect(SHOWCASE);
    await page.getByLabel("Message").waitFor();
    expect(await page.getByRole("link").allInnerTexts()).toEqual([
      "Conversation",
      "Trace",
      "Tasks",
      "Card",
      "Check",
    ]);
  });
});
