import { expect, test } from "vitest";
import { Recorder } from "./recorder.ts";

test.each([
  ["a short key, but no word that holds it", { "x-key": "k1" }, "bad key k1 in k12", "bad key **** in k12"],
  ["a token without its scheme", { authorization: "Bearer abcdefghijkl" }, "no abcdefghijkl", "no ****"],
  ["a decoded password", { authorization: `Basic ${btoa("al:open sesame")}` }, "al:open sesame", "al:****"],
  ["a cookie's value", { cookie: "a=first-value; b=second-value" }, "b is second-value", "b is ****"],
  ["a key as a URL spells it", { "x-key": "a+b/c=d&e" }, "?k=a%2Bb%2Fc%3Dd%26e", "?k=****"],
  ["a key as JSON spells it", { "x-key": 'a"b\\cdefg' }, '"a\\"b\\\\cdefg"', '"****"'],
])("it hides %s", (_, headers, text, shown) => {
  const recorder = new Recorder();
  recorder.conceal(headers, []);
  expect(recorder.show(text)).toBe(shown);
});

test("a secret that the cut would split is hidden first", () => {
  const recorder = new Recorder();
  recorder.conceal({ "x-key": "abcdefghijkl" }, []);
  expect(recorder.show(`${" ".repeat(1995)}abcdefghijkl and more`).trim()).toBe("**** …");
});

test("of a long stream, the start and the end are kept", () => {
  const frames = Array.from({ length: 100 }, (_, index) => ({ type: "frame" as const, body: `#${index}` }));
  const bodies = new Recorder().record(frames).map(({ body }) => body);
  expect([bodies.length, bodies[0], bodies[8], bodies[16]]).toEqual([17, "#0", "(84 more events)", "#99"]);
});
