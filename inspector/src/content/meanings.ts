// What each field of the protocol is for. The compiler holds the table to the protocol's types.

import type { MessageName, Messages } from "../../../src/protocol/fields.ts";
import type { TaskState } from "../../../src/protocol/types.ts";

const tenant =
  "Which tenant is meant, where one address serves several. The client copies it from the card's interface.";
const metadata = "Anything else, as free JSON. Extensions keep their data here.";
const extensions = "The URIs of the extensions that had a hand in this.";
const taskId = "The task that this is about.";
const contextId = "The conversation that the task belongs to.";
const historyLength = "How many of the latest messages to include. 0 asks for none, and no value for all.";
const pageSize = "The most entries wanted on one page.";
const pageToken = "The nextPageToken of the page before.";
const nextPageToken = "Send it as pageToken for the next page. It is empty on the last.";
const description = "A note for people.";
const tokenUrl = "Where a client gets its token.";
const refreshUrl = "Where a client renews its token.";
const authorizationUrl = "Where the user is sent to sign in.";
const scopes = "The scopes on offer, and what each allows.";
const directMessage = "A direct answer. There is no task to follow.";
const configKey = { tenant, taskId, id: "Which of the task's webhooks is meant." };

/** By message, then by field. */
export const MEANINGS: { readonly [Name in MessageName]: Readonly<Record<keyof Messages[Name], string>> } = {
  Part: {
    text: "Content that is text. A part holds exactly one of text, raw, url and data.",
    raw: "A file's bytes, in base64.",
    url: "Where a file can be fetched.",
    data: "Content that is structured, such as a skill's input.",
    metadata,
    filename: "A name to save the content under. It comes from the sender, so never trust it as a path.",
    mediaType: "What the content is, such as text/markdown or image/png.",
  },
  Message: {
    messageId: "Chosen by the sender. An agent can use it to recognise a message that was sent twice.",
    contextId: "The conversation to carry on. Without it, the agent starts a new one.",
    taskId: "The task that this message belongs to. A client sets it to answer a paused task.",
    role: "Who is speaking: the user, which is the client, or the agent.",
    parts: "The content: text, files and data, in order.",
    metadata: `${metadata} Parley agents read skillId here to pick a skill.`,
    extensions,
    referenceTaskIds: "Earlier tasks that this message builds on.",
  },
  Artifact: {
    artifactId: "Names the artifact within its task. The chunks of one artifact share it.",
    name: "A title for people.",
    description,
    parts: "The content, or in a chunk, the next piece of it.",
    metadata,
    extensions,
  },
  TaskStatus: {
    state: "Where the task stands.",
    message: "What the agent says about this state: progress, a question, or why it failed.",
    timestamp: "When the task took this status, by the agent's clock.",
  },
  Task: {
    id: "Chosen by the agent. With it a client can get, cancel or subscribe to the task, on any connection.",
    contextId,
    status: "The task's state now, and what the agent said about it.",
    artifacts: "What the task has produced so far.",
    history: "The messages that were exchanged on this task, oldest first.",
    metadata,
  },
  TaskStatusUpdateEvent: {
    taskId,
    contextId,
    status: "The new status, which replaces the one before.",
    metadata,
  },
  TaskArtifactUpdateEvent: {
    taskId,
    contextId,
    artifact: "A whole artifact, or one chunk of it.",
    append: "True adds these parts to the artifact with the same id. Otherwise they replace it.",
    lastChunk: "True says that the artifact is now whole.",
    metadata,
  },
  StreamResponse: {
    task: "A snapshot of the whole task. A stream opens with one, and later events change it.",
    message: directMessage,
    statusUpdate: "The task has a new status.",
    artifactUpdate: "The task has produced something, or more of it.",
  },
  AuthenticationInfo: {
    scheme: "The scheme of the Authorization header that the webhook expects, such as Bearer.",
    credentials: "The secret that follows the scheme.",
  },
  TaskPushNotificationConfig: {
    ...configKey,
    url: "Where the agent posts the task's events.",
    token:
      "A secret that the agent sends back with each event, so that the receiver can tell who is posting.",
    authentication: "How the agent authenticates to the webhook.",
  },
  SendMessageConfiguration: {
    acceptedOutputModes: "The media types that the client can use.",
    taskPushNotificationConfig: "A webhook to tell of this task's events.",
    historyLength,
    returnImmediately:
      "True answers as soon as the task exists. Otherwise the answer waits until it ends or pauses.",
  },
  SendMessageRequest: {
    tenant,
    message: "What the client says.",
    configuration: "How the client wants to be answered.",
    metadata,
  },
  SendMessageResponse: { task: "The task that the message started or carried on.", message: directMessage },
  GetTaskRequest: { tenant, id: taskId, historyLength },
  ListTasksRequest: {
    tenant,
    contextId: "Lists only the tasks of this conversation.",
    status: "Lists only the tasks in this state.",
    pageSize,
    pageToken,
    historyLength,
    statusTimestampAfter: "Lists only the tasks whose status has changed since then.",
    includeArtifacts: "True includes each task's artifacts, which are otherwise left out.",
  },
  ListTasksResponse: {
    tasks: "This page's tasks, the latest status first.",
    nextPageToken,
    pageSize: "The page size that the agent used.",
    totalSize: "How many tasks match, on all pages.",
  },
  CancelTaskRequest: { tenant, id: taskId, metadata },
  SubscribeToTaskRequest: { tenant, id: taskId },
  GetTaskPushNotificationConfigRequest: configKey,
  DeleteTaskPushNotificationConfigRequest: configKey,
  ListTaskPushNotificationConfigsRequest: { tenant, taskId, pageSize, pageToken },
  ListTaskPushNotificationConfigsResponse: { configs: "The task's webhooks.", nextPageToken },
  GetExtendedAgentCardRequest: { tenant },
  Empty: {},
  AgentCard: {
    name: "What people call the agent.",
    description: "What the agent does. People and other agents choose it by this.",
    supportedInterfaces: "Where and how the agent can be called, the preferred way first.",
    provider: "Who runs the agent.",
    version: "The agent's own version, which is not the protocol's.",
    documentationUrl: "Where to read more.",
    capabilities: "The optional parts of the protocol that the agent supports.",
    securitySchemes: "The ways to authenticate, by name.",
    securityRequirements: "Which schemes a caller needs. Any one entry is enough.",
    defaultInputModes: "The media types that the agent takes, unless a skill says otherwise.",
    defaultOutputModes: "The media types that the agent gives, unless a skill says otherwise.",
    skills: "What the agent can do.",
    signatures: "Signatures over the card, which show who published it.",
    iconUrl: "A picture for the agent.",
  },
  AgentInterface: {
    url: "The address to call.",
    protocolBinding: "What is spoken there: JSONRPC, HTTP+JSON, GRPC, or the URI of another binding.",
    tenant: "A value that every request to this interface must carry.",
    protocolVersion: "The version of A2A that is spoken there.",
  },
  AgentProvider: { url: "The provider's site.", organization: "The provider's name." },
  AgentCapabilities: {
    streaming: "Whether a client can stream a task's events and subscribe to it.",
    pushNotifications: "Whether the agent posts a task's events to webhooks.",
    extensions: "The additions to the protocol that the agent knows.",
    extendedAgentCard: "Whether an authenticated caller can get a fuller card.",
  },
  AgentExtension: {
    uri: "Names the extension.",
    description,
    required: "True turns away clients that do not ask for the extension.",
    params: "Settings, whose meaning is the extension's own.",
  },
  AgentSkill: {
    id: "Names the skill within the card.",
    name: "A title for people.",
    description: "What the skill does.",
    tags: "Words to find the skill by.",
    examples: "Things that a user might say to it.",
    inputModes: "The media types that the skill takes, in place of the agent's.",
    outputModes: "The media types that the skill gives, in place of the agent's.",
    securityRequirements: "Which schemes and scopes the skill needs.",
  },
  AgentCardSignature: {
    protected: "The signed JWS header in base64url. It names the algorithm and the key.",
    signature: "The signature over that header and the card in canonical form.",
    header: "JWS header fields that the signature does not cover.",
  },
  StringList: { list: "The scopes that are needed." },
  SecurityRequirement: { schemes: "Schemes that must all be satisfied together, each with its scopes." },
  SecurityScheme: {
    apiKeySecurityScheme: "The caller sends a key.",
    httpAuthSecurityScheme: "The caller sends an Authorization header.",
    oauth2SecurityScheme: "The caller sends an OAuth 2.0 access token.",
    openIdConnectSecurityScheme: "The caller sends a token from an OpenID Connect provider.",
    mtlsSecurityScheme: "The caller presents a TLS certificate.",
  },
  APIKeySecurityScheme: {
    description,
    location: "Where the key goes: header, query or cookie.",
    name: "The name that it goes under.",
  },
  HTTPAuthSecurityScheme: {
    description,
    scheme: "The header's first word, such as Bearer or Basic.",
    bearerFormat: "A hint at the kind of token, such as JWT.",
  },
  OAuth2SecurityScheme: {
    description,
    flows: "How a client gets its token.",
    oauth2MetadataUrl: "Where the provider describes itself.",
  },
  OpenIdConnectSecurityScheme: { description, openIdConnectUrl: "The provider's discovery document." },
  MutualTlsSecurityScheme: { description },
  OAuthFlows: {
    authorizationCode: "For a user at a browser.",
    clientCredentials: "For a program that acts for itself.",
    implicit: "Deprecated. Use authorizationCode with PKCE.",
    password: "Deprecated. Use authorizationCode or deviceCode.",
    deviceCode: "For a device without a browser.",
  },
  AuthorizationCodeOAuthFlow: {
    authorizationUrl,
    tokenUrl,
    refreshUrl,
    scopes,
    pkceRequired: "Whether the client must use PKCE.",
  },
  ClientCredentialsOAuthFlow: { tokenUrl, refreshUrl, scopes },
  ImplicitOAuthFlow: { authorizationUrl, refreshUrl, scopes },
  PasswordOAuthFlow: { tokenUrl, refreshUrl, scopes },
  DeviceCodeOAuthFlow: {
    deviceAuthorizationUrl: "Where the device gets a code to show its user.",
    tokenUrl,
    refreshUrl,
    scopes,
  },
};

