import { expect, test } from "vitest";
import { pointsInward } from "./interfaces.ts";

test.each([
  ["http://localhost:8080", "https://agent.example", true],
  ["http://app.localhost", "https://agent.example", true],
  ["http://[::ffff:7f00:1]", "https://agent.example", true],
  ["http://0.0.0.0:8080", "http://localhost:8080", true],
  ["http://10.0.0.7", "http://10.0.0.8", true],
  ["http://10.0.0.7:50051", "http://10.0.0.7", false],
  ["http://127.0.0.1:50051", "http://localhost:8080", false],
  ["https://grpc.agent.example", "https://agent.example", false],
])("that %s in the card of %s points inward is %s", (origin, named, expected) => {
  expect(pointsInward(origin, new URL(named))).toBe(expected);
});
