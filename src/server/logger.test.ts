import { expect, onTestFinished, test, vi } from "vitest";
import { jsonLogger } from "./logger.ts";

test("a thrown plain object is logged by its message and code, and by nothing else that it holds", () => {
  const print = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => print.mockRestore());
  jsonLogger("info").error({ err: { message: "no such row", code: "E42", password: "secret" } }, "Failed");
  expect(JSON.parse(print.mock.calls[0][1]).err).toEqual({ message: "no such row", code: "E42" });
});
