import fc from "fast-check";
import protobuf from "protobufjs";
import descriptor from "protobufjs/ext/descriptor.js";
import { describe, expect, test } from "vitest";
import { arbitrary } from "../../../test/arbitraries.ts";
import { FIELDS } from "../../protocol/fields.ts";
import { sortedJson } from "../../protocol/json.ts";
import { readRequest } from "../../protocol/read.ts";
import { codecOf } from "./codec.ts";
import { describeFile, WELL_KNOWN } from "./descriptors.ts";
import { A2A } from "./schema.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const Part = codecOf(A2A, "Part");
const nest = (depth) => (depth === 0 ? 1 : [nest(depth - 1)]);

describe.each(Object.keys(FIELDS))("%s", (type) => {
  const codec = codecOf(A2A, type);
  const holds = (property) => fc.assert(fc.property(arbitrary(type), property), { seed: 3, numRuns: 25 });

  test("comes back unchanged through JSON and through protobuf", () =>
    holds((message) => {
      const expected = sortedJson(message);
      expect(sortedJson(readRequest(type, JSON.parse(JSON.stringify(message))))).toBe(expected);
      expect(sortedJson(readRequest(type, codec.decode(codec.encode(message))))).toBe(expected);
    }));
});

test("protobufjs, given only the reflected descriptors, reads and rewrites every message to the same value", () => {
  const file = [...WELL_KNOWN, A2A].map((schema) =>
    descriptor.FileDescriptorProto.decode(describeFile(schema)),
  );
  const root = protobuf.Root.fromDescriptor({ file });
  for (const type of Object.keys(FIELDS).filter((name) => name !== "Empty")) {
    const [ours, theirs] = [codecOf(A2A, type), root.lookupType(`lf.a2a.v1.${type}`)];
    for (const message of fc.sample(arbitrary(type), { seed: 5, numRuns: 10 })) {
      const rewritten = theirs.encode(theirs.decode(ours.encode(message))).finish();
      expect(sortedJson(ours.decode(Buffer.from(rewritten)))).toBe(sortedJson(message));
    }
  }
});

test("sends an optional or chosen default, and leaves an implicit one out", () => {
  expect(Part.encode({ text: "", filename: "" })).toEqual(hex("0a 00"));
  expect(Part.encode({ data: null })).toEqual(hex("22 02 08 00"));
  expect(codecOf(A2A, "GetTaskRequest").encode({ id: "t", historyLength: 0 })).toEqual(hex("12 01 74 18 00"));
});

test("skips unknown fields, keeps the last of a oneof, and merges a message that comes in pieces", () => {
  expect(Part.decode(hex("0a 01 61 f8 01 05 fa 01 02 78 78 1a 01 62"))).toEqual({ url: "b" });
  expect(codecOf(A2A, "StreamResponse").decode(hex("0a 03 0a 01 74 0a 03 12 01 63"))).toEqual({
    task: { id: "t", contextId: "c" },
  });
});

test("says that a message is truncated, wherever it is cut", () => {
  const codec = codecOf(A2A, "StreamResponse");
  const whole = codec.encode({
    message: { messageId: "m", parts: [{ data: { a: [1, "x"] } }, { raw: "AAEC" }] },
  });
  for (let size = 1; size < whole.length; size++)
    expect(() => codec.decode(whole.subarray(0, size))).toThrow(/^is truncated protobuf/);
});

test("keeps a field inside its own message", () => {
  expect(() => codecOf(A2A, "Message").decode(hex("2a 02 0a 03 0a 01 6d"))).toThrow(/truncated/);
});

test("reads data at the nesting limit, and refuses deeper data before the stack runs out", () => {
  expect(readRequest("Part", Part.decode(Part.encode({ data: nest(64) })))).toEqual({ data: nest(64) });
  expect(() => readRequest("Part", Part.decode(Part.encode({ data: nest(65) })))).toThrow(/limit of 64/);
  const writer = protobuf.Writer.create().uint32(0x22).fork();
  for (let level = 0; level < 10_000; level++) writer.uint32(0x32).fork().uint32(0x0a).fork();
  for (let level = 0; level <= 20_000; level++) writer.ldelim();
  expect(() => Part.decode(writer.finish())).toThrow("nested deeper than the limit of 64");
});

test("writes valid UTF-8 for half a surrogate pair, wherever it stands", () => {
  const partWith = (text) => Part.encode({ text, metadata: { [text]: text } });
  expect(partWith("a\ud83d")).toEqual(partWith("a\ufffd"));
  const mapWith = (key) => codecOf(A2A, "SecurityRequirement").encode({ schemes: { [key]: {} } });
  expect(mapWith("\ude80")).toEqual(mapWith("\ufffd"));
});

test("refuses a timestamp past the year 9999", () => {
  expect(() => codecOf(A2A, "TaskStatus").decode(hex("1a 09 08 ff ff ff ff ff ff ff 7f"))).toThrow(/no time/);
});
