/** The most that a key set, a provider's metadata or a token response may hold. */
const MAX_BYTES = 1024 * 1024;
const TIMEOUT_MS = 10_000;

/** Fetches a small document whole, within 10 seconds and 1 MiB. A redirect is an error, and is never followed. */
export async function fetchBounded(
  url: string,
  init: RequestInit,
  send: typeof fetch = fetch,
): Promise<Response> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  try {
    const signal = init.signal ? AbortSignal.any([init.signal, timeout.signal]) : timeout.signal;
    const response = await send(url, { ...init, signal, redirect: "manual" });
    if (response.type === "opaqueredirect" || (response.status >= 300 && response.status < 400)) {
      await response.body?.cancel();
      throw new Error("it redirects, and redirects are not followed");
    }
    let size = 0;
    const limit = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        size += chunk.length;
        if (size > MAX_BYTES) throw new Error(`its answer is over the limit of ${MAX_BYTES} bytes`);
        controller.enqueue(chunk);
      },
    });
    const body = await new Response(response.body?.pipeThrough(limit)).arrayBuffer();
    return new Response(size > 0 ? body : null, { status: response.status, headers: response.headers });
  } finally {
    clearTimeout(timer);
  }
}

/** Why a fetch failed. Node's says only "fetch failed", and keeps the reason in its cause. */
export function failureOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { cause } = error;
  return error instanceof TypeError && cause instanceof Error && cause.message
    ? cause.message
    : error.message;
}
