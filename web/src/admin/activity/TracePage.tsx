import { useQuery } from "@tanstack/react-query";
import { ChartNoAxesGantt, MessageSquare } from "lucide-react";
import { Link } from "wouter";
import { api, ApiError, unwrap, type Schemas } from "../../api/client";
import { counted, formatDuration, formatMoment } from "../../lib/words";
import { BackLink, EmptyCard, Section, Stats } from "../../manage";
import { Loaded } from "../../ui";
import { formatCost, tokensOf, UNPRICED } from "./figures";
import { labelOf, Outcome, PROTOCOLS } from "./parts";
import { titleOf, type Trace } from "./Traces";

type Span = Schemas["TraceSpan"];

const KINDS: Record<Span["kind"], string> = {
  stage: "Querent",
  model: "Model",
  sql: "Database",
  tool: "Tool",
};

const STEPS: Record<string, string> = {
  open: "Open the source",
  queue: "Wait for the model",
  catalog: "Read the schema",
  begin: "Start the turn",
  retrieval: "Find what is relevant",
  check: "Check the query",
  explain: "Explain the result",
  save: "Save the answer",
  replay: "Replay a saved reply",
  draft: "Draft a query",
  explanation: "Write the summary",
  search: "Search the source",
  run_query: "Try a query",
  propose_fact: "Propose a fact",
  query: "Run the query",
  export: "Export the rows",
  probe: "Probe the data",
};

export function TracePage({ id }: { id: string }) {
  const trace = useQuery({
    queryKey: ["trace", id],
    queryFn: () => unwrap(api.GET("/api/v1/answers/{id}/trace", { params: { path: { id } } })),
  });
  return (
    <>
      <BackLink href="/traces">All traces</BackLink>
      {trace.error instanceof ApiError && trace.error.status === 404 ? (
        <EmptyCard icon={ChartNoAxesGantt} title="There is no such trace">
          It has expired, it is someone else’s, or its answer is still on the way.
        </EmptyCard>
      ) : (
        <Loaded query={trace} lines={8}>
          {(trace) => <TraceView trace={trace} />}
        </Loaded>
      )}
    </>
  );
}

function TraceView({ trace }: { trace: Trace }) {
  const { usage, conversation } = trace;
  const facts = [
    trace.user,
    trace.source,
    formatMoment(trace.started_at),
    PROTOCOLS[trace.protocol],
  ];
  return (
    <Section
      title={titleOf(trace)}
      description={
        <span className="row wrap">
          <Outcome outcome={trace.outcome} />
          {facts.filter(Boolean).join(" · ")}
        </span>
      }
      actions={
        conversation &&
        trace.question && (
          <Link href={`~/c/${encodeURIComponent(conversation)}`} className="button">
            <MessageSquare aria-hidden />
            Open the conversation
          </Link>
        )
      }
    >
      <Stats
        of={[
          {
            name: "Time",
            value: formatDuration(trace.duration_ms),
            note: `${counted(usage.model_calls, "call")} to the model`,
          },
          {
            name: "Tokens",
            value: tokensOf(usage).toLocaleString(),
            note: `${usage.input_tokens.toLocaleString()} read, ${usage.output_tokens.toLocaleString()} written${usage.estimated_calls > 0 ? ", partly estimated" : ""}`,
          },
          {
            name: "Cost",
            value: formatCost(usage.cost),
            note: typeof usage.cost === "number" ? undefined : UNPRICED,
          },
        ]}
      />
      <Waterfall trace={trace} />
    </Section>
  );
}

/** Each span, followed by those that it holds. One whose parent was left out stands at the top. */
function nested(spans: Span[], parent = 0, depth = 0): { span: Span; depth: number }[] {
  const parentOf = (span: Span) => (spans.some((it) => it.id === span.parent) ? span.parent : 0);
  return spans
    .filter((it) => it.parent === parent || (parent === 0 && parentOf(it) === 0))
    .flatMap((span) => [{ span, depth }, ...nested(spans, span.id, depth + 1)]);
}

function detailOf({ model, usage, row_count }: Span): string {
  const parts = [
    model,
    usage && counted(tokensOf(usage), "token"),
    typeof usage?.cost === "number" && `cost ${formatCost(usage.cost)}`,
    typeof row_count === "number" && counted(row_count, "row"),
  ];
  return parts.filter(Boolean).join(" · ");
}

function Waterfall({ trace }: { trace: Trace }) {
  const [{ duration_ms, omitted_spans }, spans] = [trace, trace.spans ?? []];
  if (spans.length === 0) return <p className="items-empty">It ended before its first step.</p>;
  const whole = Math.max(1, duration_ms, ...spans.map((it) => it.start_ms + it.duration_ms));
  const percent = (milliseconds: number) => `${(milliseconds / whole) * 100}%`;
  return (
    <div className="card waterfall">
      <div className="span-row span-scale" aria-hidden>
        <span>Step</span>
        <span className="span-ticks">
          {[0, 0.5, 1].map((it) => (
            <span key={it}>{formatDuration(whole * it)}</span>
          ))}
        </span>
        <span className="span-time">Took</span>
      </div>
      <ol aria-label="Steps">
        {nested(spans).map(({ span, depth }) => (
          <li key={span.id} className="span-row">
            <div className="span-name" style={{ paddingLeft: depth * 16 }}>
              <div className="item-title">
                <span>{STEPS[span.name] ?? labelOf(span.name)}</span>
                {span.outcome !== "ok" && <Outcome outcome={span.outcome} />}
              </div>
              <p className="muted">{detailOf(span)}</p>
            </div>
            <div
              className="span-track"
              role="img"
              aria-label={`${KINDS[span.kind]}, from ${formatDuration(span.start_ms)}`}
            >
              <div
                className={`span-kind-${span.kind}`}
                style={{ left: percent(span.start_ms), width: percent(span.duration_ms) }}
              />
            </div>
            <span className="span-time">
              {span.duration_ms < 1 ? "< 1 ms" : formatDuration(span.duration_ms)}
            </span>
          </li>
        ))}
      </ol>
      <div className="row wrap span-legend">
        {Object.entries(KINDS)
          .filter(([kind]) => spans.some((it) => it.kind === kind))
          .map(([kind, label]) => (
            <span key={kind} className="row">
              <span className={`span-kind-${kind}`} />
              {label}
            </span>
          ))}
        {omitted_spans > 0 && <span>{counted(omitted_spans, "further step")} not kept</span>}
      </div>
    </div>
  );
}
