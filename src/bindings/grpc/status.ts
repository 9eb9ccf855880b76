// Errors as gRPC statuses, with their details in a `google.rpc.Status` trailer (§10.6).

import { Metadata, type StatusObject, status } from "@grpc/grpc-js";
import type { WireError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/types.ts";
import { codecOf } from "./codec.ts";
import { list, map, type Schema, single } from "./schema.ts";

/** The details that travel. One of any other type has no known encoding, and is left out. */
export const ERROR_DETAILS: Schema = {
  file: "google/rpc/error_details.proto",
  package: "google.rpc",
  messages: {
    ErrorInfo: { reason: single(1), domain: single(2), metadata: map(3) },
    BadRequest: { fieldViolations: list(1, "FieldViolation") },
    FieldViolation: { field: single(1), description: single(2) },
  },
};

const STATUS = codecOf(
  {
    file: "google/rpc/status.proto",
    package: "google.rpc",
    messages: {
      Status: { code: single(1, "int32"), message: single(2), details: list(3, "Any") },
      Any: { typeUrl: single(1), value: single(2, "bytes") },
    },
  },
  "Status",
);

const DETAIL_CODECS = new Map(
  ["ErrorInfo", "BadRequest"].map((type) => [
    `type.googleapis.com/google.rpc.${type}`,
    codecOf(ERROR_DETAILS, type),
  ]),
);

const DETAILS_KEY = "grpc-status-details-bin";

// Clients refuse trailers of over 8 KiB, and the error with them. Escaping triples the message, and base64 adds
// a third to the details.
const MAX_MESSAGE_BYTES = 1000;
const MAX_DETAILS_BYTES = 3200;

function packDetail(detail: JsonObject): object[] {
  const typeUrl = String(detail["@type"]);
  try {
    const value = DETAIL_CODECS.get(typeUrl)?.encode(detail).toString("base64");
    return value === undefined ? [] : [{ typeUrl, value }];
  } catch {
    // An agent's own detail need not have the shape that its type promises.
    return [];
  }
}

/** The status that ends a failed call. */
export function toStatus(error: WireError): StatusObject {
  const code = status[error.grpc];
  const message = Buffer.from(error.message).toString("utf8", 0, MAX_MESSAGE_BYTES);
  const details = error.details.flatMap(packDetail);
  let packed = STATUS.encode({ code, message, details });
  while (packed.length > MAX_DETAILS_BYTES) {
    details.pop();
    packed = STATUS.encode({ code, message, details });
  }
  const metadata = new Metadata();
  metadata.set(DETAILS_KEY, packed);
  return { code, details: message, metadata };
}

/** The details in a status's trailers, as JSON. Those that cannot be read are left out: the status still stands. */
export function detailsOf(trailers: Metadata | undefined): JsonObject[] {
  const [packed] = trailers?.get(DETAILS_KEY) ?? [];
  try {
    const { details } = Buffer.isBuffer(packed) ? STATUS.decode(packed) : { details: [] };
    return (Array.isArray(details) ? details : []).filter(isObject).flatMap(({ typeUrl, value = "" }) => {
      const detail = DETAIL_CODECS.get(String(typeUrl))?.decode(Buffer.from(String(value), "base64"));
      return detail ? [{ "@type": String(typeUrl), ...detail }] : [];
    });
  } catch {
    return [];
  }
}
