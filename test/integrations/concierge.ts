// The agent that the tools in these tests call.

import { once } from "node:events";
import { z } from "zod";
import { gate, startServer } from "../servers.ts";

export const PNG = Buffer.from("a picture").toString("base64");

const BOOKING = z.object({ hotel: z.string(), nights: z.number() });
const NAMES = z.array(z.string());

/** Serves it. `working` gives the id of a task that waits to be cancelled, and `stopped` why that one ended. */
export async function startConcierge(options = {}, name = "Café Concierge") {
  const working = gate();
  const stopped = gate();
  const asked = gate();
  const started = await startServer(
    {
      name,
      description: "Helps guests",
      skills: {
        chat: { description: "Talks" },
        book: {
          description: "Books a room",
          input: BOOKING,
          run: (task) => (task.input.nights > 9 && !task.text ? task.ask("Sure?") : { data: task.input }),
        },
        count: { description: "Counts names", input: NAMES, run: (task) => ({ data: task.input.length }) },
      },
      async *run(task) {
        const [first] = task.history[0].parts;
        if (first.text === "ask" && task.history.length === 1) {
          asked.open(task.id);
          return task.ask("Which dates?");
        }
        if (first.text === "nag") return task.ask("And?");
        if (task.text === "auth") return task.requireAuth("Sign in first");
        if (task.text === "fail") return task.fail("No rooms");
        if (task.text === "huge") return { bytes: new Uint8Array(8_000_000) };
        if (task.text === "mirror") return task.message.parts;
        if (task.text === "who") return `${task.caller?.id}`;
        if (task.text === "files") {
          yield { raw: PNG, mediaType: "image/png" };
          yield { raw: PNG, mediaType: "application/pdf", filename: "a bill.pdf" };
          yield { url: "https://files.example/map.png", mediaType: "image/png" };
          yield { data: { total: 3 } };
          return task.complete("Enjoy");
        }
        await task.progress("Searching");
        if (task.text === "wait") {
          working.open(task.id);
          await once(task.signal, "abort");
          return stopped.open(task.signal.reason.code);
        }
        await task.progress("Found");
        yield "You said: ";
        yield task.text;
      },
    },
    options,
  );
  return { ...started, working: working.opened, stopped: stopped.opened, asked: asked.opened };
}
