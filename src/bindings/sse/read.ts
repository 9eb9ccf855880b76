// Reads Server-Sent Events.

import { createParser, type EventSourceMessage } from "eventsource-parser";

/** One event of a stream: its `data`, and its `event` name if it has one. */
export type Frame = EventSourceMessage;

/**
 * Makes a function that takes the next piece of a stream's text, and gives the frames that it completes, or
 * `undefined` once a frame is longer than `limit`.
 */
export function frameReader(limit: number): (text: string) => Frame[] | undefined {
  let frames: Frame[] = [];
  let overflowed = false;
  let afterReturn = false;
  const parser = createParser({
    maxBufferSize: limit,
    onEvent(frame) {
      if (frame.data.length > limit) overflowed = true;
      else if (frame.data) frames.push(frame);
    },
    onError(error) {
      overflowed ||= error.type === "max-buffer-size-exceeded";
    },
  });
  return (text) => {
    frames = [];
    if (text === "") return frames;
    // The parser holds a last CR back in case an LF follows, which would delay an event until the next one.
    const rest = afterReturn && text.startsWith("\n") ? text.slice(1) : text;
    afterReturn = text.endsWith("\r");
    parser.feed(afterReturn ? `${rest}\n` : rest);
    return overflowed ? undefined : frames;
  };
}
