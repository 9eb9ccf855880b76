// The flags that several commands take.

import type { Flag } from "../command.ts";

/** Gives flags the variables that stand in for them (CLI specification §7.2). */
export const configurable = (...flags: Flag[]): Flag[] =>
  flags.map((flag) => ({ ...flag, env: `A2ACLI_${flag.name.toUpperCase().replaceAll("-", "_")}` }));

/** Every command takes it. */
export const DEBUG_FLAGS = configurable({
  name: "debug",
  help: "show what happens, and the causes of errors, on standard error",
});

/** For a command that prints text or JSON. */
export const OUTPUT_FLAGS = configurable(
  {
    name: "output",
    short: "o",
    value: "format",
    choices: ["text", "json"],
    fallback: "text",
    help: "how to print the result",
  },
  { name: "verbose", help: "show every part and field in text output" },
);

/** What `connectAgent` reads. */
export const AGENT_FLAGS: readonly Flag[] = [
  ...configurable(
    { name: "agent-card", short: "a", value: "ref", help: "the agent: a host, a card's URL or a card file" },
    { name: "bearer", value: "token", secret: true, help: "a bearer token" },
    { name: "api-key", value: "key", secret: true, help: "an API key, sent where the card asks" },
    { name: "basic", value: "user:password", secret: true, help: "credentials for HTTP Basic" },
    { name: "client-cert", value: "file", help: "a certificate for mutual TLS, in PEM" },
    { name: "client-key", value: "file", help: "that certificate's private key, in PEM" },
    { name: "ca-cert", value: "file", help: "the certificate authorities to trust, in PEM" },
    {
      name: "allow-origin",
      value: "origin",
      repeats: true,
      help: "another origin that may receive the credentials",
    },
    { name: "insecure", help: "skip TLS verification, and allow credentials over plain HTTP" },
    {
      name: "trust",
      value: "file|origin",
      repeats: true,
      help: "require a card signed by these public keys, or by this origin's",
    },
    {
      name: "transport",
      value: "binding",
      repeats: true,
      help: "JSONRPC, HTTP+JSON or GRPC, the most wanted first",
    },
    { name: "a2a-version", value: "version", help: "1.0 or 0.3; by default the highest on the card" },
    { name: "svc-param", value: "k:v", repeats: true, secret: true, help: "an HTTP header or gRPC metadata" },
    { name: "extension", value: "uri", repeats: true, help: "a protocol extension to activate" },
    { name: "timeout", value: "duration", help: "give up after this long, such as 30s or 5m" },
  ),
  { name: "config", value: "file", help: "a .env file to read in place of the nearest one" },
];

/** What `serveOptions` reads. */
export const SERVE_FLAGS: readonly Flag[] = [
  { name: "port", value: "n", env: "PORT", help: "the HTTP port: 8080 by default, and 0 picks a free one" },
  { name: "host", value: "host", help: "the address to bind: 127.0.0.1 by default" },
  { name: "public-url", value: "url", help: "where callers reach the agent, behind a proxy" },
  { name: "grpc-port", value: "n", help: "serve gRPC too, on this port" },
  {
    name: "store",
    value: "store",
    env: "PARLEY_STORE",
    help: "memory, a SQLite file or a postgres:// URL: .parley/tasks.db by default",
  },
  { name: "signing-key", value: "file", help: "sign the card with this private JWK" },
  { name: "allow-webhook", value: "host", repeats: true, help: "a private host that webhooks may go to" },
  { name: "no-auth", help: "let anyone in, wherever the server listens" },
];
