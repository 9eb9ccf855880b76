// The commands of the A2A CLI specification that call an agent.

import { type Command, type Flag, pickFrom } from "../command.ts";
import { AGENT_FLAGS, configurable, OUTPUT_FLAGS } from "./shared-flags.ts";

const STREAM: Flag = { name: "stream", help: "print each event as it comes; with -o json, one to a line" };
const ONE_LINE: Flag = { name: "stream", help: "with -o json, print on one line" };
const HISTORY: Flag = { name: "history", value: "n", help: "include the task's last n messages" };
const PAGE_TOKEN: Flag = { name: "page-token", value: "token", help: "go on from an earlier page" };

const CONTEXT = configurable({
  name: "context-id",
  value: "id",
  help: "the context that the task belongs to",
});
const METADATA = configurable({ name: "metadata", value: "json", help: "a JSON object to send along" });
const POLL = configurable({
  name: "poll-interval",
  value: "duration",
  help: "the most time between two polls: 2s by default",
});
const WAIT = configurable({ name: "wait", aliases: ["watch"], help: "wait until the task ends or pauses" });
const ASYNC = configurable({
  name: "async",
  aliases: ["return-immediately", "no-wait"],
  help: "print the task's ids, and do not wait",
});
const MESSAGE = [
  ...CONTEXT,
  ...configurable(
    { name: "task-id", value: "id", help: "the paused task that this answers" },
    { name: "skill", value: "id", help: "ask for this skill, by metadata.skillId" },
    { name: "accept", value: "type", repeats: true, help: "a media type that the answer may have" },
  ),
  ...METADATA,
];
const WEBHOOK_SECRETS = configurable(
  { name: "webhook-token", value: "token", secret: true, help: "a token that each delivery will carry" },
  {
    name: "webhook-auth",
    value: "header",
    secret: true,
    help: 'the Authorization of each delivery, as "Bearer abc"',
  },
);
const OAUTH_CLIENT = configurable(
  { name: "client-id", value: "id", help: "the OAuth client" },
  { name: "client-secret", value: "secret", secret: true, help: "its secret, if it has one" },
  { name: "issuer", value: "url", help: "the provider, in place of the card's" },
  { name: "token-url", value: "url", help: "the token endpoint of a provider without discovery" },
  { name: "scope", value: "scope", repeats: true, help: "a scope to ask for, in place of the card's" },
);
const CALLING = [...OUTPUT_FLAGS, ...AGENT_FLAGS];

const task = pickFrom(() => import("../commands/task.ts"));
const pushConfig = pickFrom(() => import("../commands/push-config.ts"));
const auth = pickFrom(() => import("../commands/auth.ts"));

