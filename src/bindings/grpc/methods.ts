// Each operation's gRPC method in either version, for server and client alike.

import { OPERATION_NAMES, type OperationName } from "../../protocol/operations.ts";
import { type ProtocolVersion, V03, V03_OPERATIONS } from "../../protocol/v03/names.ts";
import { type Codec, codecOf } from "./codec.ts";
import { A2A, methodPath, type Schema } from "./schema.ts";
import { A2A_V03 } from "./schema-v03.ts";

/** Where an operation is called, and how its messages travel. */
export interface GrpcMethod {
  readonly path: string;
  readonly request: Codec;
  readonly response: Codec;
}

/** A version's protobuf package. */
export function schemaOf(version: ProtocolVersion): Schema {
  return version === V03 ? A2A_V03 : A2A;
}

/** The methods of the operations that a version has. */
export function methodsOf(version: ProtocolVersion): Map<OperationName, GrpcMethod> {
  const schema = schemaOf(version);
  const methods = new Map<OperationName, GrpcMethod>();
  for (const operation of OPERATION_NAMES) {
    const name = version === V03 ? V03_OPERATIONS[operation]?.grpc : operation;
    const method = name && schema.service?.methods[name];
    if (!name || !method) continue;
    const [request, response] = [codecOf(schema, method.request), codecOf(schema, method.response)];
    methods.set(operation, { path: methodPath(schema, name), request, response });
  }
  return methods;
}

/** Messages pass through grpc-js as bytes, since it would hide why one cannot be decoded. */
export const asBytes = (bytes: Buffer): Buffer => bytes;
