import { expect, test } from "vitest";
import { canonicalJson, pythonJson, signedForms } from "./canonical.ts";

const required = { version: "", supportedInterfaces: [], defaultInputModes: [], defaultOutputModes: [] };

test("required and optional fields stay at their defaults, and others go", () => {
  const capabilities = { streaming: false, extensions: [{ uri: "urn:a", required: false, description: "" }] };
  const card = {
    name: "A",
    capabilities,
    iconUrl: "",
    securityRequirements: [],
    provider: null,
    signatures: [],
  };
  expect(signedForms(card).specified).toEqual({
    ...required,
    name: "A",
    description: "",
    capabilities: { streaming: false, extensions: [{ uri: "urn:a" }] },
    iconUrl: "",
    skills: [],
  });
});

test("a requirement without scopes and a scheme without fields are signed, though the SDKs' form drops them", () => {
  const { specified, pruned } = signedForms({
    securitySchemes: { tls: { mtls_security_scheme: {} } },
    security_requirements: [{ schemes: { tls: { list: [] } } }],
  });
  expect(specified.securitySchemes).toEqual({ tls: { mtlsSecurityScheme: {} } });
  expect(specified.securityRequirements).toEqual([{ schemes: { tls: {} } }]);
  expect(pruned).toEqual({});
});

test("the bytes are those of RFC 8785", () => {
  const params = '{"\\uFB00": 2.0, "\\uD83D\\uDE80": 0.00001}';
  const card = JSON.parse(
    `{"name": "Z\\u00fcrich", "capabilities": {"extensions": [{"params": ${params}}]}}`,
  );
  expect(canonicalJson(signedForms(card).pruned)).toBe(
    '{"capabilities":{"extensions":[{"params":{"🚀":0.00001,"ﬀ":2}}]},"name":"Zürich"}',
  );
});

test("Python's bytes are ASCII, with a fraction on whole numbers and not inside text", () => {
  expect(pythonJson(canonicalJson({ 'Zürich "7" 🚀': [2, -3, 0.5, 1e21, true] }))).toBe(
    '{"Z\\u00fcrich \\"7\\" \\ud83d\\ude80":[2.0,-3.0,0.5,1e+21,true]}',
  );
});
