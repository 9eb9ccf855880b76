import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { Finding, Report } from "../../../src/check/report.ts";
import { Button } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { Badge, Empty, Loading, Problem, Tags, type Tone } from "../controls/notices.tsx";
import { Disclosure, Page } from "../controls/page.tsx";
import { count } from "../format.ts";
import { act, agentKey, type Outcome } from "../state/backend.ts";
import { site } from "../state/site.ts";
import { Body, Headers } from "../trace/exchange.tsx";

/** The latest check, which is running while it has no outcome. */
const latest = signal<{ agent: string; revision?: string; outcome?: Outcome<Report> } | undefined>(undefined);

async function run(): Promise<void> {
  const started = { agent: agentKey.value, revision: site.value?.revision };
  latest.value = started;
  const outcome = await act("check", {});
  if (latest.value === started) latest.value = { ...started, outcome };
}

function Failed({ finding }: { finding: Finding }): JSX.Element {
  const { level, exchange = [] } = finding;
  return (
    <article class="panel tile">
      <header>
        <Badge tone={level === "MUST" ? "bad" : "attention"}>{level}</Badge>
        <h3>{finding.title}</h3>
        <small class="source">
          {finding.subject} · §{finding.section} of {finding.specification}
        </small>
      </header>
      <p>{finding.detail}</p>
      {finding.fix && (
        <p class="muted">
          <strong>Fix:</strong> {finding.fix}
        </p>
      )}
      {exchange.length > 0 && (
        <Disclosure summary="What was sent and received">
          {() =>
            exchange.map(({ type, method, url, status, headers, body }, index) => (
              <div class="parts" key={index}>
                <small class="mono">
                  {[type, method, url, status].filter((word) => word !== undefined).join(" ")}
                </small>
                <Headers headers={headers} />
                <Body body={body} />
              </div>
            ))
          }
        </Disclosure>
      )}
    </article>
  );
}

/** Rules that came out alike, each once with the interfaces that it was tried on. */
function Rules({
  findings,
  icon,
}: {
  findings: readonly Finding[];
  icon: "passed" | "skipped";
}): JSX.Element {
  const groups = new Map<string, { finding: Finding; subjects: string[] }>();
  for (const finding of findings) {
    const key = `${finding.rule} ${finding.detail}`;
    groups.set(key, { finding, subjects: [...(groups.get(key)?.subjects ?? []), finding.subject] });
  }
  return (
    <ul class="rules">
      {[...groups].map(([key, { finding, subjects }]) => (
        <li key={key}>
          <Icon name={icon} />
          <div>
            {finding.title}
            <small>{finding.detail}</small>
          </div>
          <Tags words={subjects} />
        </li>
      ))}
    </ul>
  );
}

function ReportView({ report }: { report: Report }): JSX.Element {
  const { summary, findings, incomplete } = report;
  const having = (status: Finding["status"]): Finding[] =>
    findings.filter((finding) => finding.status === status);
  const failed = having("failed").sort((a, b) => a.level.localeCompare(b.level));
  const figures: [number, string, Tone][] = [
    [summary.mustsBroken, "MUSTs broken", "bad"],
    [summary.shouldsBroken, "SHOULDs broken", "attention"],
    [summary.passed, "Passed", "good"],
    [summary.notChecked, "Not checked", "neutral"],
  ];
  return (
    <>
      <dl class="figures">
        {figures.map(([figure, name, tone]) => (
          <div key={name} class={`panel ${figure > 0 ? tone : "neutral"}`}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      {[...(incomplete ? [incomplete.message] : []), ...report.leftRunning].map((text) => (
        <div key={text} class="callout attention">
          <Icon name="warning" />
          <p>{text}</p>
        </div>
      ))}
      {failed.length === 0 && !incomplete && (
        <div class="callout good">
          <Icon name="passed" />
          <p>No rule was broken in {count(report.requests, "request")}.</p>
        </div>
      )}
      {failed.map((finding, index) => (
        <Failed key={index} finding={finding} />
      ))}
      {summary.passed > 0 && (
        <div class="panel">
          <Disclosure summary={<strong>Rules that passed</strong>} open={failed.length === 0}>
            {() => <Rules findings={having("passed")} icon="passed" />}
          </Disclosure>
        </div>
      )}
      {summary.notChecked > 0 && (
        <div class="panel">
          <Disclosure summary={<strong>Rules that could not be checked</strong>}>
            {() => <Rules findings={having("not-checked")} icon="skipped" />}
          </Disclosure>
        </div>
      )}
    </>
  );
}

/** Runs `parley check` on the agent. */
export function CheckView(): JSX.Element {
  const check = latest.value?.agent === agentKey.value ? latest.value : undefined;
  const { result, error } = check?.outcome ?? {};
  return (
    <Page
      title="Check"
      controls={
        check?.outcome && (
          <Button icon="refresh" onClick={run}>
            Run again
          </Button>
        )
      }
    >
      {!check && (
        <Empty icon="shield" title="Does this agent follow the specification?">
          <p>
            This runs <code>parley check</code>: it lints the card, and tries the protocol's rules on each
            interface. It sends real messages, so the agent will run.
          </p>
          <Button look="primary" icon="play" onClick={run}>
            Run the check
          </Button>
        </Empty>
      )}
      {check && !check.outcome && <Loading>Checking the card and each interface</Loading>}
      {result && check?.revision !== site.value?.revision && (
        <div class="callout attention">
          <Icon name="warning" />
          <p>The agent has been reloaded since this check.</p>
        </div>
      )}
      {error && <Problem error={error} />}
      {result && <ReportView report={result} />}
    </Page>
  );
}
