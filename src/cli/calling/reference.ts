// What `--agent-card` names: a host, a card's URL or a card file (CLI specification §10.1).

import { existsSync, statSync } from "node:fs";
import { grpcOrigin } from "../../bindings/grpc/client-address.ts";
import { parseCard } from "../../card/parse.ts";
import { readCard } from "../../card/read/read.ts";
import { urlOfSource } from "../../client/discovery/discovery.ts";
import { CARD_PATH } from "../../protocol/names.ts";
import { parseHttpUrl, trimSlashes } from "../../protocol/origins.ts";
import { usageError } from "../failure.ts";
import { readBytes, toPath } from "../files.ts";
import type { Flags } from "../flags.ts";

/** An agent as the user named it. */
export interface Reference {
  /** What `connect` takes: the URL, or the file's JSON. */
  readonly source: URL | Record<string, unknown>;
  /** The file, if it is one. */
  readonly path: string | undefined;
  /** The same for every spelling of one agent's address. A saved login is bound to it. */
  readonly identity: string;
  /** The origins that the user has named, by the URL or by their own file. */
  readonly origins: readonly string[];
}

/** A path that no host could be: it starts as one, or it is a lone name that ends in `.json`. */
const PATH = /^([./\\]|[a-z]:[/\\])|^[^/:]*\.json$|^[^.:/]+\/.*\.json$/i;

/** The file that a reference names, if it names one. */
export function pathIn(text: string): string | undefined {
  if (/^file:/i.test(text)) return toPath(text);
  if (text.includes("://")) return undefined;
  // A file with a host's name, which an agent could have sent, must not stand in for that host.
  if (/^localhost([:/]|$)/i.test(text) || (/^[\w-]+([.:][\w-]+)+$/.test(text) && !PATH.test(text)))
    return undefined;
  return PATH.test(text) || (existsSync(text) && statSync(text).isFile()) ? text : undefined;
}

function fromFile(path: string): Reference {
  const source = parseCard(readBytes(path, "the card", "CARD_NOT_FOUND"), path);
  const addresses = (): string[] =>
    readCard(source).card.supportedInterfaces.map(
      ({ protocolBinding, url }) => (protocolBinding === "GRPC" && grpcOrigin(url)) || url,
    );
  // A card that names no endpoint can still be linted, so it is read only for those who call it.
  return {
    source,
    path,
    get identity() {
      return [...new Set(addresses())].sort().join(" ");
    },
    get origins() {
      return addresses().flatMap((url) => parseHttpUrl(url)?.origin ?? []);
    },
  };
}

/** Resolves a reference, without a request. */
export function resolveReference(text: string): Reference {
  const path = pathIn(text);
  if (path !== undefined) return fromFile(path);
  if (/^(\w+:\/\/)?[^/]*@/.test(text))
    throw usageError("An agent's URL cannot hold a user name or a password", "Give them with --basic");
  let url: URL | undefined;
  try {
    url = urlOfSource(text);
  } catch {
    // The error below speaks of the flag.
  }
  if (!url) {
    const hint = "Give a host such as localhost:8080, an http or https URL, or a card file";
    throw usageError(`${JSON.stringify(text)} names no agent`, hint);
  }
  const identity = url.origin + trimSlashes(url.pathname.replace(CARD_PATH, ""));
  return { source: url, path, identity, origins: [url.origin] };
}

/** The agent that `--agent-card` names. */
export function agentReference(flags: Flags): Reference {
  const text = flags.text("agent-card")?.trim();
  if (text) return resolveReference(text);
  throw usageError("No agent is named", "Add -a with its URL, or set A2ACLI_AGENT_CARD");
}
