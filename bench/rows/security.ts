// What a token that has been verified before adds to a task.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { task } from "../calls.ts";
import { alternate, cpuLine, durable, overHttp, type Rows, round, withServers } from "../measure.ts";

export default {
  async jwt() {
    const { privateKey, publicKey } = await generateKeyPair("RS256");
    const keys = [{ ...(await exportJWK(publicKey)), kid: "1" }];
    // One document serves as the provider's metadata and as its keys.
    const provider = createServer((_, response) => {
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ issuer, jwks_uri: issuer, keys }));
    }).listen(0, "127.0.0.1");
    await once(provider, "listening");
    const issuer = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
    const token = await new SignJWT({ iss: issuer, aud: "bench", sub: "alice", scope: "read write" })
      .setProtectedHeader({ alg: "RS256", kid: "1" })
      .setExpirationTime("1h")
      .sign(privateKey);
    const headers = { "a2a-version": "1.0", authorization: `Bearer ${token}` };
    return withServers(
      [{ ...durable, jwt: { issuer, audience: "bench" } }, durable],
      async ([guarded, open]) => {
        const figures = await alternate([
          () => round(guarded, overHttp(task, 32, headers)(guarded)),
          () => round(open, overHttp(task)(open)),
        ]);
        return [cpuLine("Task with a JWT", ...figures, "Parley without")];
      },
    ).finally(() => provider.close());
  },
} satisfies Rows;
