// grpc-js drops a header that gRPC does not allow, and prints its value to standard error. That value may be a
// credential, and the peer chooses it. No option turns this off, short of replacing the application's gRPC logger.

import { Metadata } from "@grpc/grpc-js";

const isAllowed = ([name, value]: [string, unknown]): boolean =>
  /^[:\w.-]+$/.test(name) && (name.endsWith("-bin") || !/[^ -~]/.test(String(value)));

const read = Metadata.fromHttp2Headers;

/** Makes grpc-js drop such headers in silence, in the whole process. Call it before a server or a channel is made. */
export function quietMetadata(): void {
  Metadata.fromHttp2Headers = (headers) => {
    const entries = Object.entries(headers);
    return read(entries.every(isAllowed) ? headers : Object.fromEntries(entries.filter(isAllowed)));
  };
}
