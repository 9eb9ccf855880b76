import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveHealth, serveReflection } from "./standard-services.ts";

/** Starts a call that sends nothing, and lets two and a half minutes pass. */
function silentCall(method) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const handlers = new Map();
  const server = { register: (path, handler) => handlers.set(path, handler) };
  const served = { schemas: [], ready: () => true, closing: new AbortController().signal };
  serveHealth(server, served);
  serveReflection(server, served);
  const call = new PassThrough({ objectMode: true });
  handlers.get(`/grpc.${method}`)(call);
  vi.advanceTimersByTime(150_000);
  return call;
}

test.each(["Check", "Watch"])("a health %s whose request never comes is ended", async (method) => {
  const [status] = await once(silentCall(`health.v1.Health/${method}`), "error");
  expect(status.details).toBe("The request was not whole after 120 seconds");
});

test("an idle reflection stream is ended", () => {
  expect(silentCall("reflection.v1.ServerReflection/ServerReflectionInfo").writableEnded).toBe(true);
});
