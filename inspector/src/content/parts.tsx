// The parts of a message or an artifact.

import type { JSX } from "preact";
import { decodeBase64 } from "../../../src/protocol/base64.ts";
import { essence } from "../../../src/protocol/media-types.ts";
import type { Part } from "../../../src/protocol/types.ts";
import { Button } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { Paged } from "../controls/page.tsx";
import { size } from "../format.ts";
import { JsonView } from "./json.tsx";
import { Markdown } from "./markdown.tsx";
import { Image, Link } from "./remote.tsx";
import { Verbatim } from "./verbatim.tsx";

/** A file's name without folders, or the invisible characters that could disguise its extension. */
function nameOf({ filename = "" }: Part): string {
  return filename.replace(/\p{C}/gu, "").split(/[/\\]/).at(-1)?.slice(-200) || "file";
}

/** The number of bytes in base64 text. */
export const sizeOfBase64 = (raw: string): number =>
  (raw.length / 4) * 3 - (raw.endsWith("==") ? 2 : raw.endsWith("=") ? 1 : 0);

function download(part: Part): void {
  const content = part.raw === undefined ? (part.text ?? "") : new Uint8Array(decodeBase64(part.raw));
  // With its own type, a file could be opened as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: nameOf(part) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function FilePart({ part }: { part: Part }): JSX.Element {
  const { raw, url, mediaType } = part;
  const type = essence(mediaType ?? "");
  const name = nameOf(part);
  const src = url ?? `data:${type};base64,${raw}`;
  const facts = [mediaType, raw !== undefined && size(sizeOfBase64(raw))].filter(Boolean).join(" · ");
  return (
    <div class="file">
      {part.text === undefined && /^image\/[\w.+-]+$/.test(type) && <Image key={url} src={src} alt={name} />}
      <div class="file-row">
        <Icon name="file" />
        <div>
          <strong>{name}</strong>
          <small>{facts}</small>
          {url !== undefined && (
            <small>
              <Link href={url}>{url.slice(0, 200)}</Link>
            </small>
          )}
        </div>
        {url === undefined && (
          <Button icon="download" look="quiet" label={`Download ${name}`} onClick={() => download(part)} />
        )}
      </div>
    </div>
  );
}

function PartView({ part, verbatim }: { part: Part; verbatim: boolean }): JSX.Element {
  if (part.data !== undefined) return <JsonView value={part.data} />;
  if (part.text === undefined) return <FilePart part={part} />;
  const isProse = ["text/plain", "text/markdown"].includes(essence(part.mediaType ?? "text"));
  return (
    <>
      {!isProse ? (
        <pre class="code">
          <Verbatim text={part.text} />
        </pre>
      ) : verbatim ? (
        <Verbatim text={part.text} />
      ) : (
        <Markdown text={part.text} />
      )}
      {part.filename && <FilePart part={part} />}
    </>
  );
}

/** Text as Markdown unless it is `verbatim`, data as JSON, and files as pictures and downloads. */
export function Parts({
  parts,
  verbatim = false,
}: {
  parts: readonly Part[];
  verbatim?: boolean;
}): JSX.Element {
  return (
    <div class="parts">
      <Paged items={parts}>{(part, index) => <PartView key={index} part={part} verbatim={verbatim} />}</Paged>
    </div>
  );
}
