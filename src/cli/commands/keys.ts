// Makes a signing key, and signs and verifies a card file.

import { existsSync } from "node:fs";
import { parseCard } from "../../card/parse.ts";
import { generateSigningKey, publicKeys, SIGNING_ALGORITHMS, signCard } from "../../card/sign.ts";
import { acceptCard } from "../../card/verify/verify.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { trustOf } from "../calling/trust.ts";
import type { Invocation } from "../command.ts";
import { createFile, readBytes, readText, writeFailure } from "../files.ts";
import { describeSignature } from "../terminal/card-view.ts";

const readCardFile = (path: string): object => parseCard(readBytes(path, "the card", "CARD_NOT_FOUND"), path);
const asFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** `parley keys generate` */
export async function generate({
  args: [file = "signing-key.json"],
  flags,
  output,
}: Invocation): Promise<void> {
  const publicFile = `${file.replace(/\.(jwk|json)$/i, "")}.public.json`;
  if (existsSync(publicFile) && !existsSync(file)) throw writeFailure(publicFile, { code: "EEXIST" });
  const key = await generateSigningKey(SIGNING_ALGORITHMS.find((alg) => alg === flags.text("alg")));
  const published = await publicKeys(key);
  createFile(file, asFile(key), 0o600);
  createFile(publicFile, asFile(published));
  output.result(published, () => {
    output.field("Private key", file);
    output.field("Public key", publicFile);
    output.field("Key ID", key.kid);
    output.field("Algorithm", key.alg);
  });
}

/** `parley keys sign` */
export async function sign({ args: [file = ""], flags, output }: Invocation): Promise<void> {
  const jwksUrl = flags.text("jwks-url");
  if (jwksUrl !== undefined && !parseHttpUrl(jwksUrl)) flags.refuse("jwks-url", "an http or https URL");
  const key = readText(flags.required("key"), "the signing key");
  output.json(await signCard(readCardFile(file), key, { jwksUrl }));
}

/** `parley keys verify` */
export async function verify({ args: [file = ""], flags, output }: Invocation): Promise<void> {
  flags.required("trust");
  const { json, verification } = await acceptCard(readCardFile(file), trustOf(flags), { url: file });
  output.result(json, () => output.field("Signature", describeSignature(verification)));
}
