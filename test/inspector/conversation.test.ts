import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { dev, inBrowser, inspect, openShowcase, SHOWCASE } from "./browser.ts";

const HOTELS = dev("examples/hotel-finder.ts");

inBrowser("the conversation", () => {
  test.each(["Stream", "Poll", "Webhook"])(
    "finds hotels by %s, and an answer goes to the task that asked",
    async (delivery) => {
      const { page, say, answer, go, strayRequests } = await inspect(HOTELS);
      await page.getByRole("radio", { name: delivery }).check();
      await say("Find three hotels in Paris for 2 adults", "Which dates?");
      await answer.getByText("Input required").waitFor();
      await say("10 to 14 December", "Completed");
      expect(await answer.getByRole("listitem").count()).toBe(3);
      const tasks = await page
        .getByRole("log")
        .getByText(/^task …/)
        .allTextContents();
      expect(tasks).toEqual([tasks[0], tasks[0]]);

      const timeline = await page.getByRole("figure", { name: "States over time" }).innerText();
      expect(timeline).toMatch(/Input required.*Completed/s);
      await go("Trace");
      const requests = await page.getByRole("navigation", { name: "Requests" }).innerText();
      expect(requests.includes("SendStreamingMessage")).toBe(delivery === "Stream");
      expect(requests.includes("Webhook")).toBe(delivery === "Webhook");
      expect(strayRequests()).toEqual([]);
    },
  );

  test("is usable by keyboard alone, from a skill's example on the card", async () => {
    const { page, answer } = await inspect(HOTELS);
    const tabTo = async (name: string, key = "Tab") => {
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press(key);
        if ((await page.evaluate(() => document.activeElement?.textContent))?.startsWith(name))
          return page.keyboard.press("Enter");
      }
      expect.fail(`The keyboard cannot reach ${name}`);
    };
    await page.locator("#message:focus").waitFor();
    await tabTo("Card", "Shift+Tab");
    await page.getByRole("heading", { name: "Interfaces" }).waitFor();
    await tabTo("Find three hotels");
    await page.locator("#message:focus").waitFor();
    await page.keyboard.press("Shift+Enter");
    expect(await page.getByLabel("Message").inputValue()).toContain("\n");
    await page.keyboard.press("Enter");
    await answer.getByText("Completed").waitFor();
  });

  test("shows a direct message, and Markdown", async () => {
    const { say, answer } = await openShowcase();
    await say("ping", "pong");
    await say("silent", "no message and no artifact");
    await say(
      "say # Hotels\n\n**Two** at `5 < 6` & [more][site]\n\n| A | B |\n|-|-|\n| 1 | 2 |\n\n[site]: https://example.com/a",
      "Completed",
    );
    expect(await answer.getByRole("heading").innerText()).toBe("Hotels");
    expect(await answer.locator("p").innerText()).toBe("Two at 5 < 6 & more");
    expect(await answer.getByRole("cell").allInnerTexts()).toEqual(["1", "2"]);
    expect(await answer.getByRole("link").getAttribute("href")).toBe("https://example.com/a");
  });

  test("cancels a working task and a paused one", async () => {
    const { page, say, answer } = await openShowcase();
    for (const [text, shown] of [
      ["hold", "Holding on"],
      ["ask", "Which dates?"],
    ]) {
      await say(text, shown);
      await answer.getByRole("button", { name: "Cancel" }).click();
      await answer.getByText("Canceled").waitFor();
    }
    expect(await page.getByRole("alert").count()).toBe(0);
    await say("hello", "You said: hello");
  });

  test("sends files and JSON, and downloads the same bytes", async () => {
    const { page, say, answer } = await openShowcase();
    const buffer = Buffer.from([0xfb, 0xff, 0, 13, 10]);
    await page.locator("input[type=file]").setInputFiles([
      { name: "plan é.bin", mimeType: "application/octet-stream", buffer },
      { name: "empty.txt", mimeType: "text/plain", buffer: Buffer.alloc(0) },
    ]);
    await page.getByRole("button", { name: "Remove empty.txt" }).waitFor();
    const dataTransfer = await page.evaluateHandle(() => {
      const dropped = new DataTransfer();
      dropped.items.add(new File(["hi"], "dropped.txt"));
      return dropped;
    });
    await page.getByRole("log").dispatchEvent("drop", { dataTransfer });
    await page.getByRole("button", { name: "Remove dropped.txt" }).click();
    await page.getByRole("button", { name: "Add JSON" }).click();
    await page.getByLabel("JSON data").fill("{ nights: 4 }");
    await page.getByRole("button", { name: "Send", exact: true }).click();
    await page.getByRole("alert").getByText("The data is not JSON").waitFor();
    await page.getByLabel("JSON data").fill('{ "nights": 4 }');
    await say("mirror", "Completed");
    await answer.getByText("nights: 4").waitFor();
    await answer.getByText("text/plain · 0 B").waitFor();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      answer.getByRole("button", { name: "Download plan" }).click(),
    ]);
    expect(readFileSync(await download.path())).toEqual(buffer);
  });

  test("gives a skill with a schema a form, sends typed data, and gives back a form that was refused", async () => {
    const { page, answer, copy } = await openShowcase();
    await page.getByLabel("Skill").selectOption("Book a room");
    await page.getByLabel("hotelId").fill("007");
    await page.getByLabel("hotelId").press("Enter");
    expect(await page.locator("input:invalid, select:invalid").count()).toBe(2);
    await page.getByLabel("nights").fill("4");
    await page.getByLabel("room").selectOption("suite");
    await page.getByLabel("breakfast").selectOption("false");
    await page.getByLabel("name", { exact: true }).fill("Ann");
    await page.getByLabel("email").fill("nowhere");
    await page.getByLabel("email").press("Enter");
    await answer.getByText("INVALID_PARAMS").waitFor();
    await page.getByLabel("email").fill("");
    await page.getByLabel("nights").press("Enter");
    await answer.getByText("booked").waitFor();
    expect(JSON.parse(await copy("Copy JSON", answer)).booked).toEqual({
      hotelId: "007",
      nights: 4,
      room: "suite",
      breakfast: false,
      guest: { name: "Ann" },
    });
  });

  test("takes typing while 10,000 chunks stream, and shows each once", async () => {
    const { page, say, answer, go } = await openShowcase();
    await say("count 10000", /^20$/);
    await page.getByLabel("Message").pressSequentially("still here");
    await answer.getByText("Completed").waitFor();
    expect(await page.getByLabel("Message").inputValue()).toBe("still here");
    const numbers = (await answer.locator(".markdown").innerText()).trim().split(/\s+/);
    expect(numbers).toEqual(Array.from({ length: 10_000 }, (_, index) => String(index + 1)));
    await go("Trace");
    await page.getByText("artifactUpdate").click();
    await page.getByText("Chunk 100", { exact: true }).waitFor();
    expect(await page.locator("main *").count()).toBeLessThan(3000);
  });

  test("lists, filters, opens and resubscribes to tasks", async () => {
    const { page, say, answer, go, url } = await inspect(SHOWCASE);
    await say("hello", "Completed");
    await say("ask", "Which dates?");
    await page.reload();
    await go("Tasks");
    await page.getByText("2 tasks").waitFor();
    await page.getByRole("button", { name: /^hello/ }).click();
    await answer.getByText("You said: hello").waitFor();

    await go("Tasks");
    await page.getByLabel("State").selectOption("Input required");
    await page.getByText("1 task", { exact: true }).waitFor();
    const taskId = await page.getByRole("row").last().locator("small").first().innerText();
    await page.getByRole("button", { name: "Resubscribe" }).click();
    await page.getByRole("button", { name: /SubscribeToTask.*INPUT_REQUIRED/ }).waitFor();
    await (await connect(url)).task(taskId).answer("from elsewhere");
    await answer.getByText("You said: from elsewhere").waitFor();
    await answer.getByText("Completed").waitFor();
    await page.getByRole("article", { name: "You" }).getByText("from elsewhere").waitFor();
  });

  test("fits every view in a narrow window, and keeps the chosen theme", async () => {
    const { page, say, go } = await inspect(HOTELS);
    await page.setViewportSize({ width: 360, height: 700 });
    await say("Find three hotels in Paris for 2 adults, Dec 10-14.", "Completed");
    const views = await page.getByRole("navigation", { name: "Views" }).getByRole("link").allInnerTexts();
    expect(views).toEqual(["Conversation", "Trace", "Tasks", "Card", "Check"]);
    for (const view of views) {
      await go(view);
      await page.getByRole("heading", { name: view, level: 1 }).waitFor();
      const overflowing = await page
        .locator("html, main, .scroller")
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);
      expect(overflowing, view).toBe(0);
    }
    const background = () => page.locator("main").evaluate((main) => getComputedStyle(main).backgroundColor);
    const light = await background();
    await page.getByRole("button", { name: "Use the dark theme" }).click();
    await page.reload();
    await page.getByRole("button", { name: "Use the light theme" }).waitFor();
    expect(await background()).not.toBe(light);
  });
});
