import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, unwrap, type Schemas } from "../../api/client";
import { useDebounced } from "../../lib/debounced";
import { formatDuration } from "../../lib/words";
import { EmptyCard, NoMatch, Properties, Records, Section, useDialog } from "../../manage";
import { Sql } from "../../sql/Sql";
import { Dialog, ErrorState, SearchField, Skeleton } from "../../ui";
import { Choice, labelOf, Older, Outcome, PAGED, PROTOCOLS } from "./parts";

type Entry = Schemas["AuditEntry"];

const ACTIONS: Record<string, string> = {
  ask: "Asked a question",
  sql: "Ran SQL",
  statement: "Queried the database",
  tool: "The model used a tool",
  sign_in: "Sign-in",
  refusal: "Was refused",
  change: "Other change",
  add_source: "Added a source",
  upload: "Uploaded files",
  remove_source: "Removed a source",
  share: "Shared a source",
  unshare: "Stopped sharing",
  set_policy: "Set a policy",
  remove_policy: "Removed a policy",
};

/** A `change` says only which request it was. */
const CHANGES: [RegExp, string][] = [
  [/^POST \S+\/users$/, "Added a user"],
  [/^PATCH \S+\/users\//, "Edited a user"],
  [/^DELETE \S+\/users\//, "Removed a user"],
  [/^POST \S+\/keys$/, "Created a key"],
  [/^DELETE \S+\/keys\//, "Revoked a key"],
  [/\/me\/password$/, "Changed their password"],
  [/\/auth\/logout$/, "Sign-out"],
];

function actionOf({ action, target }: Entry): string {
  const change = CHANGES.find(([request]) => action === "change" && request.test(target ?? ""));
  return change?.[1] ?? ACTIONS[action] ?? labelOf(action);
}

const momentOf = ({ at }: Entry) =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Midnight in the reader's zone, some days after a date field's day. */
function midnight(day: string, later = 0): string | undefined {
  if (!/^[12]\d{3}-\d\d-\d\d$/.test(day)) return undefined;
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + later);
  return moment.toISOString();
}

export function AuditLog() {
  const { dialog, open, close } = useDialog();
  const [actor, setActor] = useState("");
  const [source, setSource] = useState("");
  const [action, setAction] = useState("");
  const [day, setDay] = useState("");
  const filter = {
    actor: useDebounced(actor.trim(), 300) || undefined,
    source: useDebounced(source.trim(), 300) || undefined,
    action: action || undefined,
    since: midnight(day),
    until: midnight(day, 1),
  };
  const log = useInfiniteQuery({
    ...PAGED,
    queryKey: ["audit", filter],
    queryFn: ({ pageParam: before }) =>
      unwrap(api.GET("/api/v1/audit", { params: { query: { ...filter, before, limit: 50 } } })),
  });
  const rows = log.data?.pages.flatMap((it) => it.entries);

  const what = (entry: Entry) => (
    <>
      <button
        type="button"
        className="plain-link"
        onClick={() => open(<EntryDialog entry={entry} onClose={close} />)}
      >
        {actionOf(entry)}
      </button>
      <p className="muted small clamped audit-target">{entry.sql ?? entry.target}</p>
      <p className="muted small phone-only">
        {[entry.actor, momentOf(entry)].filter(Boolean).join(" · ")}
      </p>
    </>
  );
  return (
    <Section
      title="Audit log"
      description="Who ran which SQL, signed in, was refused or changed something. It holds no questions or rows."
    >
      <div className="audit-filters">
        <SearchField
          label="Exact username"
          value={actor}
          onChange={(it) => setActor(it.target.value)}
        />
        <SearchField
          label="Exact source"
          value={source}
          onChange={(it) => setSource(it.target.value)}
        />
        <Choice
          label="Action"
          any="Any action"
          options={ACTIONS}
          value={action}
          onChange={setAction}
        />
        <input
          type="date"
          className="input"
          aria-label="Day"
          value={day}
          onChange={(event) => setDay(event.target.value)}
        />
      </div>
      {!rows ? (
        log.isError ? (
          <ErrorState error={log.error} onRetry={() => void log.refetch()} />
        ) : (
          <Skeleton lines={6} />
        )
      ) : rows.length > 0 ? (
        <Records<Entry>
          label="Audit entries"
          rows={rows}
          rowKey={(it) => it.id}
          columns={[
            {
              header: "When",
              minor: true,
              cell: (it) => <span className="muted small unbroken">{momentOf(it)}</span>,
            },
            {
              header: "Who",
              minor: true,
              cell: (it) => it.actor ?? <span className="muted">Unknown</span>,
            },
            { header: "What", cell: what },
            { header: "Source", minor: true, cell: (it) => it.source },
            { header: "Outcome", cell: (it) => <Outcome outcome={it.outcome} /> },
          ]}
        />
      ) : Object.values(filter).some(Boolean) ? (
        <NoMatch />
      ) : (
        <EmptyCard icon={ScrollText} title="Nothing is recorded yet">
          Each query, sign-in and change appears here.
        </EmptyCard>
      )}
      <Older query={log} />
      {dialog}
    </Section>
  );
}

function EntryDialog({ entry, onClose }: { entry: Entry; onClose: () => void }) {
  const { target, status, answer_id, request_id } = entry;
  return (
    <Dialog wide title={actionOf(entry)} description={momentOf(entry)} onClose={onClose}>
      <Properties
        of={{
          Who: entry.actor ?? "Nobody who was signed in",
          Outcome: <Outcome outcome={entry.outcome} />,
          Source: entry.source,
          Target: target && <code>{target}</code>,
          "HTTP status": status,
          Through: PROTOCOLS[entry.protocol] ?? entry.protocol,
          Address: entry.address,
          Took: formatDuration(entry.latency_ms),
          Request: request_id && <code>{request_id}</code>,
          Answer: answer_id && <Link href={`/traces/${answer_id}`}>See its trace</Link>,
        }}
      />
      {entry.sql && <Sql sql={entry.sql} />}
    </Dialog>
  );
}
