// Saves a task's artifacts in a folder. Names and URLs are the agent's, and are trusted with nothing.

import { writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import mime from "mime";
import { decodeBase64 } from "../../protocol/base64.ts";
import { messageOf } from "../../protocol/errors.ts";
import { essence } from "../../protocol/media-types.ts";
import { hasOverlongHost, parseHttpUrl } from "../../protocol/origins.ts";
import type { Artifact, Part } from "../../protocol/types.ts";
import { AddressRefused } from "../../push/address-guard.ts";
import type { GuardedHttp } from "../../push/guarded-http.ts";
import { Failure } from "../failure.ts";
import { systemCode, writeFailure } from "../files.ts";
import { shellWord } from "../terminal/text.ts";

/** How file URLs are fetched. */
interface Fetching {
  readonly http: GuardedHttp;
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

const MAX_REDIRECTS = 5;
/** At four bytes a character, this and a number still fit the 255 bytes of a file name. */
const MAX_STEM = 50;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** The last step of a path, as a name that is neither hidden, nor a flag, nor special on any system. */
function plainName(name: string): string {
  const plain = (name.split(/[/\\]/).at(-1) ?? "").replace(/[\p{C}<>:"|?*]/gu, "_").replace(/^[\s.-]+/, "");
  const extension = /\.\w{1,10}$/.exec(plain)?.[0] ?? "";
  const stem = [...plain.slice(0, plain.length - extension.length).slice(0, MAX_STEM * 2)]
    .slice(0, MAX_STEM)
    .join("");
  const short = (stem + extension).replace(/[\s.]+$/, "");
  return WINDOWS_DEVICE.test(short) ? `_${short}` : short;
}

function nameFor(artifact: Artifact, part: Part): string {
  const own = plainName(part.filename ?? "");
  if (own) return own;
  const inUrl = parseHttpUrl(part.url)?.pathname ?? "";
  const name = plainName(inUrl) || plainName(artifact.name ?? "") || "artifact";
  const usual = part.text !== undefined ? "txt" : part.data !== undefined ? "json" : "bin";
  const type = essence(part.mediaType ?? "");
  return mime.getType(extname(name)) ? name : `${name}.${mime.getExtension(type) || usual}`;
}

/** No credential goes with it, and each redirect passes the guard anew. */
async function fetchFile(address: string, { http, maxBytes, timeoutMs }: Fetching): Promise<Uint8Array> {
  let url: URL | undefined;
  try {
    if (hasOverlongHost(address)) throw new Error("its host is too long");
    url = new URL(address);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { status, headers, body } = await http.request(url, { maxBytes, timeoutMs });
      if (status === 200) return body;
      if (status < 300 || status >= 400 || !headers.location)
        throw new Error(`it answered with HTTP ${status}`);
      url = new URL(headers.location, url);
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  } catch (cause) {
    const refused = cause instanceof AddressRefused;
    // A signed URL's query is a credential.
    const shown = url ? url.href.replace(/\?.*/s, "") : address;
    const hint =
      refused && cause.reason === "not-public"
        ? `If you trust that host, add --allow-host ${shellWord(url?.host ?? "")}`
        : "`parley task get` shows the file's URL. --max-size and --timeout raise the limits";
    const message = `Cannot download ${shown}: ${refused ? "the URL " : ""}${messageOf(cause)}`;
    throw new Failure("INTERNAL", message, { hint, cause });
  }
}

/** Creating with `wx` follows no link, and replaces nothing. A name that is taken gets a number. */
function writeNew(folder: string, name: string, content: string | Uint8Array): string {
  const extension = extname(name);
  const stem = name.slice(0, name.length - extension.length);
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? name : `${stem}-${copy}${extension}`);
    try {
      writeFileSync(path, content, { flag: "wx" });
      return path;
    } catch (error) {
      if (systemCode(error) !== "EEXIST") throw writeFailure(path, error);
    }
  }
}

/** Saves one part as a new file, and gives its path and size. */
export async function savePart(
  folder: string,
  artifact: Artifact,
  part: Part,
  fetching: Fetching,
): Promise<{ path: string; bytes: number }> {
  const content =
    part.url !== undefined
      ? await fetchFile(part.url, fetching)
      : part.raw !== undefined
        ? decodeBase64(part.raw)
        : (part.text ?? `${JSON.stringify(part.data, null, 2)}\n`);
  return { path: writeNew(folder, nameFor(artifact, part), content), bytes: Buffer.byteLength(content) };
}
