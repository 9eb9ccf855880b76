// The kit is run from outside the project. This keeps its agent working in between.

import { expect, test } from "vitest";
import { startServer } from "../servers.ts";
import { conformanceSetup, PROFILES } from "./agent.ts";

async function start(profile) {
  const { agent, options } = conformanceSetup(profile);
  return startServer(agent, options);
}

test.each(Object.entries(PROFILES))(
  "the card of the profile %s has its capabilities",
  async (name, capabilities) => {
    const card = await (await fetch(`${(await start(name)).url}/.well-known/agent-card.json`)).json();
    expect(card.capabilities).toMatchObject(capabilities);
    expect(card).not.toHaveProperty("url");
  },
);

test("the longest prefix of a message's id picks the behaviour", async () => {
  const { send } = await start("full");
  const partOf = async (messageId) => (await send("hi", { messageId })).artifacts[0].parts[0];
  expect(await partOf("tck-artifact-file-1")).toHaveProperty("raw");
  expect(await partOf("tck-artifact-file-url-1")).toHaveProperty("url");
  expect((await send("hi")).status.message.parts).toEqual([{ text: "Hello from TCK" }]);
});

test("the extended card needs no credential", async () => {
  const { call } = await start("full");
  expect((await call("GetExtendedAgentCard", {})).description).toBe("The extended card");
});
