// Links and images at addresses that an agent chose.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { BASE } from "../../../src/inspector/api.ts";
import { parseHttpUrl } from "../../../src/protocol/origins.ts";
import { Button } from "../controls/buttons.tsx";

/** In pixels, as for any picture. */
const MAX_HEIGHT = 320;

/** A link that opens apart from this page, and shows where it leads. Any but an HTTP address is only text. */
export function Link({ href, children }: { href: string | null; children: ComponentChildren }): JSX.Element {
  const url = parseHttpUrl(href);
  if (!url) return <span title={href ?? undefined}>{children}</span>;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/**
 * An image. A remote one waits for a click, since loading it tells its host who is looking. The page's own policy
 * allows none, so it then loads in a frame that allows images and nothing else.
 */
export function Image({ src, alt }: { src: string; alt: string }): JSX.Element {
  const [stage, setStage] = useState<"waiting" | "wanted" | "failed">("waiting");
  if (/^data:image\//i.test(src)) return <img class="picture" src={src} alt={alt} />;
  const url = parseHttpUrl(src);
  if (!url) return <span>{alt}</span>;
  if (stage !== "wanted") {
    return (
      <Button icon="image" title={url.href} onClick={() => setStage("wanted")}>
        {stage === "failed"
          ? `The image from ${url.host} did not load. Try again`
          : `Load image from ${url.host}`}
      </Button>
    );
  }
  const fill = (frame: HTMLIFrameElement): void => {
    const inner = frame.contentDocument;
    if (!inner) return;
    const image = inner.createElement("img");
    inner.body.style.margin = "0";
    image.style.cssText = "display:block;width:100%";
    image.onerror = () => setStage("failed");
    image.onload = () => {
      const { naturalWidth: width, naturalHeight: height } = image;
      frame.style.cssText = `width:${Math.min(width, (width / height) * MAX_HEIGHT)}px;aspect-ratio:${width}/${height};height:auto`;
    };
    Object.assign(image, { alt, src: url.href });
    inner.body.replaceChildren(image);
  };
  return (
    <iframe
      class="picture"
      title={alt || "Image"}
      src={`${BASE}/image-frame`}
      sandbox="allow-same-origin"
      onLoad={(event) => fill(event.currentTarget)}
    />
  );
}
