import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { receiveRequest } from "./request.ts";

test("a request that never ends times out", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const received = receiveRequest(new PassThrough());
  vi.advanceTimersByTime(150_000);
  await expect(received).rejects.toThrow("not whole after 120 seconds");
  expect(vi.getTimerCount()).toBe(0);
});

test("a call that is cancelled, before or during the wait, ends it", async () => {
  await expect(receiveRequest(new PassThrough().destroy())).rejects.toThrow("cancelled");
  const call = new PassThrough();
  const received = receiveRequest(call);
  call.destroy();
  await expect(received).rejects.toThrow("cancelled");
});
