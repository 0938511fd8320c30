import { ChartColumn, Code, Hash, Scissors, SearchX, Table2 } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { ChartPanel } from "../chart/ChartPanel";
import { chooseChart, leadsWithChart, type ChartSpec } from "../chart/choice";
import { counted } from "../lib/words";
import { EmptyState, Tabs, type Tab } from "../ui";
import { describe, exact, isFigure, type Result } from "./columns";
import { DownloadMenu } from "./DownloadMenu";
import { ResultTable } from "./ResultTable";

type View = "chart" | "rows" | "sql";

interface ResultCardProps {
  title: string;
  source: string;
  sql: string;
  result: Result;
  isDoubtful?: boolean;
  allowCostly?: boolean;
  /** The query's conditions, in plain words. */
  filters?: string[];
  sqlPanel?: ReactNode;
}

/** The result must not change while this is mounted. */
export function ResultCard({
  title,
  source,
  sql,
  result: given,
  isDoubtful = false,
  allowCostly,
  filters = [],
  sqlPanel,
}: ResultCardProps) {
  // The rows arrive twice, alone and then in the answer. The first copy keeps the chart still.
  const [result] = useState(given);
  const { rows } = result;
  const columns = useMemo(() => describe(result), [result]);
  const chosen = useMemo(() => chooseChart(rows, columns), [rows, columns]);
  const [changed, setChanged] = useState<ChartSpec>();
  const [view, setView] = useState<View>(() =>
    chosen && leadsWithChart(chosen, rows, columns) ? "chart" : "rows",
  );
  const [hasShownSql, setHasShownSql] = useState(false);
  const chart = changed ?? chosen;
  const figure = isFigure(rows, columns) && !result.truncated ? rows[0] : undefined;

  const tabs: Tab<View>[] = [
    ...(chart ? [{ id: "chart", label: "Chart", icon: ChartColumn } as const] : []),
    figure
      ? { id: "rows", label: "Result", icon: Hash }
      : { id: "rows", label: "Table", icon: Table2 },
    ...(sqlPanel ? [{ id: "sql", label: "SQL", icon: Code } as const] : []),
  ];
  const image = async () =>
    (await import("./image")).imageOf({
      title,
      isDoubtful,
      result,
      columns,
      chart: view === "rows" ? undefined : chart,
    });

  return (
    <div className={isDoubtful ? "result card doubtful" : "result card"}>
      <Tabs
        label="Views of the result"
        tabs={tabs}
        value={view}
        onChange={(next) => {
          setView(next);
          if (next === "sql") setHasShownSql(true);
        }}
        actions={
          view !== "sql" &&
          rows.length > 0 && <DownloadMenu {...{ title, source, sql, allowCostly, image }} />
        }
      >
        {view === "chart" && chosen && chart && (
          <ChartPanel {...{ rows, columns, chosen }} spec={chart} onChange={setChanged} />
        )}
        {view === "rows" &&
          (figure ? (
            <dl className="figures">
              {columns.map(({ place, title, role, format }) => (
                <div key={place}>
                  <dt>{title}</dt>
                  <dd data-role={role} title={exact(figure[place])}>
                    {format(figure[place])}
                  </dd>
                </div>
              ))}
            </dl>
          ) : rows.length > 0 ? (
            <ResultTable result={result} />
          ) : (
            <EmptyState icon={SearchX} title="No rows match">
              The query ran, and nothing in the data meets its conditions.
            </EmptyState>
          ))}
        {hasShownSql && <div hidden={view !== "sql"}>{sqlPanel}</div>}
      </Tabs>
      {view !== "sql" && (rows.length > 1 || result.truncated || filters.length > 0) && (
        <footer className="result-footer">
          {result.truncated ? (
            <span className="row cut">
              <Scissors aria-hidden />
              Only the first {counted(rows.length, "row")}. A CSV or Excel download has them all.
            </span>
          ) : (
            rows.length > 1 && (
              <span>
                {counted(rows.length, "row")}
                {columns.length > 4 && `, ${columns.length} columns`}
              </span>
            )
          )}
          {filters.map((it, place) => (
            <span key={place} className="filter">
              {it}
            </span>
          ))}
        </footer>
      )}
    </div>
  );
}