/** Those that call an agent. */
export const CALLING_COMMANDS: readonly Command[] = [
  {
    name: "card get",
    summary: "Fetch an agent's card, and show it",
    flags: [
      { name: "extended", help: "fetch the card for callers with credentials" },
      { name: "validate", help: "list the card's faults, and exit 1 if it has any" },
      ONE_LINE,
      ...CALLING,
    ],
    examples: ["parley card get -a localhost:8080", "parley card get -a agent.example.com --trust keys.json"],
    load: () => import("../commands/card-get.ts"),
  },
  {
    name: "send",
    args: "[text...]",
    summary: "Send a message, and wait until its task ends or pauses",
    details:
      "Parts are sent in the order given. - stands for standard input, which is also the text when no part is " +
      "given. The exit status is 0 whatever the agent decides: the outcome is the task's state.",
    flags: [
      { name: "text", value: "text", repeats: true, help: "a text part" },
      {
        name: "file",
        value: "path|url",
        repeats: true,
        help: "a file part: a file's bytes, or a URL as it is",
      },
      {
        name: "data",
        value: "path|json",
        repeats: true,
        help: "a data part: a JSON file, or a JSON object or list",
      },
      { name: "media-type", value: "type", help: "the media type of the part before it" },
      ...MESSAGE,
      { name: "message-id", value: "id", help: "the message's id: use it again to retry safely" },
      {
        name: "reference",
        value: "task-id",
        repeats: true,
        help: "an earlier task that the message refers to",
      },
      STREAM,
      ...ASYNC,
      ...WAIT,
      ...POLL,
      HISTORY,
      { name: "webhook", value: "url", help: "have the agent post the task's events there" },
      ...WEBHOOK_SECRETS,
      ...CALLING,
    ],
    examples: [
      'parley send -a localhost:8080 "Find three hotels in Paris"',
      'parley send -a localhost:8080 --task-id ID "10 to 14 December"',
      'parley send -a localhost:8080 --text "Sum this up" --file report.pdf --stream -o json',
    ],
    load: () => import("../commands/send.ts"),
  },
  {
    name: "chat",
    summary: "Talk with an agent, turn by turn",
    details: "Without a terminal, each line of standard input is one turn. --timeout applies to each turn.",
    flags: [...MESSAGE, ...CALLING],
    examples: ["parley chat -a localhost:8080"],
    load: () => import("../commands/chat.ts"),
  },
  {
    name: "task get",
    args: "<task-id>",
    summary: "Show a task's state and artifacts",
    flags: [HISTORY, ...WAIT, ...POLL, ONE_LINE, ...CALLING],
    examples: [
      "parley task get ID -a localhost:8080",
      "parley task get ID -a localhost:8080 --wait --timeout 5m",
    ],
    load: task("get"),
  },
  {
    name: "task list",
    summary: "List tasks, the latest first",
    flags: [
      ...CONTEXT,
      {
        name: "status",
        aliases: ["state"],
        value: "state",
        help: "only tasks in this state, such as working",
      },
      { name: "since", value: "time", help: "only tasks that changed since a time, or in the last 2h or 7d" },
      { name: "page-size", aliases: ["limit"], value: "n", help: "the tasks on a page, from 1 to 100" },
      PAGE_TOKEN,
      { name: "all", help: "follow the pages to the last" },
      { name: "artifacts", help: "include each task's artifacts" },
      HISTORY,
      { name: "stream", help: "with -o json, print one task to a line" },
      ...CALLING,
    ],
    examples: ["parley task list -a localhost:8080 --status input-required --all"],
    load: task("list"),
  },
  {
    name: "task subscribe",
    args: "<task-id>",
    summary: "Follow a task's events until it ends or pauses",
    flags: [STREAM, ...POLL, ...CALLING],
    examples: ["parley task subscribe ID -a localhost:8080 --stream -o json"],
    load: task("subscribe"),
  },
  {
    name: "task cancel",
    args: "<task-id>",
    summary: "Cancel a task",
    flags: [...METADATA, ONE_LINE, ...CALLING],
    examples: ["parley task cancel ID -a localhost:8080"],
    load: task("cancel"),
  },
  {
    name: "task download",
    args: "<task-id>",
    summary: "Save a task's artifacts as files",
    details:
      "Nothing is overwritten: a name that is taken gets a number. A file's URL must be a public address.",
    flags: [
      { name: "dir", short: "d", value: "folder", fallback: "artifacts", help: "where to save them" },
      { name: "artifact", value: "id|name", help: "save only this one" },
      { name: "allow-host", value: "host", repeats: true, help: "a private host that files may come from" },
      { name: "max-size", value: "MiB", fallback: "256", help: "the largest file to fetch from a URL" },
      ...CALLING,
    ],
    examples: ["parley task download ID -a localhost:8080 --dir results"],
    load: () => import("../commands/task-download.ts"),
  },
  {
    name: "task push-config create",
    aliases: ["set"],
    args: "<task-id> <url>",
    summary: "Have the agent post a task's events to a URL",
    flags: [
      { name: "id", value: "id", help: "the config's id: by default the agent's choice" },
      ...WEBHOOK_SECRETS,
      ...CALLING,
    ],
    examples: [
      "parley task push-config create ID https://example.com/hook --webhook-token T -a localhost:8080",
    ],
    load: pushConfig("create"),
  },
  {
    name: "task push-config get",
    args: "<task-id> <config-id>",
    summary: "Show one webhook of a task",
    flags: CALLING,
    examples: ["parley task push-config get ID CONFIG -a localhost:8080"],
    load: pushConfig("get"),
  },
  {
    name: "task push-config list",
    args: "<task-id>",
    summary: "List a task's webhooks",
    flags: [PAGE_TOKEN, ...CALLING],
    examples: ["parley task push-config list ID -a localhost:8080"],
    load: pushConfig("list"),
  },
  {
    name: "task push-config delete",
    args: "<task-id> <config-id>",
    summary: "Remove a webhook",
    flags: CALLING,
    examples: ["parley task push-config delete ID CONFIG -a localhost:8080"],
    load: pushConfig("remove"),
  },
  {
    name: "webhook listen",
    summary: "Receive push notifications, and print their events",
    flags: [
      { name: "port", value: "n", help: "the port: by default a free one" },
      { name: "host", value: "host", help: "the address to bind: 127.0.0.1 by default" },
      ...configurable({
        name: "webhook-token",
        value: "token",
        secret: true,
        help: "the token to require: by default a new one",
      }),
      ...OUTPUT_FLAGS,
    ],
    examples: ["parley webhook listen --port 9000 -o json"],
    load: () => import("../commands/webhook-listen.ts"),
  },
  {
    name: "auth login",
    summary: "Sign in to an agent's OAuth or OpenID Connect provider",
    details: "The login is saved for this agent alone, and later commands use and renew it.",
    flags: [
      ...OAUTH_CLIENT,
      {
        name: "flow",
        value: "flow",
        choices: ["device-code", "browser", "client-credentials"],
        help: "by default client credentials with a secret, and otherwise as the card offers",
      },
      { name: "param", value: "k=v", repeats: true, help: "a parameter for the provider, such as audience" },
      {
        name: "redirect-url",
        value: "url",
        fallback: "http://127.0.0.1/callback",
        help: "where the browser comes back; without a port, a free one",
      },
      ...CALLING,
    ],
    examples: [
      "parley auth login -a agent.example.com --client-id my-cli",
      "parley auth login -a agent.example.com --client-id job --client-secret S --issuer https://id.example.com",
    ],
    load: auth("login"),
  },
  {
    name: "auth logout",
    summary: "Remove an agent's saved login",
    flags: CALLING,
    examples: ["parley auth logout -a agent.example.com"],
    load: auth("logout"),
  },
];

/** `config show` takes every flag that a setting can stand in for. */
export const CONFIG_SHOW: Command = {
  name: "config show",
  summary: "Show each setting, and where its value comes from",
  details:
    "A flag goes before its variable, such as A2ACLI_AGENT_CARD, then the nearest .env file or --config, " +
    "then ~/.config/a2a-cli/.env. Secrets are masked.",
  flags: [...CALLING, ...MESSAGE, ...ASYNC, ...WAIT, ...POLL, ...WEBHOOK_SECRETS, ...OAUTH_CLIENT],
  examples: ["parley config show", "parley config show --config staging.env -o json"],
  load: () => import("../commands/config-show.ts"),
};
