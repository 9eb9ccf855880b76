// Reads Server-Sent Events, as the HTML standard's §9.2.6 says. A2A has no use for `id` and `retry`, and without them
// this is a kilobyte less for a page than eventsource-parser, which the tests hold it to.

/** One event of a stream: its `data`, and its `event` name if it has one. */
interface Frame {
  readonly event: string | undefined;
  readonly data: string;
}

/**
 * Makes a function that takes the next piece of a stream's text, and gives the frames that it completes, or
 * `undefined` once a frame is longer than `limit`.
 */
export function frameReader(limit: number): (text: string) => Frame[] | undefined {
  let unfinished = "";
  /** What the next piece may start with that means nothing: a byte order mark, or the LF of a CRLF. */
  let skipped = "\uFEFF";
  let event: string | undefined;
  let data: string | undefined;
  return (piece) => {
    const frames: Frame[] = [];
    if (piece === "") return frames;
    const text = piece[0] === skipped ? piece.slice(1) : piece;
    skipped = text.endsWith("\r") ? "\n" : "";
    const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line === "") {
        if (data) frames.push({ event, data });
        event = data = undefined;
      } else if (line.startsWith("data:") || line === "data") {
        const value = line.slice(line[5] === " " ? 6 : 5);
        data = data === undefined ? value : `${data}\n${value}`;
        if (data.length > limit) return undefined;
      } else if (/^event(:|$)/.test(line)) event = line.slice(line[6] === " " ? 7 : 6) || undefined;
    }
    return unfinished.length + (data?.length ?? 0) > limit + "data: ".length ? undefined : frames;
  };
}
