import { streamOf } from "../calls.ts";
import { compare, cpuLine, durable, overHttp, type Rows, sdk } from "../measure.ts";

export default {
  async stream() {
    const short = await compare([durable, sdk], overHttp(streamOf(100), 8));
    const long = await compare([durable, sdk], overHttp(streamOf(1000), 2));
    // The SDK's cost grows with the square of the length: one such stream takes it over a minute.
    const [longest] = await compare([durable], overHttp(streamOf(10_000), 2));
    return [
      cpuLine("Stream of 100 chunks, a chunk", ...short),
      cpuLine("Stream of 1,000 chunks, a chunk", ...long),
      cpuLine("Stream of 10,000 chunks, a chunk", longest),
    ];
  },
} satisfies Rows;