/** What each state means for a client. */
export const STATES: Readonly<Record<TaskState, string>> = {
  TASK_STATE_UNSPECIFIED: "The agent did not say, which is a fault.",
  TASK_STATE_SUBMITTED: "The agent has taken the message, and has not started on it.",
  TASK_STATE_WORKING: "The agent is at work.",
  TASK_STATE_COMPLETED: "It has succeeded, and takes no more messages.",
  TASK_STATE_FAILED: "It has ended in an error, and takes no more messages.",
  TASK_STATE_CANCELED: "It was stopped, and takes no more messages.",
  TASK_STATE_INPUT_REQUIRED: "It is paused until a message with its taskId answers the agent.",
  TASK_STATE_REJECTED: "The agent declined it, and it takes no more messages.",
  TASK_STATE_AUTH_REQUIRED: "It is paused until the agent is given authorization.",
};

/** What a binding wraps around a message. */
export const ENVELOPE: Readonly<Record<string, string>> = {
  jsonrpc: "The version of JSON-RPC, which is always 2.0.",
  id: "Pairs a JSON-RPC response with its request. It has nothing to do with a task's id.",
  method: "The operation to run.",
  params: "The operation's request.",
  result: "The operation's response, or on a stream, one event.",
  error: "The call failed. JSON-RPC says so here, even when the HTTP status is 200.",
};

