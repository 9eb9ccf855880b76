// `parley-a2a/fastify`: a server as a Fastify plugin.

import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from "fastify";
import type { App } from "../server/create-server.ts";

/**
 * The plugin that serves `app` under the prefix that it is registered with. Fastify's request hooks run first, the
 * body is left to `app` and its limits, and closing Fastify closes `app`.
 */
export function fastifyPlugin(app: App): FastifyPluginAsync {
  if (typeof app?.node !== "function")
    throw new TypeError("fastifyPlugin takes a server: fastifyPlugin(await createServer(agent, options))");
  return async (fastify) => {
    // A prefix may hold parameters, so it is measured in segments.
    const prefix = new RegExp(`^(?:/[^/?]*){${fastify.prefix.split("/").filter(Boolean).length}}`);

    function handler({ raw, url }: FastifyRequest, reply: FastifyReply): void {
      const baseUrl = prefix.exec(url)?.[0] ?? "";
      // Fastify holds back the headers that hooks have set, until it answers itself.
      for (const [name, value] of Object.entries(reply.getHeaders()))
        if (value !== undefined) reply.raw.setHeader(name, value);
      let served = true;
      raw.url = url.slice(baseUrl.length).replace(/^\/?/, "/");
      app.node(Object.assign(raw, { baseUrl }), reply.raw, () => {
        served = false;
      });
      raw.url = url;
      if (served) reply.hijack();
      else reply.callNotFound();
    }

    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser("*", (_request, _body, done) => done(null));
    fastify.post("/", handler);
    fastify.options("/", handler);
    fastify.all("/*", handler);
    // Open streams keep the port from closing, and `onClose` comes only after that. `preClose` does not wait, since
    // `pluginTimeout` bounds it. A connection whose response ends after the port's close would be kept alive.
    const closeIdle = (): unknown => setImmediate(() => fastify.server.closeIdleConnections?.());
    fastify.addHook("preClose", async () => void app.close().then(closeIdle, closeIdle));
    fastify.addHook("onClose", () => app.close());
  };
}
