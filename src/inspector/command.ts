// A request as a shell command. Secrets stay out of it: it reads them from the variables that `parley` does.

import { grpcOrigin } from "../bindings/grpc/client-address.ts";
import { MASK } from "../client/observe.ts";
import type { ConnectOptions, Observation } from "../client/options.ts";
import type { APIKeySecurityScheme } from "../protocol/card-types.ts";
import { shellWord } from "../protocol/shell.ts";
import type { Command } from "./api.ts";

/** What a request carried beside what an observer sees of it. */
export interface Sender extends Pick<ConnectOptions, "credentials" | "tls"> {
  /** Where the card asks for API keys. */
  readonly keys: readonly APIKeySecurityScheme[];
}

/** One argument of a command can hold only so much. A longer body goes to its standard input. */
const MAX_ARGUMENT = 20_000;

/** A field of a body whose value the observer has masked. */
const MASKED_FIELD = /(?<="(token|credentials)":")\*{3}(?=")/;

/** Makes the command for a request: `grpcurl` for gRPC, and else `curl`. */
export function commandFor(request: Observation, { credentials = {}, tls, keys }: Sender): Command {
  const { method = "GET", url = "", headers = {}, body } = request;
  const isGrpc = method.startsWith("/");
  const variables = new Set<string>();
  const variable = (name: string): string => {
    variables.add(name);
    return `"\${${name}:?}"`;
  };
  const apiKey = (location: string): APIKeySecurityScheme[] =>
    credentials.apiKey === undefined ? [] : keys.filter((key) => key.location === location);

  function header(name: string, value: unknown): string {
    if (value !== MASK) return shellWord(`${name}: ${value}`);
    const [cookie] = name === "cookie" ? apiKey("cookie") : [];
    if (cookie) return shellWord(`cookie: ${cookie.name}=`) + variable("A2ACLI_API_KEY");
    if (apiKey("header").some((key) => key.name.toLowerCase() === name))
      return shellWord(`${name}: `) + variable("A2ACLI_API_KEY");
    if (name === "authorization" && (credentials.bearer ?? credentials.oauth))
      return shellWord(`${name}: Bearer `) + variable("A2ACLI_BEARER");
    return shellWord(`${name}: `) + variable(`HEADER_${name.toUpperCase().replace(/\W/g, "_")}`);
  }

  const dash = isGrpc ? "-" : "--";
  const isBasic = credentials.basic !== undefined && !(credentials.bearer ?? credentials.oauth);
  const options = Object.entries(headers).map(([name, value]) => {
    if (name !== "authorization" || !isBasic) return `-H ${header(name, value)}`;
    const pair = variable("A2ACLI_BASIC");
    return isGrpc
      ? `-H "authorization: Basic $(printf %s ${pair} | base64 | tr -d '\\n')"`
      : `--user ${pair}`;
  });
  if (tls?.rejectUnauthorized === false) options.push(`${dash}insecure`);
  if (tls?.ca) options.push(`${dash}cacert ${variable("A2ACLI_CA_CERT")}`);
  if (credentials.certificate)
    options.push(
      `${dash}cert ${variable("A2ACLI_CLIENT_CERT")}`,
      `${dash}key ${variable("A2ACLI_CLIENT_KEY")}`,
    );
  // The pieces are text and the names of masked fields in turn.
  const data = (body ?? "{}")
    .split(MASKED_FIELD)
    .map((piece, index) =>
      index % 2
        ? variable(`BODY_${piece.toUpperCase()}${index > 1 ? `_${(index + 1) / 2}` : ""}`)
        : shellWord(piece),
    )
    .join("");
  const isLong = body !== undefined && body.length > MAX_ARGUMENT;
  let words: string[];
  if (isGrpc) {
    const { protocol, hostname, port } = new URL(grpcOrigin(url) ?? url);
    const isPlain = protocol === "http:";
    const address = `${hostname}:${port || (isPlain ? 80 : 443)}`;
    words = [
      `grpcurl${isPlain ? " -plaintext" : ""}`,
      ...options,
      `-d ${isLong ? "@" : data}`,
      `${shellWord(address)} ${shellWord(method.slice(1))}`,
    ];
  } else {
    const [key] = apiKey("query");
    const query = key
      ? shellWord(`${url.includes("?") ? "&" : "?"}${encodeURIComponent(key.name)}=`) +
        variable("A2ACLI_API_KEY")
      : "";
    words = [`curl -sSgN -X ${method} ${shellWord(url)}${query}`, ...options];
    if (body !== undefined) words.push(isLong ? "--data-binary @-" : `--data-raw ${data}`);
  }
  // The shell's own printf takes an argument of any length.
  const text = (isLong ? `printf %s ${data} | ` : "") + words.join(" \\\n  ");
  return { program: isGrpc ? "grpcurl" : "curl", text, variables: [...variables] };
}
