import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { CardFinding } from "../../../src/card/lint.ts";
import type { AgentView } from "../../../src/inspector/api.ts";
import type {
  AgentCard,
  AgentSkill,
  SecurityRequirement,
  SecurityScheme,
} from "../../../src/protocol/card-types.ts";
import { JsonView } from "../content/json.tsx";
import { Link } from "../content/remote.tsx";
import { Button } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { Badge, Tags } from "../controls/notices.tsx";
import { Disclosure, Page, Paged } from "../controls/page.tsx";
import { count, interfaceName } from "../format.ts";
import { via } from "../state/backend.ts";
import { compose, composeExample } from "../state/draft.ts";
import { skillSchema } from "../state/extensions.ts";
import { readAgent } from "../state/site.ts";

const TONES = { error: "bad", warning: "attention" } as const;
const SIGNATURES = {
  verified: ["good", "Signature verified"],
  unverified: ["attention", "Signed, not verified"],
  unsigned: ["neutral", "Not signed"],
} as const;

const CAPABILITIES = [
  ["streaming", "Streaming"],
  ["pushNotifications", "Webhooks"],
  ["extendedAgentCard", "Extended card"],
] as const;

/** The place on the page for a finding: a skill, a section, or else the top. */
function placeOf({ path }: CardFinding, card: AgentCard): string {
  const index = /^skills\[(\d+)]/.exec(path)?.[1];
  if (index !== undefined && Number(index) < card.skills.length) return `skill ${index}`;
  if (path.startsWith("skills")) return "skills";
  if (/^(supportedInterfaces|additionalInterfaces|url|preferredTransport|protocolVersion)/.test(path))
    return "interfaces";
  if (/^(security|signatures)/.test(path)) return "security";
  return /^(capabilities|default)/.test(path) ? "capabilities" : "top";
}

function Findings({ agent, place }: { agent: AgentView; place: string }): JSX.Element {
  return (
    <Paged items={agent.findings.filter((finding) => placeOf(finding, agent.card) === place)}>
      {({ level, path, message, fix, section }, index) => (
        <div key={index} class={`callout finding ${TONES[level]}`}>
          <Icon name={level} />
          <div>
            <p>
              <code>{path || "The card"}</code> {message}
            </p>
            <small>
              {fix} (§{section})
            </small>
          </div>
        </div>
      )}
    </Paged>
  );
}

