import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "./fold.ts";

const ids = { taskId: "t", contextId: "c" };
const update = (artifactId, parts, append = true) => ({
  artifactUpdate: { ...ids, artifact: { artifactId, parts }, append },
});
const status = (state, role, text) => ({
  statusUpdate: { ...ids, status: { state, message: { messageId: text, role, parts: [{ text }] } } },
});
const foldAll = (...events) => events.reduce(fold, undefined);

test("adjacent plain text is one part, and any other part stays apart", () => {
  const parts = [
    { text: "a" },
    { text: "b" },
    { text: "" },
    { text: "c", mediaType: "text/markdown" },
    { text: "d", metadata: { lang: "en" } },
    { data: null },
    { text: "e" },
  ];
  const task = foldAll(...parts.map((part) => update("x", [part])));
  expect(task.artifacts[0].parts).toEqual([{ text: "ab" }, ...parts.slice(3)]);
});

test("an update without append replaces its artifact in place", () => {
  const task = foldAll(
    update("x", [{ text: "1" }]),
    update("y", [{ text: "2" }]),
    update("x", [{ text: "3" }], false),
  );
  expect(task.artifacts).toEqual([
    { artifactId: "x", parts: [{ text: "3" }] },
    { artifactId: "y", parts: [{ text: "2" }] },
  ]);
});

test("questions and answers join the history, and progress does not", () => {
  const task = foldAll(
    status("TASK_STATE_WORKING", "ROLE_AGENT", "Searching"),
    status("TASK_STATE_INPUT_REQUIRED", "ROLE_AGENT", "When?"),
    status("TASK_STATE_SUBMITTED", "ROLE_USER", "Today"),
  );
  expect(task.history.map(({ messageId }) => messageId)).toEqual(["When?", "Today"]);
  expect(task.status).toEqual({ state: "TASK_STATE_SUBMITTED" });
});

test("a snapshot at any point, and the events after it, make the same task, and change no event", () => {
  const part = fc.oneof(fc.record({ text: fc.string() }), fc.record({ data: fc.nat() }));
  const event = fc.tuple(
    fc.nat(24).map(String),
    fc.array(part, { minLength: 1, maxLength: 3 }),
    fc.boolean(),
  );
  fc.assert(
    fc.property(fc.array(event, { minLength: 1, maxLength: 80, size: "max" }), fc.nat(), (updates, at) => {
      const events = updates.map((values) => update(...values));
      const sent = JSON.stringify(events);
      const cut = 1 + (at % events.length);
      const snapshot = { task: foldAll(...events.slice(0, cut)) };
      const taken = JSON.stringify(snapshot);
      expect(foldAll(snapshot, ...events.slice(cut))).toEqual(foldAll(...events));
      expect([JSON.stringify(events), JSON.stringify(snapshot)]).toEqual([sent, taken]);
    }),
    { seed: 5 },
  );
});
