import type { Caller, Received } from "../agent/running-task.ts";
import { matchesMediaType } from "../protocol/media-types.ts";
import { dataOf, type FileContent, filesOf, textOf } from "../protocol/parts.ts";
import type { Json, JsonObject, Message } from "../protocol/types.ts";
import type { Notes } from "./notes.ts";

/** What came with a message. */
export type Envelope = Pick<Notes, "caller" | "modes" | "extensions" | "metadata" | "trace">;

/** A message as a handler sees it. What it could change is copied, but only if it is looked at. */
export class ReceivedMessage implements Received {
  readonly contextId: string;
  readonly text: string;
  readonly tenant: string | undefined;
  readonly #message: Message;
  readonly #envelope: Envelope;
  #messageCopy: Message | undefined;
  #envelopeCopy: Envelope | undefined;
  #files: FileContent[] | undefined;

  constructor(message: Message, contextId: string, tenant: string, envelope: Envelope) {
    this.contextId = contextId;
    this.text = textOf(message.parts);
    this.tenant = tenant || undefined;
    this.#message = message;
    this.#envelope = envelope;
  }

  get message(): Message {
    this.#messageCopy ??= structuredClone(this.#message);
    return this.#messageCopy;
  }

  get data(): Json | undefined {
    return dataOf(this.message.parts)[0];
  }

  get files(): FileContent[] {
    this.#files ??= filesOf(this.message.parts);
    return this.#files;
  }

  get #copy(): Envelope {
    const { caller, modes = [], extensions = [], metadata } = this.#envelope;
    this.#envelopeCopy ??= {
      caller: caller && { ...caller, scopes: [...caller.scopes] },
      modes: [...modes],
      extensions: [...extensions],
      metadata: metadata ? structuredClone(metadata) : {},
    };
    return this.#envelopeCopy;
  }

  get metadata(): JsonObject {
    return this.#copy.metadata ?? {};
  }

  get acceptedOutputModes(): readonly string[] {
    return this.#copy.modes ?? [];
  }

  get extensions(): readonly string[] {
    return this.#copy.extensions ?? [];
  }

  get caller(): Caller | undefined {
    return this.#copy.caller;
  }

  // Methods are fields, so that a handler can destructure its argument.
  readonly accepts = <Type extends string>(...mediaTypes: Type[]): Type | undefined => {
    for (const mode of this.#envelope.modes ?? ["*/*"]) {
      const type = mediaTypes.find((mediaType) => matchesMediaType([mode], mediaType));
      if (type !== undefined) return type;
    }
    return undefined;
  };
}
