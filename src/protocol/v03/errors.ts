// Errors as 0.3 peers read them. The JSON-RPC codes and HTTP statuses are those of 1.0.

import {
  type A2AError,
  isWireErrorCode,
  toWireError,
  type WireError,
  type WireErrorCode,
} from "../errors.ts";

/** An error as 0.3 sends it. */
interface V03Error extends WireError {
  /** Such as `TaskNotFoundError`. Python's client goes by this name on gRPC and HTTP+JSON. */
  readonly type: string;
}

/** Spells an error for a 0.3 client. */
export function toV03Error(error: A2AError): V03Error {
  const wire = toWireError(error);
  const code = isWireErrorCode(error.code) ? error.code : "INTERNAL_ERROR";
  const name = code.toLowerCase().replace(/(?:^|_)(\w)/g, (_, letter: string) => letter.toUpperCase());
  const unimplemented = code === "UNSUPPORTED_OPERATION" || code === "PUSH_NOTIFICATION_NOT_SUPPORTED";
  return {
    ...wire,
    grpc: unimplemented ? "UNIMPLEMENTED" : wire.grpc,
    type: name.endsWith("Error") ? name : `${name}Error`,
  };
}

/** The code that a name such as `TaskNotFoundError` stands for. */
export function codeOfV03Type(type: string): WireErrorCode | undefined {
  const code = type.replace(/\B[A-Z]/g, "_$&").toUpperCase();
  return [code, code.replace(/_ERROR$/, "")].find(isWireErrorCode);
}
