import { useInfiniteQuery } from "@tanstack/react-query";
import { ChartNoAxesGantt } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, unwrap, type Schemas } from "../../api/client";
import { useSession } from "../../api/session";
import { formatDuration, formatMoment } from "../../lib/words";
import { EmptyCard, NoMatch, Records, Section } from "../../manage";
import { ErrorState, Skeleton } from "../../ui";
import { UserFilter } from "../people/directory";
import { formatCost, tokensOf } from "./figures";
import { Choice, labelOf, Older, Outcome, PAGED } from "./parts";

export type Trace = Schemas["Trace"];

const OUTCOMES = [
  "answered",
  "needs_clarification",
  "unanswerable",
  "refused",
  "failed",
  "model_failed",
  "cancelled",
];

/** Only the one who asked is shown the question. */
export const titleOf = ({ question, user }: Trace) => question ?? `A question from ${user}`;

export function Traces() {
  const { isAdmin, isOpen } = useSession();
  const [user, setUser] = useState("");
  const [outcome, setOutcome] = useState("");
  const traces = useInfiniteQuery({
    ...PAGED,
    queryKey: ["traces", user, outcome],
    queryFn: ({ pageParam: before }) => {
      const query = { user: user || undefined, outcome: outcome || undefined, before, limit: 50 };
      return unwrap(api.GET("/api/v1/traces", { params: { query } }));
    },
  });
  const rows = traces.data?.pages.flatMap((it) => it.traces);
  const isEveryones = isAdmin && !isOpen;
  const filters = (
    <>
      <UserFilter value={user} onChange={setUser} />
      <Choice
        label="Outcome"
        any="Any outcome"
        options={Object.fromEntries(OUTCOMES.map((it) => [it, labelOf(it)]))}
        value={outcome}
        onChange={setOutcome}
      />
    </>
  );
  return (
    <Section
      title={isAdmin ? "Traces" : "Your traces"}
      description={`Where each answer’s time and tokens went.${isEveryones ? " Other people’s questions stay private." : ""}`}
      actions={filters}
    >
      {!rows ? (
        traces.isError ? (
          <ErrorState error={traces.error} onRetry={() => void traces.refetch()} />
        ) : (
          <Skeleton lines={6} />
        )
      ) : rows.length > 0 ? (
        <TraceTable traces={rows} showsUser={isEveryones} />
      ) : user || outcome ? (
        <NoMatch />
      ) : (
        <EmptyCard icon={ChartNoAxesGantt} title="No traces yet">
          Ask a question, and each of its steps is timed here.
        </EmptyCard>
      )}
      <Older query={traces} />
    </Section>
  );
}

function TraceTable({ traces, showsUser }: { traces: Trace[]; showsUser: boolean }) {
  const question = (trace: Trace) => (
    <>
      <Link href={`/traces/${trace.id}`} className="plain-link clamped">
        {titleOf(trace)}
      </Link>
      <p className="muted small">
        {[formatMoment(trace.started_at), trace.source].filter(Boolean).join(" · ")}
      </p>
    </>
  );
  return (
    <Records<Trace>
      label="Traces"
      rows={traces}
      rowKey={(it) => it.id}
      columns={[
        { header: "Question", cell: question },
        showsUser && { header: "User", minor: true, cell: (it) => it.user },
        { header: "Outcome", cell: (it) => <Outcome outcome={it.outcome} /> },
        {
          header: "Time",
          end: true,
          minor: true,
          cell: (it) => <span className="unbroken">{formatDuration(it.duration_ms)}</span>,
        },
        {
          header: "Tokens",
          end: true,
          minor: true,
          cell: (it) => tokensOf(it.usage).toLocaleString(),
        },
        {
          header: "Cost",
          end: true,
          minor: true,
          cell: ({ usage: { cost } }) => (
            <span className={typeof cost === "number" ? undefined : "muted"}>
              {formatCost(cost)}
            </span>
          ),
        },
      ]}
    />
  );
}