/** The fields of an error, on any binding. */
export const ERROR: Readonly<Record<string, string>> = {
  code: "The error's number. On JSON-RPC, -32001 to -32009 are A2A's own. On HTTP+JSON it is the status.",
  status: "The name of the matching gRPC status.",
  message: "What went wrong, for people.",
  data: "Details for programs.",
  details: "Details for programs.",
  "@type": "Which kind of detail this is.",
  reason: "The error's name, which is the same on every binding.",
  domain: "Who defined the reason.",
  fieldViolations: "Each field of the request that was invalid, and why.",
};

/** The fields of A2A 0.3 that 1.0 dropped or renamed. */
export const OLD_FIELDS: Readonly<Record<string, string>> = {
  kind: "Names this object's type. In 1.0 the field that is present does that.",
  final: "True marks a stream's last event. In 1.0 the stream just closes.",
  file: "A file, by its bytes or its URI. In 1.0 a part has raw or url.",
  content: "The parts of a message, over HTTP+JSON and gRPC.",
  blocking: "True waits until the task ends or pauses. It is the opposite of returnImmediately.",
  pushNotificationConfig: "A webhook to tell of the task's events.",
  url: "The agent's main address. In 1.0 it is the first of supportedInterfaces.",
  preferredTransport: "The binding that is spoken at url.",
  additionalInterfaces: "The agent's other addresses and bindings.",
  protocolVersion: "The version of A2A. In 1.0 each interface has its own.",
  security: "Which schemes a caller needs. In 1.0 it is securityRequirements.",
  supportsAuthenticatedExtendedCard: "In 1.0 it is capabilities.extendedAgentCard.",
};

const webhookToken = "The token from the webhook's config, which shows that the agent is the sender.";

/** By name, in lower case. */
export const HEADERS: Readonly<Record<string, string>> = {
  "a2a-version": "The version of A2A that the client speaks. Without it, an agent assumes 0.3.",
  "a2a-extensions": "The extensions that the client asks for, or in a response, those that are active.",
  "x-a2a-extensions": "What A2A 0.3 calls A2A-Extensions.",
  "a2a-notification-token": webhookToken,
  "x-a2a-notification-token": webhookToken,
  accept: "What the client wants back. text/event-stream asks for a stream.",
  "content-type": "What the body is. text/event-stream is a stream of events, one in each frame.",
  authorization: "The caller's credential. The inspector never shows it to the page.",
  "www-authenticate": "How the agent wants the caller to authenticate.",
  "retry-after": "How many seconds to wait before trying again.",
  "x-accel-buffering": "Tells nginx not to hold a stream's events back.",
  etag: "Names this version of the card, so that a client need not fetch it again.",
};
