// A server's end of its line to the benchmark.

/** What the benchmark asks a server to be. */
export interface Setup {
  /** `"memory"`, the path of a SQLite file, or a Postgres URL. */
  readonly store: string;
  readonly grpc?: boolean;
  /** Raises the SDK's limit on a request, which is 100 KB. */
  readonly large?: boolean;
  /** More options for Parley's `serve`. */
  readonly options?: Record<string, unknown>;
  /** Asks for JWTs from this issuer. */
  readonly jwt?: { readonly issuer: string; readonly audience: string };
  /** The framework to mount in. */
  readonly host?: string;
}

/** Where a server listens. */
export interface Listening {
  readonly url: string;
  readonly grpcAddress?: string;
}

export const setup: Setup = JSON.parse(process.argv[2] ?? "{}");

/** Tells where the server is, and from then on answers with its CPU time in µs, or the memory that it holds. */
export function announce(listening: Listening): void {
  process.send?.(listening);
  process.on("disconnect", () => process.exit());
  process.on("message", (question) => {
    if (question === "cpu") {
      const { user, system } = process.cpuUsage();
      process.send?.(user + system);
    } else {
      globalThis.gc?.();
      const { heapUsed, external, rss } = process.memoryUsage();
      process.send?.(question === "rss" ? rss : heapUsed + external);
    }
  });
}
