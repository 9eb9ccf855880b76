import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isObject } from "../../../src/protocol/json.ts";
import { parseHttpUrl } from "../../../src/protocol/origins.ts";
import { shellWord } from "../../../src/protocol/shell.ts";
import { Button, CopyButton } from "../controls/buttons.tsx";
import { ListEnd } from "../controls/list-end.tsx";
import { Badge, Empty, Loading, Problem } from "../controls/notices.tsx";
import { Disclosure, Page } from "../controls/page.tsx";
import { count } from "../format.ts";
import { act, type Outcome } from "../state/backend.ts";
import { type ListPage, useListing } from "../state/listing.ts";

type Entry = Record<string, unknown>;
type Search = Partial<Record<"query" | "tag" | "skill" | "mediaType", string>>;

const FILTERS = [
  ["query", "Search agents"],
  ["tag", "Tag"],
  ["skill", "Skill id"],
  ["mediaType", "Media type"],
] as const;

// Any agent can call itself a registry, so nothing is assumed of its entries.
const text = (value: unknown): string => (typeof value === "string" ? value : "");
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value.slice(0, 100) : []);

async function search(
  filters: Search,
  pageToken: string | undefined,
  signal: AbortSignal,
): Promise<Outcome<ListPage<Entry>>> {
  const { result, error } = await act("search", { ...filters, ...(pageToken && { pageToken }) }, { signal });
  if (error) return { error };
  if (!isObject(result) || !Array.isArray(result.agents))
    return { error: { message: "The registry's answer holds no list of agents" } };
  return {
    result: {
      items: list(result.agents).filter(isObject),
      nextPageToken: text(result.nextPageToken),
      totalSize: Number(result.totalSize) || 0,
    },
  };
}

function EntryView({ entry, narrow }: { entry: Entry; narrow(filters: Search): void }): JSX.Element {
  const url = parseHttpUrl(entry.cardUrl);
  const command = url && `parley inspect -a ${shellWord(url.href)}`;
  const signature = text(entry.signature);
  const problems = list(entry.problems)
    .filter(isObject)
    .map(({ path, message }) => `${text(path)} ${text(message)}`);
  return (
    <article class="panel tile">
      <header>
        <h3>{text(entry.name) || url?.host}</h3>
        {signature && (
          <Badge tone={signature === "verified" ? "good" : "neutral"}>
            {signature.charAt(0).toUpperCase() + signature.slice(1)}
          </Badge>
        )}
        <Badge tone={entry.reachable ? "good" : "bad"}>{entry.reachable ? "Reachable" : "Unreachable"}</Badge>
      </header>
      <p>{text(entry.description)}</p>
      <div class="tags">
        {list(entry.skills)
          .filter(isObject)
          .map(({ id, name }) => (
            <button
              type="button"
              class="tag skill"
              key={id}
              title="Find agents with this skill"
              onClick={() => narrow({ skill: text(id) })}
            >
              {text(name) || text(id)}
            </button>
          ))}
        {list(entry.tags)
          .map(text)
          .map((tag) => (
            <button
              type="button"
              class="tag"
              key={tag}
              title="Find agents with this tag"
              onClick={() => narrow({ tag })}
            >
              {tag}
            </button>
          ))}
      </div>
      {problems.length > 0 && (
        <Disclosure summary={count(problems.length, "problem")}>
          {() => problems.map((problem) => <p key={problem}>{problem}</p>)}
        </Disclosure>
      )}
      {command && (
        <div class="command code">
          <span>{command}</span>
          <CopyButton label="Copy the command" text={() => command} />
        </div>
      )}
    </article>
  );
}

/** Searches the agents that a registry knows. */
export function RegistryView(): JSX.Element {
  const [typed, setTyped] = useState<Search>({});
  const [filters, setFilters] = useState<Search>({});
  const listing = useListing<Entry>((pageToken, signal) => search(filters, pageToken, signal), [filters]);
  const narrow = (more: Search): void => {
    const next = Object.fromEntries(
      Object.entries({ ...typed, ...more }).filter(([, value]) => value.trim()),
    );
    setTyped(next);
    setFilters(next);
  };
  const isFiltered = Object.keys(filters).length > 0;
  return (
    <Page title="Registry">
      <form
        class="filters registry"
        onSubmit={(event) => {
          event.preventDefault();
          narrow({});
        }}
      >
        {FILTERS.map(([key, name]) => (
          <input
            key={key}
            type="search"
            aria-label={name}
            placeholder={name}
            value={typed[key] ?? ""}
            onInput={({ currentTarget }) => setTyped({ ...typed, [key]: currentTarget.value })}
          />
        ))}
        <Button type="submit" look="primary" icon="search">
          Search
        </Button>
      </form>
      {listing.error && <Problem error={listing.error} />}
      {!listing.list && !listing.error && <Loading>Asking the registry</Loading>}
      {listing.list?.items.length === 0 && (
        <Empty icon="search" title={isFiltered ? "No agent matches" : "The registry is empty"}>
          <p>
            {isFiltered
              ? "Try other words, or fewer filters."
              : "Agents appear here once they are registered."}
          </p>
        </Empty>
      )}
      <div class="tiles">
        {listing.list?.items.map((entry, index) => (
          <EntryView key={index} entry={entry} narrow={narrow} />
        ))}
      </div>
      <ListEnd listing={listing} noun="agent" />
    </Page>
  );
}