function Row({ name, children }: { name: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <div class="row">
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function describeScheme(scheme: SecurityScheme): string {
  const {
    apiKeySecurityScheme: key,
    httpAuthSecurityScheme: http,
    oauth2SecurityScheme: oauth,
    openIdConnectSecurityScheme: oidc,
  } = scheme;
  if (key) return `An API key in the ${key.location} ${key.name}`;
  if (http) return `HTTP ${http.scheme}${http.bearerFormat ? ` (${http.bearerFormat})` : ""}`;
  if (oauth)
    return `OAuth 2.0 by ${Object.entries(oauth.flows)
      .map(([flow, about]) => `${flow}${about && "tokenUrl" in about ? ` at ${about.tokenUrl}` : ""}`)
      .join(", ")}`;
  return oidc ? `OpenID Connect at ${oidc.openIdConnectUrl}` : "A client certificate (mutual TLS)";
}

function describeRequirements(requirements: readonly SecurityRequirement[]): string {
  const all = ({ schemes = {} }: SecurityRequirement): string =>
    Object.entries(schemes)
      .map(([name, { list = [] }]) => (list.length > 0 ? `${name} (${list.join(", ")})` : name))
      .join(" and ") || "nothing";
  return requirements.map(all).join(", or ");
}

function Skill({ agent, skill, index }: { agent: AgentView; skill: AgentSkill; index: number }): JSX.Element {
  const { id, inputModes, outputModes, securityRequirements } = skill;
  return (
    <article class="panel tile">
      <header>
        <h3>{skill.name}</h3>
        <small class="mono">{id}</small>
        {agent.extendedSkills.includes(id) && <Badge tone="busy">Extended card</Badge>}
        <Button aria-label={`Use ${skill.name}`} onClick={() => compose(id)}>
          Use
        </Button>
      </header>
      <p>{skill.description}</p>
      <Tags words={skill.tags} />
      {!!inputModes?.length && <small>Takes {inputModes.join(", ")}</small>}
      {!!outputModes?.length && <small>Gives {outputModes.join(", ")}</small>}
      {!!securityRequirements?.length && <small>Needs {describeRequirements(securityRequirements)}</small>}
      {skill.examples?.map((example) => (
        <button
          type="button"
          class="example"
          key={example}
          onClick={() => composeExample(agent.card, id, example)}
        >
          <Icon name="conversation" />
          {example}
        </button>
      ))}
      {(["input", "output"] as const).map((side) => {
        const schema = skillSchema(agent.card, id, side);
        return (
          schema && (
            <Disclosure key={side} summary={`Schema of the ${side}`}>
              {() => <JsonView value={schema} />}
            </Disclosure>
          )
        );
      })}
      <Findings agent={agent} place={`skill ${index}`} />
    </article>
  );
}

function Overview({ agent }: { agent: AgentView }): JSX.Element {
  const { card, signature, findings, interfaces } = agent;
  const [tone, signed] = SIGNATURES[signature.status];
  const inUse = JSON.stringify(interfaces[via.value]);
  return (
    <>
      <section class="hero">
        <span class="avatar" aria-hidden="true">
          {[...card.name][0]}
        </span>
        <div>
          <h2>{card.name}</h2>
          <p>{card.description}</p>
          <div class="tags">
            {card.version && <Badge tone="neutral">Version {card.version}</Badge>}
            <Badge tone={tone}>{signed}</Badge>
            {findings.length === 0 && <Badge tone="good">No lint findings</Badge>}
            {findings.length > 0 && (
              <Badge tone={findings.some(({ level }) => level === "error") ? "bad" : "attention"}>
                {count(findings.length, "lint finding")}
              </Badge>
            )}
            {card.provider && <Link href={card.provider.url}>{card.provider.organization}</Link>}
            {card.documentationUrl && <Link href={card.documentationUrl}>Documentation</Link>}
          </div>
        </div>
      </section>
      <Findings agent={agent} place="top" />
      <section>
        <h2>Skills</h2>
        {card.skills.length === 0 && <p class="muted">The card lists no skills.</p>}
        <div class="tiles">
          <Paged items={card.skills}>
            {(skill, index) => <Skill key={index} agent={agent} skill={skill} index={index} />}
          </Paged>
        </div>
        <Findings agent={agent} place="skills" />
      </section>
      <section>
        <h2>Interfaces</h2>
        <dl class="panel">
          <Paged items={card.supportedInterfaces}>
            {(entry, index) => (
              <Row key={index} name={interfaceName(entry)}>
                <span class="mono">{entry.url}</span>
                {entry.tenant && <Badge tone="neutral">Tenant {entry.tenant}</Badge>}
                {JSON.stringify(entry) === inUse && <Badge tone="busy">In use</Badge>}
              </Row>
            )}
          </Paged>
        </dl>
        <Findings agent={agent} place="interfaces" />
      </section>
      <section>
        <h2>Capabilities</h2>
        <dl class="panel">
          <Row name="Supports">
            {CAPABILITIES.map(([key, name]) => (
              <Badge key={key} tone={card.capabilities[key] ? "good" : "neutral"}>
                {card.capabilities[key] ? name : `No ${name.toLowerCase()}`}
              </Badge>
            ))}
          </Row>
          <Row name="Takes">
            <Tags words={card.defaultInputModes} />
          </Row>
          <Row name="Gives">
            <Tags words={card.defaultOutputModes} />
          </Row>
          {card.capabilities.extensions?.map(({ uri, description, required }) => (
            <Row key={uri} name={required ? "Required extension" : "Extension"}>
              <span class="mono">{uri}</span>
              <small>{description}</small>
            </Row>
          ))}
        </dl>
        <Findings agent={agent} place="capabilities" />
      </section>
      <section>
        <h2>Security</h2>
        <dl class="panel">
          <Row name="Callers need">
            {describeRequirements(card.securityRequirements ?? []) || "No credentials"}
          </Row>
          {Object.entries(card.securitySchemes ?? {}).map(([name, scheme]) => (
            <Row key={name} name={<span class="mono">{name}</span>}>
              {describeScheme(scheme)}
            </Row>
          ))}
          <Row name="Signature">{signature.detail}</Row>
        </dl>
        <Findings agent={agent} place="security" />
      </section>
    </>
  );
}

/** What the agent says about itself, with what is wrong in that. */
export function CardView({ agent }: { agent: AgentView }): JSX.Element {
  const [isRaw, setRaw] = useState(false);
  const controls = (
    <>
      <Button icon="json" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)}>
        JSON
      </Button>
      <Button icon="refresh" onClick={readAgent}>
        Refresh
      </Button>
    </>
  );
  return (
    <Page title="Card" controls={controls}>
      {isRaw ? <JsonView value={agent.json} shape={{ type: "AgentCard" }} /> : <Overview agent={agent} />}
    </Page>
  );
}
