// The rule table. Sections are those of A2A 1.0.1, and for `v03` those of A2A 0.3.0.

import type { Level } from "./report.ts";

/** One row of the table. */
export interface Rule {
  readonly level: Level;
  readonly section: string;
  readonly title: string;
  readonly fix: string;
  /** Where 0.3 asks for the same. Without it, an interface of 0.3 is not held to the rule. */
  readonly v03?: string;
  /** The bindings that the rule is about, where that is not all of them. */
  readonly bindings?: readonly string[];
}

const rule =
  (level: Level) =>
  (section: string, title: string, fix: string, scope?: Pick<Rule, "v03" | "bindings">): Rule => ({
    level,
    section,
    title,
    fix,
    ...scope,
  });
const must = rule("MUST");
const should = rule("SHOULD");

const OVER_HTTP = ["JSONRPC", "HTTP+JSON"];

/** The rules about a card. */
export const CARD_RULES = {
  "card-valid": must("4.4.1", "The card is a valid AgentCard", "Serve the JSON of an AgentCard"),
  "card-clean": should("8.3", "The card has nothing that trips a client up", "Keep to the specification"),
  "card-secrets": must("13.4", "The card holds no credential", "Remove it, and revoke it: a card is public"),
  "card-max-age": should(
    "8.6.1",
    "The card is served with a max-age",
    "Send a header such as Cache-Control: public, max-age=300",
  ),
  "card-etag": should(
    "8.6.1",
    "The card is served with an ETag that revalidates",
    "Send an ETag made from the card's content, and answer a matching If-None-Match with 304",
  ),
  "signature-header": must(
    "8.4.2",
    "Each signature's protected header has alg and kid",
    "Put alg and kid in the protected header",
  ),
  "signature-valid": must(
    "8.4.1",
    "A signature matches the card",
    "Sign the card as it is served, in the canonical form of RFC 8785, after the last change to it",
  ),
} satisfies Record<string, Rule>;

