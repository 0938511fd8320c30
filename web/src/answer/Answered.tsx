import { Info } from "lucide-react";
import { sentence, withoutFlags } from "../lib/words";
import type { Finding } from "../sql/Findings";
import { Notice, Spinner } from "../ui";
import "./answer.css";
import type { Result } from "./columns";
import type { Answer, Verdict } from "./feedback";
import { FeedbackButtons } from "./FeedbackButtons";
import { Proposal } from "./Proposal";
import { ResultCard } from "./ResultCard";
import { SqlPanel } from "./SqlPanel";
import { isDoubt } from "./trust";
import { TrustPanel } from "./TrustPanel";

interface AnsweredProps {
  question: string;
  source: string;
  summary: string;
  sql?: string | null;
  result?: Result;
  findings: Finding[];
  /** Absent while it is on its way. */
  answer?: Answer;
  verdict?: Verdict | null;
}

export function Answered({
  question,
  source,
  summary,
  sql,
  result,
  findings,
  answer,
  verdict,
}: AnsweredProps) {
  const doubts = findings.filter(isDoubt);
  const reasons =
    result?.rows.length === 0
      ? findings.filter(
          (it) => it.code === "empty-result" && !isDoubt(it) && !summary.includes(it.message),
        )
      : [];
  const caveats = [...reasons.map((it) => it.message), ...(answer?.assumptions ?? [])];
  const sqlPanel = sql && <SqlPanel {...{ question, source, sql, findings, answer }} />;
  return (
    <>
      {doubts.length > 0 && (
        <Notice tone="warn" title="This answer may be wrong">
          <ul className="doubts">
            {doubts.map((it, place) => (
              <li key={place}>{sentence(it.message)}</li>
            ))}
          </ul>
        </Notice>
      )}
      {summary ? (
        <p className="summary" dir="auto">
          {result?.truncated ? withoutFlags(summary) : summary}
        </p>
      ) : (
        !answer && (
          <p className="summary row muted">
            <Spinner />
            Explaining the result
          </p>
        )
      )}
      {sql &&
        (result ? (
          <ResultCard
            title={question}
            {...{ source, sql, result, sqlPanel }}
            isDoubtful={doubts.length > 0}
            filters={answer?.filters}
          />
        ) : (
          <div className="card">{sqlPanel}</div>
        ))}
      {caveats.length > 0 && (
        <ul className="assumptions" aria-label="Assumptions">
          {caveats.map((it, place) => (
            <li key={place}>
              <Info aria-hidden />
              {sentence(withoutFlags(it))}
            </li>
          ))}
        </ul>
      )}
      {answer?.sql && (
        <TrustPanel answer={answer}>
          <FeedbackButtons {...{ answer, source, verdict }} />
        </TrustPanel>
      )}
      {answer?.proposals?.map((it) => (
        <Proposal key={it.id} memory={it} />
      ))}
    </>
  );
}
