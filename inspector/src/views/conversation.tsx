import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { AgentView } from "../../../src/inspector/api.ts";
import type { AgentCard } from "../../../src/protocol/card-types.ts";
import { Button } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { Empty } from "../controls/notices.tsx";
import { ViewHeader } from "../controls/page.tsx";
import { Composer } from "../conversation/composer.tsx";
import { TurnView } from "../conversation/turn.tsx";
import { conversation, startOver } from "../state/conversation.ts";
import { composeExample } from "../state/draft.ts";
import { useRepaint } from "../state/repaint.ts";
import { Activity } from "../trace/activity.tsx";

const MAX_EXAMPLES = 4;

function Welcome({ card }: { card: AgentCard }): JSX.Element {
  const examples = card.skills.flatMap((skill) => (skill.examples ?? []).map((text) => ({ text, skill })));
  return (
    <Empty icon="conversation" title={`Talk to ${card.name}`}>
      <p>{card.description}</p>
      <div class="suggestions">
        {examples.slice(0, MAX_EXAMPLES).map(({ text, skill }) => (
          <button type="button" key={text} onClick={() => composeExample(card, skill.id, text)}>
            <span>{text}</span>
            <small>{skill.name}</small>
            <Icon name="chevron" />
          </button>
        ))}
      </div>
    </Empty>
  );
}

function Thread({ card }: { card: AgentCard }): JSX.Element {
  useRepaint();
  const { turns } = conversation.value;
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ pinned: true, top: 0 });
  const keepAtEnd = (): void => {
    if (place.current.pinned && conversation.peek().turns.length > 0)
      scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(keepAtEnd);
    for (const element of [scroller.current, scroller.current?.firstElementChild])
      if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    place.current.pinned = true;
    keepAtEnd();
  }, [turns.length]);
  // Only scrolling up lets go of the end: the content may have grown since the page last scrolled itself.
  const onScroll = ({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => {
    const pinned =
      scrollHeight - scrollTop - clientHeight < 40 ||
      (place.current.pinned && scrollTop >= place.current.top);
    place.current = { pinned, top: scrollTop };
  };
  return (
    <div class="scroller" ref={scroller} onScroll={onScroll}>
      <div
        class="thread"
        role="log"
        aria-label="Conversation"
        aria-busy={turns.some(({ following }) => following)}
      >
        {turns.length === 0 && <Welcome card={card} />}
        {turns.map((turn) => (
          <TurnView key={turn.key} turn={turn} card={card} />
        ))}
      </div>
    </div>
  );
}

/** The conversation with the agent, beside what the protocol is doing. */
export function ConversationView({ agent }: { agent: AgentView }): JSX.Element {
  return (
    <div class="split">
      <section class="column">
        <ViewHeader title="Conversation">
          <Button icon="plus" onClick={startOver}>
            New
          </Button>
        </ViewHeader>
        <Thread card={agent.card} />
        <Composer agent={agent} />
      </section>
      <Activity />
    </div>
  );
}
