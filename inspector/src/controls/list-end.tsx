import type { JSX } from "preact";
import { count } from "../format.ts";
import type { Listing } from "../state/listing.ts";
import { Button } from "./buttons.tsx";

/** How much of a list is shown, and a button for its next page. */
export function ListEnd({
  listing: { list, loading, more },
  noun,
}: {
  listing: Listing<unknown>;
  noun: string;
}): JSX.Element | null {
  if (!list?.items.length) return null;
  const total = count(Math.max(list.totalSize, list.items.length), noun);
  return (
    <footer class="list-end">
      <small role="status">{list.nextPageToken ? `${list.items.length} of ${total}` : total}</small>
      {list.nextPageToken && (
        <Button disabled={loading} onClick={more}>
          Load more
        </Button>
      )}
    </footer>
  );
}
