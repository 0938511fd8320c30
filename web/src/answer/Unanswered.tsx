import { CircleHelp, RotateCcw, ShieldBan } from "lucide-react";
import { sentence } from "../lib/words";
import { Findings } from "../sql/Findings";
import { Button, Notice } from "../ui";
import type { Answer } from "./feedback";
import { SqlPanel } from "./SqlPanel";
import { costRefusal } from "./trust";

interface UnansweredProps {
  question: string;
  source: string;
  answer: Answer;
  /** Only the last turn of a conversation can be replied to. */
  onAsk?: (question: string, allowCostly?: boolean) => void;
}

/** An answer that asks back, declines or failed. */
export function Unanswered({ question, source, answer, onAsk }: UnansweredProps) {
  const { status, sql, findings, choices = [] } = answer;
  const message = sentence(answer.message ?? "");
  const costly = costRefusal(findings);
  return (
    <>
      {status === "needs_clarification" && (
        <p className="summary" dir="auto">
          {message}
        </p>
      )}
      {status === "unanswerable" && (
        <Notice icon={CircleHelp} title="This data cannot answer that">
          {message}
        </Notice>
      )}
      {status === "refused" && (
        <Notice
          tone="warn"
          icon={ShieldBan}
          title={costly ? "This query would be heavy work" : undefined}
          action={
            costly &&
            onAsk && (
              <Button small onClick={() => onAsk(question, true)}>
                Run anyway
              </Button>
            )
          }
        >
          {costly ? `${sentence(costly)} Ask something narrower, or run it anyway.` : message}
        </Notice>
      )}
      {status === "failed" && (
        <Notice
          tone="bad"
          title="No query worked"
          action={
            onAsk && (
              <Button small icon={RotateCcw} onClick={() => onAsk(question)}>
                Retry
              </Button>
            )
          }
        >
          {message}
        </Notice>
      )}
      {choices.length > 0 && (
        <div className="choices" role="group" aria-label="Replies">
          {choices.map((it) => (
            <button
              key={it}
              type="button"
              className="choice"
              disabled={!onAsk}
              onClick={() => onAsk?.(it)}
            >
              {it}
            </button>
          ))}
        </div>
      )}
      {sql && (
        <details className="disclosure">
          <summary>The query that was tried</summary>
          <div className="stack tight">
            {!costly && findings.length > 0 && <Findings findings={findings} />}
            <div className="card">
              <SqlPanel {...{ question, source, sql, findings, answer }} />
            </div>
          </div>
        </details>
      )}
    </>
  );
}
