// One request, with its response and frames.

import type { JSX } from "preact";
import type { MessageName } from "../../../src/protocol/fields.ts";
import { isOperation, OPERATIONS } from "../../../src/protocol/operations.ts";
import { explainHeader, shapeOfBody } from "../content/explain.ts";
import { JsonView } from "../content/json.tsx";
import { Verbatim } from "../content/verbatim.tsx";
import { CopyButton } from "../controls/buttons.tsx";
import { Badge, Problem } from "../controls/notices.tsx";
import { Disclosure, Paged } from "../controls/page.tsx";
import { Explained } from "../controls/tooltip.tsx";
import { count, duration, moment, size } from "../format.ts";
import { useRepaint } from "../state/repaint.ts";
import type { Exchange, Timed } from "../state/traffic.ts";
import { tryJson } from "../try-json.ts";
import { type FrameRun, frameRuns } from "./frames.ts";

/** The headers of a request or a response. */
export function Headers({ headers = {} }: { headers?: Readonly<Record<string, string>> }): JSX.Element {
  return (
    <dl class="headers code">
      {Object.entries(headers).map(([name, value]) => {
        const explanation = explainHeader(name);
        return (
          <div key={name}>
            <dt>{explanation ? <Explained explanation={explanation}>{name}</Explained> : name}</dt>
            <dd>{value}</dd>
          </div>
        );
      })}
    </dl>
  );
}

/** A body, as JSON if it is that. `type` is the message that it should hold. */
export function Body({ body, type }: { body: string | undefined; type?: MessageName }): JSX.Element | null {
  if (!body) return null;
  const json = tryJson(body);
  return json === undefined ? (
    <pre class="code">
      <Verbatim text={body} />
    </pre>
  ) : (
    <JsonView value={json} shape={type && shapeOfBody(json, type)} />
  );
}

/** What kind of request it was, how it went, and how long it took. */
export function ExchangeSummary({ exchange }: { exchange: Exchange }): JSX.Element {
  useRepaint();
  const { request, response, open, error, lastAt } = exchange;
  const status = response?.status;
  const isBad = error !== undefined || (status !== undefined && status >= 400);
  const isWebhook = request.type === "webhook";
  return (
    <>
      <strong>{request.operation}</strong>
      {open ? (
        <Badge tone="busy">open</Badge>
      ) : (
        <Badge tone={isBad ? "bad" : "good"}>
          {isWebhook ? "received" : isBad && (status ?? 0) < 400 ? "error" : status || "OK"}
        </Badge>
      )}
      <small>{open || isWebhook ? "" : duration(lastAt - request.at)}</small>
    </>
  );
}

/** What a frame, or a run of chunks, carries and when it came. */
export function RunSummary({
  run: { kind, state, frames },
  since,
}: {
  run: FrameRun;
  since: number;
}): JSX.Element {
  useRepaint();
  return (
    <>
      <span class="mono">{kind}</span>
      <small class="mono">{frames.length > 1 ? `× ${frames.length.toLocaleString("en")}` : state}</small>
      <small class="when">+{duration(frames[0].at - since)}</small>
    </>
  );
}

function Frames({ exchange }: { exchange: Exchange }): JSX.Element {
  useRepaint();
  const since = exchange.request.at;
  const chunk = (frame: Timed, index: number): JSX.Element => (
    <Disclosure
      key={index}
      summary={
        <>
          <span>Chunk {index + 1}</span>
          <small>{size(frame.size)}</small>
          <small class="when">+{duration(frame.at - since)}</small>
        </>
      }
    >
      {() => <Body body={frame.body} type="StreamResponse" />}
    </Disclosure>
  );
  return (
    <div class="frames">
      <Paged items={frameRuns(exchange)}>
        {(run, index) => (
          <Disclosure key={index} summary={<RunSummary run={run} since={since} />}>
            {() =>
              run.frames.length > 1 ? (
                <Paged items={run.frames}>{chunk}</Paged>
              ) : (
                <Body body={run.frames[0].body} type="StreamResponse" />
              )
            }
          </Disclosure>
        )}
      </Paged>
      {exchange.dropped > 0 && (
        <p class="more">
          {count(exchange.dropped, "more frame")} came, and the page had no room to keep them.
        </p>
      )}
    </div>
  );
}

/** Everything about one exchange. */
export function ExchangeDetail({ exchange }: { exchange: Exchange }): JSX.Element {
  useRepaint();
  const { request, response, frames, error } = exchange;
  const { operation, command } = request;
  const types = isOperation(operation)
    ? OPERATIONS[operation]
    : ({ request: "StreamResponse", response: "AgentCard" } as const);
  return (
    <div class="exchange">
      <header>
        <div>
          <h2>{operation}</h2>
          <p class="mono">
            <b>{request.method}</b> {request.url}
          </p>
        </div>
        {command && <CopyButton wide label={`Copy as ${command.program}`} text={() => command.text} />}
      </header>
      {!!command?.variables.length && (
        <small>The command takes its credentials from {command.variables.join(" and ")}.</small>
      )}
      {error && <Problem error={error} />}
      <div class="halves">
        <section aria-label="Request">
          <h3>
            Request{" "}
            <small>
              {moment(request.at)}
              {request.size > 0 && ` · ${size(request.size)}`}
            </small>
          </h3>
          <Headers headers={request.headers} />
          <Body body={request.body} type={types.request} />
        </section>
        {(response || frames.length > 0) && (
          <section aria-label="Response">
            <h3>
              Response{" "}
              <small>
                {response && `status ${response.status || "OK"} after ${duration(response.at - request.at)}`}
                {response?.body && ` · ${size(response.size)}`}
              </small>
            </h3>
            <Headers headers={response?.headers} />
            <Body body={response?.body} type={types.response} />
            {frames.length > 0 && (
              <h3>
                Frames <small>{(frames.length + exchange.dropped).toLocaleString("en")}</small>
              </h3>
            )}
            {frames.length > 0 && <Frames exchange={exchange} />}
          </section>
        )}
      </div>
    </div>
  );
}
