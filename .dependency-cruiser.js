/** The folders of src/, lowest first. A folder imports only from its own layer and the layers before it. */
const layers = [
  ["protocol"],
  ["card", "agent", "store", "auth"],
  ["engine", "push", "bindings"],
  ["server", "client", "delegation", "telemetry"],
  ["integrations", "registry", "check", "inspector"],
  ["cli"],
];

const folders = (names) => `^src/(${names.join("|")})/`;

export default {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer.join("-")}-imports-upwards`,
      severity: "error",
      from: { path: folders(layer) },
      to: { path: folders(layers.slice(index + 1).flat()) },
    })),
    {
      name: "client-imports-server",
      severity: "error",
      from: { path: folders(["client"]) },
      to: { path: folders(["server", "engine", "store"]) },
    },
    {
      name: "browser-code-imports-node",
      severity: "error",
      from: { path: folders(["protocol", "agent"]) },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "import-cycle",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
  },
};
