// The logins that `parley auth login` saves: one file for each agent, readable by its owner only.

import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { OAuthClient, Tokens } from "../../auth/client/credentials.ts";
import { isObject } from "../../protocol/json.ts";
import { configFolder } from "../config-files.ts";
import { Failure } from "../failure.ts";
import { createFile, createFolder, readText } from "../files.ts";

/** One agent's login. */
export interface Login {
  /** The agent's `identity`. The tokens go to no other. */
  agent: string;
  flow: "device-code" | "browser" | "client-credentials";
  /** The provider and the client, without callbacks. */
  client: OAuthClient;
  tokens?: Tokens;
}

const folder = (): string => join(configFolder(), "logins");

/** Where an agent's login is kept. */
export async function loginPath(agent: string): Promise<string> {
  const { hash } = await import("node:crypto");
  return join(folder(), `${hash("sha256", agent).slice(0, 32)}.json`);
}

function isLogin(value: unknown): value is Login {
  return isObject(value) && typeof value.agent === "string" && isObject(value.client);
}

function read(path: string): Login {
  const text = readText(path, "the saved login");
  try {
    const login: unknown = JSON.parse(text);
    if (isLogin(login)) return login;
  } catch {
    // The parser's own message would quote a token.
  }
  const hint = "Delete that file, and run `parley auth login`";
  throw new Failure("CREDENTIALS_MISSING", `The saved login ${path} is damaged`, { hint });
}

/** Every saved login, by its path. */
export function savedLogins(): [path: string, login: Login][] {
  const names = existsSync(folder()) ? readdirSync(folder()).filter((name) => name.endsWith(".json")) : [];
  return names.map((name) => join(folder(), name)).map((path) => [path, read(path)]);
}

/** An agent's saved login, if it has one. */
export async function loadLogin(agent: string): Promise<Login | undefined> {
  if (!existsSync(folder())) return undefined;
  const path = await loginPath(agent);
  const login = existsSync(path) ? read(path) : undefined;
  return login?.agent === agent ? login : undefined;
}

/** Saves a login in one step, so that a command which runs at the same time never reads half of it. */
export async function saveLogin(login: Login): Promise<string> {
  const path = await loginPath(login.agent);
  const draft = `${path}.${process.pid}`;
  createFolder(folder(), 0o700);
  rmSync(draft, { force: true });
  createFile(draft, `${JSON.stringify(login, null, 2)}\n`, 0o600);
  renameSync(draft, path);
  return path;
}

/** The client that renews a saved login's tokens. It never starts a sign-in: only `auth login` asks a person. */
export function savedClient(login: Login, loginCommand: string): OAuthClient {
  const ended = (): never => {
    const hint = `Sign in again: ${loginCommand}`;
    throw new Failure("AUTH_FAILED", "The saved login has expired, or was refused", { hint });
  };
  return {
    ...login.client,
    ...(login.flow === "device-code" && { deviceCode: ended }),
    ...(login.flow === "browser" && { authorizationCode: { redirectUrl: "http://127.0.0.1/", open: ended } }),
    store: {
      load: async () => (await loadLogin(login.agent))?.tokens,
      save: async (_key, tokens) => void (await saveLogin({ ...login, tokens })),
    },
  };
}
