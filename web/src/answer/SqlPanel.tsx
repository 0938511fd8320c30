import { useMutation } from "@tanstack/react-query";
import { BadgeCheck, Pencil, Play, Square } from "lucide-react";
import { useRef, useState } from "react";
import { api, unwrap } from "../api/client";
import { reveal } from "../lib/reveal";
import { useStored } from "../lib/stored";
import { sentence, withoutFlags } from "../lib/words";
import type { Finding } from "../sql/Findings";
import { Sql } from "../sql/Sql";
import { SqlEditor } from "../sql/SqlEditor";
import { isSameQuery, laidOut, rangeOf } from "../sql/tokens";
import { Boundary, Button, CopyButton, ErrorNotice, Notice, toastError } from "../ui";
import { giveFeedback, type Answer } from "./feedback";
import { ResultCard } from "./ResultCard";
import { costRefusal, isDoubt } from "./trust";

interface SqlPanelProps {
  question: string;
  source: string;
  sql: string;
  findings: Finding[];
  /** Absent while it is on its way. */
  answer?: Answer;
}

export function SqlPanel({ question, source, sql, findings, answer }: SqlPanelProps) {
  const [draft, setDraft] = useStored(`sql.${answer?.id}`, "tab");
  const [isEditing, setEditing] = useState(draft !== "");
  const stopper = useRef<AbortController>(null);
  const run = useMutation({
    mutationFn: (body: { sql: string; allow_costly?: boolean }) => {
      stopper.current?.abort();
      stopper.current = new AbortController();
      return unwrap(
        api.POST("/api/v1/sql", {
          body: { source, check: true, ...body },
          signal: stopper.current.signal,
        }),
      );
    },
  });
  const stop = () => {
    run.reset();
    stopper.current?.abort();
  };
  const verify = useMutation({
    mutationFn: async (right: string) =>
      answer &&
      giveFeedback(
        answer,
        answer.ran && isSameQuery(right, sql)
          ? { verdict: "right" }
          : { verdict: "wrong", sql: right },
      ),
    onError: toastError,
  });
  const verifyButton = (right: string, disabled: boolean) => (
    <Button
      small
      variant="ghost"
      icon={BadgeCheck}
      busy={verify.isPending}
      disabled={disabled}
      onClick={() => verify.mutate(right)}
    >
      Save as verified
    </Button>
  );

  if (!isEditing) {
    const marks = findings.flatMap((it) => (it.span && !it.fixed ? rangeOf(sql, it.span) : []));
    const edit = () => {
      setDraft(laidOut(sql));
      setEditing(true);
    };
    return (
      <div className="sql-panel stack tight">
        <Sql sql={sql} marks={marks} markAs="doubted" />
        <div className="row">
          <Button small icon={Pencil} disabled={!answer} onClick={edit}>
            Edit
          </Button>
          {verifyButton(sql, !answer?.ran)}
          <span className="grow" />
          <CopyButton label="Copy the SQL" text={sql} />
        </div>
      </div>
    );
  }

  const ran = run.data;
  const hasRun = ran?.status === "answered" && run.variables?.sql === draft;
  const runDraft = () => draft.trim() && run.mutate({ sql: draft });
  const discard = () => {
    stop();
    setDraft("");
    setEditing(false);
  };
  const costly = ran && costRefusal(ran.findings);
  return (
    <div className="sql-panel stack tight">
      <Boundary>
        <SqlEditor
          label="SQL"
          checked
          autoFocus
          source={source}
          value={draft}
          onChange={setDraft}
          onRun={runDraft}
        />
      </Boundary>
      <div className="row wrap">
        <Button
          small
          variant="primary"
          icon={Play}
          title="Ctrl+Enter"
          busy={run.isPending}
          disabled={!draft.trim()}
          onClick={runDraft}
        >
          Run
        </Button>
        {run.isPending ? (
          <Button small variant="ghost" icon={Square} onClick={stop}>
            Stop
          </Button>
        ) : (
          verifyButton(draft, !hasRun)
        )}
        <span className="grow" />
        <Button small variant="ghost" onClick={discard}>
          Discard
        </Button>
      </div>
      <ErrorNotice error={run.error} />
      {ran?.status === "answered" && (
        <section
          key={run.submittedAt}
          ref={reveal}
          className="stack tight edited"
          aria-label="The result of your query"
        >
          <h3>{hasRun ? "The result of your query" : "The result of your last run"}</h3>
          <ResultCard
            title={question}
            source={source}
            sql={ran.sql}
            result={ran}
            isDoubtful={ran.findings.some((it) => isDoubt({ ...it, fixed: false }))}
            allowCostly={run.variables?.allow_costly}
          />
          {ran.assumptions?.map((it) => (
            <p key={it} className="small muted">
              {sentence(withoutFlags(it))}
            </p>
          ))}
        </section>
      )}
      {ran && ran.status !== "answered" && (
        <Notice
          tone={costly ? "warn" : "bad"}
          title={ran.status === "refused" ? "The query was not run" : "The query failed"}
          action={
            costly && (
              <Button
                small
                onClick={() =>
                  run.mutate({ sql: run.variables?.sql ?? ran.sql, allow_costly: true })
                }
              >
                Run anyway
              </Button>
            )
          }
        >
          {sentence(costly ?? ran.message ?? "")}
        </Notice>
      )}
    </div>
  );
}
