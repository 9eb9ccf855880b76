// What a check gives back. It is plain JSON, and it holds an agent's own words: show them as text.

/** How strongly the specification asks for something. */
export type Level = "MUST" | "SHOULD";

/** What became of a rule. `not-checked` means that the check could not exercise it. */
export type Status = "passed" | "failed" | "not-checked";

/** Something that was sent or received, with credentials masked and a long body cut. */
export interface Wire {
  type: "request" | "response" | "frame";
  /** The HTTP method, or the gRPC method's path. */
  method?: string;
  url?: string;
  /** The HTTP or gRPC status. */
  status?: number;
  headers?: Record<string, string>;
  body?: string;
}

/** One rule's result, for the card or for one interface. A rule that is broken in two ways has two findings. */
export interface Finding {
  /** A stable name, such as `invalid-message`. */
  rule: string;
  /** What the rule asks. */
  title: string;
  level: Level;
  /** The version of the specification that `section` is in. */
  specification: "1.0" | "0.3";
  section: string;
  /** `card`, or an interface such as `JSONRPC 1.0`. */
  subject: string;
  status: Status;
  /** What went wrong, or why the rule was not checked. */
  detail?: string;
  /** What the agent's author should do about a failure. */
  fix?: string;
  /** The traffic that showed a failure. */
  exchange?: Wire[];
}

/** The result of checking an agent or a card. */
export interface Report {
  /** The URL or file that was checked. */
  target: string;
  /** The name in the card. */
  agent?: string;
  /** `mustsBroken` and `shouldsBroken` count the failed findings of each level. */
  summary: { mustsBroken: number; shouldsBroken: number; passed: number; notChecked: number };
  /** Why the check got less far than it could have. */
  incomplete?: {
    reason: "no-credentials" | "credentials-refused" | "unavailable" | "timeout";
    message: string;
  };
  /** How many requests were sent. */
  requests: number;
  /** The tasks that the check started and could not see ended, each as a sentence. */
  leftRunning: string[];
  findings: Finding[];
}
