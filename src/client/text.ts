// Reads the text of a turn out of its events, each character once.

import { A2AError, quote } from "../protocol/errors.ts";
import { textOf } from "../protocol/parts.ts";
import type { Artifact, Part, StreamResponse, Task } from "../protocol/types.ts";
import type { Result } from "./result.ts";

/** One artifact's text. */
interface Written {
  /** What the reader has been given. */
  told: string;
  /** How much of that the artifact holds. It is less while a replacement is catching up. */
  held: number;
  /** Whether `told` is of an earlier turn, and so may be replaced. */
  earlier?: boolean;
}

const rawText = (parts: readonly Part[]): string => parts.map(({ text }) => text ?? "").join("");

function replaced(id: string): A2AError {
  const message = `The agent replaced text of the artifact ${quote(id)} that was already yielded. Read result.text, or the events`;
  return new A2AError("INVALID_AGENT_RESPONSE", message);
}

/** Yields the text of a turn's artifacts, then its question, or its message if it has said nothing else. */
export async function* textOfEvents(
  events: AsyncIterable<StreamResponse>,
  before: () => Task | undefined,
  result: () => Promise<Result>,
): AsyncGenerator<string> {
  let written: Map<string, Written> | undefined;
  let lastId: string | undefined;

  function news({ artifactId, parts }: Artifact, append: boolean | undefined, inSnapshot: boolean): string {
    written ??= new Map(
      before()?.artifacts?.map((old) => {
        const told = rawText(old.parts);
        return [old.artifactId, { told, held: told.length, earlier: true }];
      }),
    );
    const entry = written.get(artifactId) ?? { told: "", held: 0 };
    written.set(artifactId, entry);
    let text = rawText(parts);
    if (!append && entry.earlier && !(inSnapshot && text.startsWith(entry.told))) entry.told = "";
    if (!append) entry.held = 0;
    const overlap = Math.min(entry.told.length - entry.held, text.length);
    if (overlap > 0 && !entry.told.startsWith(text.slice(0, overlap), entry.held)) throw replaced(artifactId);
    entry.held += text.length;
    text = text.slice(overlap);
    if (!text) return "";
    entry.told += text;
    entry.earlier = false;
    const gap = lastId === undefined || lastId === artifactId ? "" : "\n";
    lastId = artifactId;
    return gap + text;
  }

  for await (const { task, artifactUpdate } of events) {
    for (const artifact of artifactUpdate ? [artifactUpdate.artifact] : (task?.artifacts ?? [])) {
      const text = news(artifact, artifactUpdate?.append, !artifactUpdate);
      if (text) yield text;
    }
  }
  const { question, message } = await result();
  for (const [id, { told, held }] of written ?? []) if (held < told.length) throw replaced(id);
  const closing = question ?? (lastId === undefined ? textOf(message?.parts ?? []) : "");
  if (closing) yield lastId === undefined ? closing : `\n${closing}`;
}
