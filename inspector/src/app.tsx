// The page: who the agent is, the list of views, and the open one.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import type { AgentView } from "../../src/inspector/api.ts";
import { Button } from "./controls/buttons.tsx";
import { Icon, type IconName } from "./controls/icon.tsx";
import { Empty, Loading, Problem } from "./controls/notices.tsx";
import { Tooltip } from "./controls/tooltip.tsx";
import { interfaceName } from "./format.ts";
import logo from "./logo.svg";
import { agentKey, unreachable, via } from "./state/backend.ts";
import { startOver } from "./state/conversation.ts";
import { isRegistry } from "./state/extensions.ts";
import { agent, offline, readAgent, reading, site } from "./state/site.ts";
import { view } from "./state/view.ts";
import { CardView } from "./views/card.tsx";
import { CheckView } from "./views/check.tsx";
import { ConversationView } from "./views/conversation.tsx";
import { RegistryView } from "./views/registry.tsx";
import { TasksView } from "./views/tasks.tsx";
import { TraceView } from "./views/trace.tsx";

interface View {
  name: string;
  icon: IconName;
  Body(props: { agent: AgentView }): JSX.Element;
}

const CONVERSATION: View = { name: "Conversation", icon: "conversation", Body: ConversationView };
const REGISTRY: View = { name: "Registry", icon: "search", Body: RegistryView };
const VIEWS: readonly View[] = [
  CONVERSATION,
  { name: "Trace", icon: "trace", Body: TraceView },
  { name: "Tasks", icon: "tasks", Body: TasksView },
  { name: "Card", icon: "card", Body: CardView },
  { name: "Check", icon: "shield", Body: CheckView },
];

const darkness = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkness.matches);
darkness.addEventListener("change", ({ matches }) => {
  systemIsDark.value = matches;
});

function ThemeButton(): JSX.Element {
  const system = systemIsDark.value ? "dark" : "light";
  const [chosen, setChosen] = useState(localStorage.getItem("parley-theme") ?? "");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
    localStorage.setItem("parley-theme", chosen);
  }, [chosen]);
  const other = (chosen || system) === "dark" ? "light" : "dark";
  return (
    <Button
      look="quiet"
      icon={other}
      label={`Use the ${other} theme`}
      onClick={() => setChosen(other === system ? "" : other)}
    />
  );
}

function chooseAgent(key: string): void {
  agentKey.value = key;
  reading.value = undefined;
  startOver();
  void readAgent();
}

function Connection(): JSX.Element {
  const keys = site.value?.agents ?? [];
  const interfaces = agent.value?.interfaces ?? [];
  const isBroken = offline.value || unreachable.value || reading.value?.error || site.value?.loadError;
  return (
    <div class="connection">
      <div class="identity">
        <strong title={agent.value?.card.name}>
          {agent.value?.card.name ?? (isBroken ? "No agent" : "Connecting…")}
        </strong>
        <small
          class={`state ${isBroken ? "bad" : agent.value ? "good" : "neutral"}`}
          title={site.value?.subject}
        >
          <span>{site.value?.subject}</span>
        </small>
      </div>
      {keys.length > 1 && (
        <select
          aria-label="Agent"
          value={agentKey.value}
          onChange={({ currentTarget }) => chooseAgent(currentTarget.value)}
        >
          {keys.map((key) => (
            <option key={key}>{key}</option>
          ))}
        </select>
      )}
      {interfaces.length > 0 && (
        <select
          aria-label="Interface"
          value={via.value}
          onChange={({ currentTarget }) => {
            via.value = Number(currentTarget.value);
          }}
        >
          {interfaces.map((entry, index) => (
            <option key={index} value={index}>
              {interfaceName(entry)}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}

function Banner(): JSX.Element | null {
  const { subject, loadError } = site.value ?? {};
  if (!offline.value && !loadError) return null;
  return (
    <div class="banner callout bad" role="alert">
      <Icon name="warning" />
      {offline.value ? (
        <p>The inspector has stopped. Start the parley command again, and this page will carry on.</p>
      ) : (
        <div>
          <strong>{subject} did not load</strong>
          <pre>{loadError}</pre>
          {agent.value && <p>The last version that loaded is still served.</p>}
        </div>
      )}
    </div>
  );
}

function Content({ Body }: View): JSX.Element {
  const [crash] = useErrorBoundary();
  const error = reading.value?.error;
  if (crash)
    return (
      <div class="page">
        <Problem error={{ message: `This view could not be shown: ${crash}` }} />
      </div>
    );
  if (agent.value) return <Body agent={agent.value} />;
  if (!error) return <Loading>Reading the agent's card</Loading>;
  if (site.value?.loadError)
    return (
      <Empty icon="file" title="Waiting for your next save">
        <p>The agent appears here as soon as its file loads.</p>
      </Empty>
    );
  // The trace shows why a card could not be read.
  if (Body === TraceView) return <TraceView />;
  return (
    <Empty icon="warning" title="The agent cannot be opened">
      <Problem error={error} />
      <Button icon="refresh" onClick={readAgent}>
        Try again
      </Button>
    </Empty>
  );
}

/** The whole page. */
export function App(): JSX.Element {
  const views = agent.value && isRegistry(agent.value.card) ? [...VIEWS, REGISTRY] : VIEWS;
  const current = views.find(({ name }) => name.toLowerCase() === view.value) ?? CONVERSATION;
  return (
    <div class="app">
      <header class="sidebar">
        <div class="brand">
          <img src={logo} alt="" />
          <span>
            <strong>Parley</strong> Inspector
          </span>
        </div>
        <Connection />
        <nav aria-label="Views">
          {views.map((entry) => (
            <a
              key={entry.name}
              href={`#${entry.name.toLowerCase()}`}
              aria-current={entry === current ? "page" : undefined}
            >
              <Icon name={entry.icon} />
              {entry.name}
            </a>
          ))}
        </nav>
        <div class="theme">
          <ThemeButton />
        </div>
      </header>
      <main>
        <Banner />
        <Content key={`${current.name} ${agentKey.value}`} {...current} />
      </main>
      <Tooltip />
    </div>
  );
}
