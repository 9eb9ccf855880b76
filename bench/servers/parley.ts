import * as parley from "parley-a2a/server";
import { agent } from "./agent.ts";
import { announce, setup } from "./child.ts";

const server = await parley.serve(agent, {
  port: 0,
  store: setup.store,
  logger: "warn",
  ...(setup.grpc && { grpc: { port: 0 } }),
  ...(setup.jwt && { auth: parley.openIdConnect(setup.jwt) }),
  ...setup.options,
});
announce({ url: server.url, grpcAddress: `127.0.0.1:${server.grpcPort}` });
