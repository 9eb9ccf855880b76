// The prebuilt page, and the policy that it runs under.

import { readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { BASE } from "./api.ts";

/** A response that never changes. */
export interface PageFile {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer | string;
}

/** The page loads only its own files, and no text can become markup or script in it. */
const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "frame-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types dompurify",
].join("; ");

/** An empty frame, into which the page puts a remote image that its user has asked for. */
const IMAGE_FRAME_POLICY = "default-src 'none'; img-src http: https:; frame-ancestors 'self'";

const HTML = "text/html; charset=utf-8";
const TYPES: Readonly<Record<string, string>> = {
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** The same from src/ and from dist/. */
const FOLDER = new URL("../../dist/inspector/page/", import.meta.url);

function pageFile(type: string, body: Buffer | string, policy = PAGE_POLICY): PageFile {
  const headers = {
    "content-type": type,
    "content-security-policy": policy,
    // An asset's name holds a hash of its content.
    "cache-control": type === HTML ? "no-store" : "max-age=31536000, immutable",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
  };
  return { headers, body };
}

/** Every file of the page, by its path. No request can name another. */
export function loadPage(): Map<string, PageFile> {
  const read = (name: string): Buffer => readFileSync(new URL(name, FOLDER));
  const assets = readdirSync(new URL("assets", FOLDER));
  return new Map([
    ["/", pageFile(HTML, read("index.html"))],
    [`${BASE}/image-frame`, pageFile(HTML, "<!doctype html><title>Image</title>", IMAGE_FRAME_POLICY)],
    ...assets.map(
      (name) =>
        [
          `${BASE}/assets/${name}`,
          pageFile(TYPES[extname(name)] ?? "application/octet-stream", read(`assets/${name}`)),
        ] as const,
    ),
  ]);
}