/** The rules that each interface is held to. */
export const INTERFACE_RULES = {
  "interface-answers": must(
    "8.3.1",
    "The interface answers in its declared binding and version",
    "Serve it at that URL, or correct the card",
    { v03: "11.1.1" },
  ),
  "interfaces-agree": must(
    "5.1",
    "A task reads the same on every interface",
    "Serve all bindings from one handler and one store",
    { v03: "3.4.1" },
  ),
  "version-refused": must(
    "3.6.2",
    "An unknown version is refused",
    "Read A2A-Version, and answer VersionNotSupportedError to one that is not served",
  ),
  "version-default": must(
    "3.6.2",
    "A request without a version is taken for 0.3",
    "Treat a missing A2A-Version as 0.3, and answer VersionNotSupportedError unless 0.3 is served",
  ),
  "version-patch": must(
    "3.6",
    "A version's patch number is ignored",
    "Compare only the major and minor numbers of A2A-Version",
  ),
  "jsonrpc-envelope": must(
    "9.1",
    "Responses are JSON-RPC 2.0",
    'Put "jsonrpc": "2.0" and the request\'s id in every response',
    { v03: "3.2.1", bindings: ["JSONRPC"] },
  ),
  "jsonrpc-errors": must(
    "9.5",
    "Broken JSON and unknown methods get their standard codes",
    "Answer -32700 to a body that is not JSON, and -32601 to an unknown method",
    { v03: "8.1", bindings: ["JSONRPC"] },
  ),
  "error-codes": must(
    "5.4",
    "Each error has its binding's code",
    "Map errors by the table in §5.4. A2A 1.0.1 changed some of the codes of 1.0.0",
  ),
  "error-details": must(
    "3.3.2",
    "An error has a message, and its details are typed",
    "Give each error a message, and make its details a list of objects that each have an @type",
    { bindings: OVER_HTTP },
  ),
  "rest-error-info": must(
    "11.6",
    "An A2A error carries an ErrorInfo",
    'Add a google.rpc.ErrorInfo to error.details, with the reason and the domain "a2a-protocol.org"',
    { bindings: ["HTTP+JSON"] },
  ),
  "grpc-error-info": must(
    "10.6",
    "An A2A error carries an ErrorInfo",
    'Add a google.rpc.ErrorInfo to the status\'s details, with the reason and the domain "a2a-protocol.org"',
    { bindings: ["GRPC"] },
  ),
  "task-not-found": must(
    "3.3.2",
    "An unknown task is not found",
    "Answer TaskNotFoundError to any operation on a task that does not exist",
    { v03: "11.1.5" },
  ),
  "undeclared-capability": must(
    "3.3.4",
    "What the card does not declare is refused",
    "Answer with the error that §3.3.4 names, or declare the capability",
  ),
  "required-extension": must(
    "3.3.4",
    "A required extension is insisted on",
    "Answer ExtensionSupportRequiredError when A2A-Extensions lacks it, or stop marking it required",
  ),
  "extended-card": must(
    "3.1.11",
    "A declared extended card is served",
    "Serve it, or take extendedAgentCard out of the capabilities",
    { v03: "7.10" },
  ),
  "push-configs": must(
    "3.1.9",
    "A task's webhooks can be listed",
    "Serve the push configuration operations, or take pushNotifications out of the capabilities",
  ),
  "invalid-message": must(
    "3.3.2",
    "An invalid message is refused",
    "Validate a message before the agent runs, and answer invalid params (-32602, 400 or INVALID_ARGUMENT)",
    { v03: "8.1" },
  ),
  "unknown-task-message": must(
    "3.4.2",
    "A message to an unknown task is refused",
    "Answer TaskNotFoundError: a caller cannot choose a new task's id",
  ),
  "finished-task-message": must(
    "3.1.1",
    "A finished task takes no message",
    "Answer UnsupportedOperationError to a message for a task in a terminal state",
    { v03: "7.1" },
  ),
  "context-mismatch": must(
    "3.4.3",
    "A message whose contextId is not its task's is refused",
    "Compare the message's contextId with the task's, and answer invalid params",
  ),
  "media-type": should(
    "13.4",
    "A file of a type that the card does not list is refused",
    "Answer ContentTypeNotSupportedError, or list what the agent takes in defaultInputModes",
  ),
  "unknown-fields": should(
    "5.7",
    "Unknown fields are ignored",
    "Skip fields that you do not know, so that newer clients work",
    { bindings: OVER_HTTP },
  ),
  "send-answers": must(
    "3.1.1",
    "A message is answered with a task or a message",
    "Answer SendMessage with exactly one of task and message",
    { v03: "7.1" },
  ),
  "send-blocks": must(
    "3.2.2",
    "A send waits until the task ends or pauses",
    "Answer early only when configuration.returnImmediately is true",
  ),
  "context-kept": must(
    "3.4.1",
    "A caller's contextId is kept or refused",
    "Use the contextId that the message names, or refuse the message",
  ),
  "task-ids": must("3.4.2", "Each task has an id of its own", "Make a new id for each new task"),
  "get-task": must(
    "3.1.3",
    "GetTask gives the task as it stands",
    "Store a task before you answer with it, and never move it on from a terminal state",
    { v03: "7.3" },
  ),
  "history-length": should(
    "3.2.4",
    "historyLength limits the history",
    "Give at most that many messages, and none for 0",
  ),
  "required-fields": must(
    "5.7",
    "Replies are valid, with their required fields",
    "Set every field that a2a.proto marks REQUIRED",
    { v03: "11.1.5" },
  ),
  "json-names": must(
    "5.5",
    "Fields are in camelCase, and enums go by name",
    "Serialise as ProtoJSON does by default",
    { bindings: OVER_HTTP },
  ),
  timestamps: must("5.6.1", "Timestamps are ISO 8601 in UTC", "Write times as 2027-01-31T09:30:00.000Z", {
    bindings: OVER_HTTP,
  }),
  "stream-opens": must(
    "3.1.2",
    "A declared stream opens",
    "Answer with an event stream, or take streaming out of the capabilities",
    { v03: "7.2" },
  ),
  "stream-order": must(
    "3.1.2",
    "A stream is one message, or a task and then its updates",
    "Send the task first, then only its own updates, and none after a terminal state",
  ),
  "stream-closes": must(
    "3.1.2",
    "A stream closes when its task ends",
    "End the response after the terminal status or the message",
  ),
  "stream-complete": must(
    "3.5.2",
    "A stream's events add up to the stored task",
    "Send every update, in the order in which it was made",
  ),
  "subscribe-snapshot": must(
    "3.1.6",
    "A subscription begins with the task",
    "Send the task as it stands as the first event",
  ),
  "subscribe-finished": must(
    "3.1.6",
    "A finished task cannot be subscribed to",
    "Answer UnsupportedOperationError for a task in a terminal state",
  ),
  "cancel-open": must(
    "3.1.5",
    "A cancel gives the task's new state, and holds",
    "Store the cancellation and answer with the task, or answer TaskNotCancelableError",
    { v03: "7.4" },
  ),
  "cancel-finished": must(
    "3.1.5",
    "A finished task cannot be canceled",
    "Answer TaskNotCancelableError for a task that has completed, failed or been rejected",
    { v03: "11.1.5" },
  ),
  "list-tasks": must(
    "3.1.4",
    "ListTasks gives a context's tasks, and always a nextPageToken",
    'Filter by contextId, and send nextPageToken even when it is ""',
  ),
  "list-artifacts": must(
    "3.1.4",
    "ListTasks leaves artifacts out unless asked",
    "Omit the artifacts field unless includeArtifacts is true",
  ),
  "list-order": must("3.1.4", "ListTasks gives the newest first", "Sort by status timestamp, descending"),
  "list-paging": must(
    "3.1.4",
    "Pages hold each task once",
    "Give at most pageSize tasks, and a nextPageToken that continues after the last of them",
  ),
  "list-invalid": must(
    "3.3.2",
    "Invalid paging is refused",
    "Answer invalid params to a pageSize below 1, and to a pageToken that you did not issue",
  ),
  "auth-required": must(
    "7.4",
    "A request without credentials is refused",
    "Enforce the card's securityRequirements on every operation of every binding",
    { v03: "4.4" },
  ),
  "auth-verified": must(
    "3.3.2",
    "A made-up credential is refused",
    "Verify the credential, not only that there is one",
    { v03: "4.4" },
  ),
  "auth-challenge": should(
    "7.4",
    "A refusal says how to authenticate",
    "Answer 401 with a WWW-Authenticate header",
    { v03: "4.4", bindings: OVER_HTTP },
  ),
  "extended-card-auth": must(
    "13.3",
    "The extended card needs credentials",
    "Declare a security scheme, and require it for GetExtendedAgentCard",
    { v03: "7.10" },
  ),
} satisfies Record<string, Rule>;

/** The name of a rule. */
export type RuleId = keyof typeof CARD_RULES | keyof typeof INTERFACE_RULES;
