// The loopback half of a sign-in in a browser (RFC 8252).

import type { BrowserLogin } from "../../auth/client/credentials.ts";
import { isLoopback, parseHttpUrl } from "../../protocol/origins.ts";
import { listen } from "../../server/listen.ts";
import type { Flags } from "../flags.ts";
import { tell } from "../terminal/text.ts";

/** Listens at `--redirect-url` for the browser to come back. Close it when the sign-in is over. */
export async function awaitBrowser(flags: Flags): Promise<BrowserLogin & { close(): Promise<void> }> {
  const redirect = parseHttpUrl(flags.text("redirect-url"));
  if (redirect?.protocol !== "http:" || !isLoopback(redirect.hostname))
    return flags.refuse("redirect-url", "an http:// URL on this machine");
  let awaited: { state: string | null; arrive(url: URL): void } | undefined;
  const listener = await listen(
    (request, response) => {
      const url = URL.parse(request.url ?? "", redirect.href);
      // Any page can send a browser here. Only the provider knows the state.
      if (!awaited || url?.pathname !== redirect.pathname || url.searchParams.get("state") !== awaited.state)
        return void response.writeHead(404).end();
      response.writeHead(200, { "content-type": "text/plain" }).end("You can go back to the terminal now.\n");
      awaited.arrive(url);
    },
    redirect.hostname.replace(/^\[|\]$/g, ""),
    Number(redirect.port),
    undefined,
  );
  redirect.port = String(listener.port);
  return {
    redirectUrl: redirect.href,
    close: listener.close,
    open: (url) =>
      new Promise((arrive) => {
        awaited = { state: new URL(url).searchParams.get("state"), arrive };
        tell("Open", url);
      }),
  };
}
