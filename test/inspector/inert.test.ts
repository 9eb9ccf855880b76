import { expect, test } from "vitest";
import { inBrowser, openShowcase, startSite } from "./browser.ts";

const RUN = "document.title='ran'";
const svg = (inside = "") => `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">${inside}</svg>`;
const base64 = (text: string) => Buffer.from(text).toString("base64");
const imageHost = () =>
  startSite((_request, response) => response.writeHead(200, { "content-type": "image/svg+xml" }).end(svg()));

inBrowser("an agent's content", () => {
  test("stays inert, whether it is HTML, SVG, a link or a file's name", async () => {
    const site = await imageHost();
    const { page, say, answer, go } = await openShowcase();
    const html = `<img src="${site.url}/html" onerror="${RUN}"><script>${RUN}</script>`;
    const parts = [
      {
        text: `${html}\n\n[one](javascript:${RUN}) [two](/_inspector/notices) [three](data:text/html,hi) ![four](javascript:${RUN})`,
      },
      { text: html, mediaType: "text/html" },
      { data: { [html]: html } },
      {
        raw: base64(svg(`<script>${RUN}</script><image href="${site.url}/svg"/>`)),
        mediaType: "image/svg+xml",
        filename: "a.svg",
      },
      { raw: base64(html), mediaType: "text/html", filename: "../<b>bill\u202Efdp.html" },
      { url: `javascript:${RUN}`, mediaType: "image/png", filename: html },
    ];
    await say(`parts ${JSON.stringify(parts)}`, "Completed");
    expect(await answer.locator(".markdown p").first().innerText()).toBe(html);
    expect(await answer.locator("script, iframe, b").count()).toBe(0);
    for (const link of await answer.getByRole("link").all())
      expect(await link.getAttribute("href")).toContain(site.url);
    await expect
      .poll(() => answer.locator("img").evaluateAll((all) => all.map((image) => image.naturalWidth)))
      .toEqual([40]);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      answer.getByRole("button", { name: "Download <b>billfdp.html" }).click(),
    ]);
    expect(download.suggestedFilename()).toMatch(/^\Wb\Wbillfdp\.html$|^_b_billfdp\.html$/);
    await go("Trace");
    await page.getByText("artifactUpdate").click();
    expect(await page.title()).toBe("Showcase · Parley inspector");
    expect(site.asked).toEqual([]);
  });

  test("loads a remote image only on a click", async () => {
    const site = await imageHost();
    const { page, say, answer } = await openShowcase();
    const parts = [
      { text: `![A room](${site.url}/room)` },
      { url: `${site.url}/lobby`, mediaType: "image/png" },
    ];
    await say(`parts ${JSON.stringify(parts)}`, "Completed");
    const buttons = answer.getByRole("button", { name: "Load image from 127.0.0.1" });
    expect(await buttons.count()).toBe(2);
    expect(site.asked).toEqual([]);
    await buttons.first().click();
    await expect
      .poll(() => page.getByTitle("A room").boundingBox(), { timeout: 20_000 })
      .toMatchObject({ width: 40, height: 20 });
    expect(site.asked).toEqual(["/room"]);
  });

  test("is still shown when it is too deep, too long or too many", async () => {
    const { say, answer } = await openShowcase();
    const parts = [
      { text: `${"> ".repeat(9000)}deep` },
      { data: Array.from({ length: 20_000 }, (_, index) => index) },
    ];
    await say(`parts ${JSON.stringify(parts)}`, "Completed");
    await answer.getByText(/deep$/).waitFor();
    await answer.getByRole("button", { name: "Show more (19,900 left)" }).waitFor();
    expect(await answer.locator("*").count()).toBeLessThan(1000);
    await say(`repeat [["[a](*", 200001]]`, "5 more characters");
    await say(`repeat ${JSON.stringify([["**a**\n\n", 1002]])}`, "Completed");
    expect(await answer.locator(".markdown strong").count()).toBe(1000);
    expect(await answer.locator(".markdown p").last().textContent()).toBe("**a**\n\n**a**\n\n");
  });
});
