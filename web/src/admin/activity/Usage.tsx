import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { api, unwrap, type Schemas } from "../../api/client";
import { useSession } from "../../api/session";
import { counted } from "../../lib/words";
import { EmptyCard, Records, Section, Stats, useMore } from "../../manage";
import { Button, Loaded, Notice, Progress } from "../../ui";
import { UserFilter } from "../people/directory";
import {
  DAY,
  dayOf,
  formatCost,
  formatDay,
  NOTHING,
  sumsBy,
  tokensOf,
  UNPRICED,
  type Sum,
} from "./figures";

type Report = Schemas["UsageReport"];

export function Usage() {
  const { name, isAdmin, isOpen } = useSession();
  const [days, setDays] = useState(30);
  const [user, setUser] = useState("");
  const usage = useQuery({
    queryKey: ["usage", days, user],
    staleTime: 0,
    placeholderData: keepPreviousData,
    queryFn: () =>
      unwrap(api.GET("/api/v1/usage", { params: { query: { days, user: user || undefined } } })),
  });
  const filters = (
    <>
      <UserFilter value={user} onChange={setUser} />
      <select
        className="input narrowing"
        aria-label="Period"
        value={days}
        onChange={(event) => setDays(Number(event.target.value))}
      >
        {[7, 30, 90].map((it) => (
          <option key={it} value={it}>
            Last {it} days
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Section
      title={isAdmin ? "Usage and cost" : "Your usage and cost"}
      description="Tokens are the pieces of text that the model reads and writes. Days are in UTC."
      actions={filters}
    >
      <Loaded query={usage} lines={6}>
        {(report) => (
          <>
            {(!user || user === name) && <Budget report={report} name={name} />}
            {report.truncated && (
              <Notice tone="warn">
                There is too much to add up. Choose a shorter period, or one user.
              </Notice>
            )}
            {report.days.length === 0 ? (
              <EmptyCard icon={ChartColumn} title="No usage in this period">
                Each question’s tokens and cost are added up here.
              </EmptyCard>
            ) : (
              <>
                <Totals total={report.total} />
                <DailyBars sums={sumsBy(report.days, "day")} days={days} />
                {isAdmin && !isOpen && !user && <Sums by="user" report={report} />}
                <Sums by="day" report={report} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Totals({ total }: { total: Report["total"] }) {
  const estimated =
    total.estimated_calls > 0 ? `, ${total.estimated_calls.toLocaleString()} estimated` : "";
  return (
    <Stats
      of={[
        {
          name: "Questions",
          value: total.turns.toLocaleString(),
          note: `${counted(total.model_calls, "call")} to the model${estimated}`,
        },
        {
          name: "Tokens",
          value: tokensOf(total).toLocaleString(),
          note: `${total.input_tokens.toLocaleString()} read, ${total.output_tokens.toLocaleString()} written`,
        },
        {
          name: "Cost",
          value: formatCost(total.cost),
          note:
            typeof total.cost === "number" ? "In the currency of the server’s prices" : UNPRICED,
        },
      ]}
    />
  );
}

function Budget({ report: { budget, days }, name }: { report: Report; name: string }) {
  const today = days.filter((it) => it.day === dayOf(Date.now()));
  const { tokens, cost } = sumsBy(today, "user").get(name) ?? NOTHING;
  const meters = [
    { label: "Your tokens today", used: tokens, limit: budget.daily_tokens, format: formatCount },
    { label: "Your cost today", used: cost, limit: budget.daily_cost, format: formatCost },
  ];
  return meters.map(
    ({ label, used, limit, format }) =>
      typeof limit === "number" && (
        <div key={label} className="card padded stack tight">
          <p className="row wrap">
            <span className="grow">{label}</span>
            <span className="muted">
              {format(used)} of {format(limit)}
            </span>
          </p>
          {used !== null && limit > 0 && <Progress label={label} done={used} total={limit} />}
        </div>
      ),
  );
}

const formatCount = (count: number | null) => (count ?? 0).toLocaleString();

const MEASURES = [
  { id: "turns", label: "Questions", format: formatCount },
  { id: "tokens", label: "Tokens", format: formatCount },
  { id: "cost", label: "Cost", format: formatCost },
] as const;

function DailyBars({ sums, days }: { sums: Map<string, Sum>; days: number }) {
  const [chosen, choose] = useState<keyof Sum>("turns");
  // A day of unknown cost has no honest height.
  const measures = MEASURES.filter(({ id }) => [...sums.values()].every((it) => it[id] !== null));
  const { id, label, format } = measures.find((it) => it.id === chosen) ?? MEASURES[0];
  const bars = Array.from({ length: days }, (_, place) => {
    const day = dayOf(Date.now() - (days - 1 - place) * DAY);
    return { day: formatDay(day), value: sums.get(day)?.[id] ?? 0 };
  });
  const most = Math.max(...bars.map((it) => it.value));
  return (
    <div className="card padded stack">
      <div className="row wrap">
        <h3 className="grow unbroken">{label} a day</h3>
        <div className="row measures" role="group" aria-label="What the chart shows">
          {measures.map((it) => (
            <Button
              key={it.id}
              small
              variant="ghost"
              aria-pressed={it.id === id}
              onClick={() => choose(it.id)}
            >
              {it.label}
            </Button>
          ))}
        </div>
      </div>
      <div
        className="daily"
        role="img"
        aria-label={`${label} a day. The table below has the figures.`}
      >
        <div className="daily-scale">
          <span>{format(most)}</span>
          <span>0</span>
        </div>
        <div className="daily-bars">
          {bars.map(({ day, value }) => (
            <div key={day} title={`${day}: ${format(value)}`}>
              {value > 0 && <div style={{ height: `${(value / most) * 100}%` }} />}
            </div>
          ))}
        </div>
        <div className="daily-days">
          {[0, days >> 1, days - 1].map((place) => (
            <span key={place}>{bars[place]?.day}</span>
          ))}
        </div>
      </div>
    </div>
  );
}

function Sums({ by, report }: { by: "day" | "user"; report: Report }) {
  const sums = [...sumsBy(report.days, by)];
  if (by === "user") sums.sort(([, one], [, other]) => other.tokens - one.tokens);
  const [shown, more] = useMore(sums, 15);
  return (
    <>
      <Records<[string, Sum]>
        label={`Usage by ${by}`}
        rows={shown}
        rowKey={([key]) => key}
        columns={[
          by === "day"
            ? { header: "Day", cell: ([day]) => formatDay(day) }
            : { header: "User", cell: ([user]) => user },
          ...MEASURES.map(({ id, label, format }) => ({
            header: label,
            end: true,
            cell: ([, sum]: [string, Sum]) => (
              <span className={sum[id] === null ? "usage-figure muted" : "usage-figure"}>
                {format(sum[id])}
              </span>
            ),
          })),
        ]}
      />
      {more}
    </>
  );
}
