import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { ResultTable } from "../answer/ResultTable";
import { api, unwrap } from "../api/client";
import type { Source } from "../api/sources";
import { counted, sentence } from "../lib/words";
import { SqlEditor, type SqlEditorProps } from "../sql/SqlEditor";
import { Button, Loaded, Notice } from "../ui";

export function SqlField({ hint, ...editor }: SqlEditorProps & { hint?: string }) {
  return (
    <div className="field">
      <span className="sql-label" aria-hidden>
        {editor.label}
      </span>
      <SqlEditor {...editor} />
      {hint && <p className="field-hint">{hint}</p>}
    </div>
  );
}

/** A whole query, which can be tried before it is saved. */
export function QueryField({
  source,
  value,
  onChange,
}: Pick<SqlEditorProps, "value" | "onChange"> & { source: Source }) {
  const [trial, setTrial] = useState({ sql: "", count: 0 });
  const run = () => setTrial({ sql: value, count: trial.count + 1 });
  return (
    <>
      <SqlField checked label="Query" source={source.name} onRun={run} {...{ value, onChange }} />
      <div className="row">
        <Button small icon={Play} disabled={!value.trim()} onClick={run}>
          Try it
        </Button>
      </div>
      {trial.sql.trim() && trial.sql === value && (
        <QueryRows key={trial.count} source={source} sql={value} />
      )}
    </>
  );
}

/** Runs the query when it is first shown. */
export function QueryRows({ source, sql }: { source: Source; sql: string }) {
  const result = useQuery({
    queryKey: ["rows", source.id, sql],
    gcTime: 0,
    refetchOnMount: "always",
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    queryFn: ({ signal }) =>
      unwrap(api.POST("/api/v1/sql", { body: { source: source.id, sql }, signal })),
  });
  return (
    <Loaded query={result}>
      {(result) =>
        result.status !== "answered" ? (
          <Notice tone="bad" title="It did not run">
            {sentence(result.message ?? "")}
          </Notice>
        ) : result.rows.length === 0 ? (
          <p className="items-empty">There are no rows.</p>
        ) : (
          <div className="query-rows card">
            <ResultTable result={result} />
            <p className="muted small">
              {result.truncated && "The first "}
              {counted(result.rows.length, "row")}
            </p>
          </div>
        )
      }
    </Loaded>
  );
}
