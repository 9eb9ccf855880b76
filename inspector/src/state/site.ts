// Which agent the page shows, kept current as its file is saved.

import { computed, signal } from "@preact/signals";
import { type AgentView, BASE, type Notice, type Site } from "../../../src/inspector/api.ts";
import { parseOwn } from "../../../src/protocol/json.ts";
import { act, agentKey, type Outcome, via } from "./backend.ts";

/** What the back end last said of itself. */
export const site = signal<Site | undefined>(undefined);

/** Whether the back end has gone. */
export const offline = signal(false);

/** How the last reading of the card went. */
export const reading = signal<Outcome<AgentView> | undefined>(undefined);

/** The agent, once its card is read. */
export const agent = computed(() => reading.value?.result);

/** What handlers threw, by task. */
export const faults = signal<ReadonlyMap<string, string>>(new Map());

const MAX_FAULTS = 200;
let latest = 0;

/** Reads the card again. */
export async function readAgent(): Promise<void> {
  const mine = ++latest;
  const outcome = await act("card", {});
  if (mine !== latest) return;
  if (via.value >= (outcome.result?.interfaces.length ?? 0)) via.value = 0;
  reading.value = outcome;
  document.title = [outcome.result?.card.name, "Parley inspector"].filter(Boolean).join(" · ");
}

function onNotice({ site: next, fault }: Notice): void {
  offline.value = false;
  if (fault)
    faults.value = new Map([...faults.value, [fault.taskId, fault.text] as const].slice(-MAX_FAULTS));
  if (!next) return;
  const changed = next.revision !== site.value?.revision;
  site.value = next;
  if (!next.agents.includes(agentKey.value)) agentKey.value = next.agents[0] ?? "";
  if (changed) void readAgent();
}

/** Follows the back end's notices for as long as the page lives. */
export function watchSite(): void {
  let source: EventSource | undefined;
  // A browser gives one host six connections, which tabs in the background must not use up.
  const follow = (): void => {
    source?.close();
    if (document.hidden && site.value) return;
    source = new EventSource(`${BASE}/notices`);
    source.onmessage = ({ data }) => onNotice(parseOwn(data));
    source.onerror = () => {
      offline.value = true;
    };
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}
