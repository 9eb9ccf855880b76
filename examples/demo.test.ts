import { execFile } from "node:child_process";
import { promisify, stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";

test("npm run demo shows the exchange from the card to the stored task", async () => {
  const { stdout } = await promisify(execFile)("npm", ["run", "demo"]);
  expect(stripVTControlCharacters(stdout)).toMatch(
    /agent-card\.json.*"SendMessage".*SUBMITTED.*Hôtel des Trois Lanternes.*"GetTask".*COMPLETED, with 3 hotels/s,
  );
}, 60_000);
