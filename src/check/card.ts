// Holds a card to its rules: its content, its signatures, and how it is served.

import { decodeProtectedHeader } from "jose";
import { lintCard } from "../card/lint.ts";
import type { VerifyOptions } from "../card/verify/types.ts";
import { type Trust, verifyCard } from "../card/verify/verify.ts";
import { isObject } from "../protocol/json.ts";
import { isCleartext } from "../protocol/trusted-origins.ts";
import type { Wire } from "./report.ts";
import type { Evidence, Verdicts } from "./verdicts.ts";

/** Judges a card's content. `json` is `undefined` for one that is not JSON, in which nothing can be looked for. */
export function judgeContent(
  verdicts: Verdicts,
  source: unknown,
  json: object | undefined,
  url?: string,
): void {
  const findings = lintCard(source, url);
  for (const { level, section, path, message, fix } of findings) {
    const detail = `${path || "The card"} ${message}`;
    if (section === "14.3") verdicts.fail("card-secrets", detail);
    else verdicts.fail(level === "error" ? "card-valid" : "card-clean", detail, [], { section, fix });
  }
  if (!json) return;
  verdicts.pass("card-secrets");
  // The linter stops at a card that names no endpoint.
  if (findings.some(({ path, section }) => path === "" && section === "8.3.1")) return;
  verdicts.pass("card-valid");
  verdicts.pass("card-clean");
}

function headerFault(signature: unknown): string | undefined {
  try {
    const header = decodeProtectedHeader(isObject(signature) ? signature : {});
    const lacked = ["alg", "kid"].filter((name) => !header[name]);
    return lacked.length > 0 ? `has no ${lacked.join(" or ")}` : undefined;
  } catch {
    return "is not base64url of a JSON object";
  }
}

/**
 * Judges a card's signatures. Without `trust` they are tried with the keys at the card's own origin, which shows
 * that they are well made, and not who made them.
 */
export async function judgeSignatures(
  verdicts: Verdicts,
  json: Record<string, unknown>,
  trust: Trust | undefined,
  options: VerifyOptions,
): Promise<void> {
  const signatures = Array.isArray(json.signatures) ? json.signatures : [];
  if (signatures.length === 0) {
    if (trust) verdicts.fail("signature-valid", "The card is not signed, and trusted keys were given");
    return verdicts.skip(["signature-header", "signature-valid"], "The card is not signed");
  }
  for (const [index, signature] of signatures.entries()) {
    const fault = headerFault(signature);
    verdicts.judge("signature-header", fault && `signatures[${index}].protected ${fault}`);
  }
  const home = options.url === undefined ? undefined : new URL(options.url);
  const keys = trust ?? (home && !isCleartext(home) ? { origins: [home.origin] } : undefined);
  const verification = await verifyCard(json, keys, options);
  if (verification.status !== "unverified") return verdicts.pass("signature-valid");
  const detail = `No signature holds: ${verification.reason}`;
  if (trust || verification.reason.includes("does not match")) verdicts.fail("signature-valid", detail);
  else verdicts.skip("signature-valid", `Its key is not at hand: ${verification.reason}`);
}

const responseOf = ({ wire }: Evidence): Wire | undefined => wire.findLast(({ type }) => type === "response");

/** Judges the headers that a card came with. */
export async function judgeCaching(
  verdicts: Verdicts,
  fetched: Evidence,
  revalidate: (etag: string) => Promise<Evidence>,
): Promise<void> {
  const { "cache-control": control = "", etag } = responseOf(fetched)?.headers ?? {};
  const lacksAge = !/(^|[\s,])max-age="?\d/i.test(control);
  verdicts.judge("card-max-age", lacksAge && "The card has no Cache-Control with a max-age", fetched);
  if (!etag) return verdicts.fail("card-etag", "The card has no ETag", [fetched]);
  const again = await revalidate(etag);
  const status = responseOf(again)?.status;
  if (status === 304) verdicts.pass("card-etag");
  else if (status === 200)
    verdicts.fail("card-etag", "Its own ETag in If-None-Match got 200, not 304", [again]);
  else verdicts.skip("card-etag", `The second request for the card got ${status ?? "no answer"}`);
}
