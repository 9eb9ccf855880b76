/** A media type without its parameters, in lower case. Published cards write `text` for `text/plain`. */
export function essence(mediaType: string): string {
  const end = mediaType.indexOf(";");
  const type = (end < 0 ? mediaType : mediaType.slice(0, end)).trim().toLowerCase();
  return type === "text" ? "text/plain" : type;
}

/** Whether one of `modes`, which may hold wildcards, covers a media type. */
export function matchesMediaType(modes: readonly string[], mediaType: string): boolean {
  const type = essence(mediaType);
  return modes
    .map(essence)
    .some(
      (mode) =>
        mode === type ||
        mode === "*" ||
        mode === "*/*" ||
        (mode.endsWith("/*") && type.startsWith(mode.slice(0, -1))),
    );
}
