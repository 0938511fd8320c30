import {
  BadgeCheck,
  Check,
  ChevronDown,
  CircleDashed,
  Shield,
  ShieldAlert,
  ShieldCheck,
  TriangleAlert,
  Wrench,
} from "lucide-react";
import { useId, useState, type ReactNode } from "react";
import { Link } from "wouter";
import { reveal } from "../lib/reveal";
import { counted, formatDuration } from "../lib/words";
import { Findings } from "../sql/Findings";
import { Sql } from "../sql/Sql";
import { differences } from "../sql/tokens";
import { Badge } from "../ui";
import type { Answer } from "./feedback";
import { checksOf, draftOf, isDoubt } from "./trust";

const LEVELS = {
  verified: {
    tone: "good",
    icon: BadgeCheck,
    label: "Verified",
    meaning: "A person confirmed this query for this question, so no model was asked.",
  },
  high: {
    tone: "good",
    icon: ShieldCheck,
    label: "High confidence",
    meaning:
      "The query was checked against your data, and nothing is in doubt. A check cannot tell whether it is what you meant.",
  },
  medium: {
    tone: "neutral",
    icon: Shield,
    label: "Medium confidence",
    meaning:
      "The checks had something to mend or to point out. See that the query is what you meant.",
  },
  low: {
    tone: "warn",
    icon: ShieldAlert,
    label: "Low confidence",
    meaning: "The query has a fault that could not be mended, or leaves out part of the question.",
  },
} as const;

const SMALL_MODEL =
  "The checks found no fault, but a small model can misread a question. See that the query is what you meant.";

const OUTCOMES = {
  passed: { icon: Check, words: "nothing found" },
  mended: { icon: Wrench, words: "mended" },
  doubted: { icon: TriangleAlert, words: "in doubt" },
  unfinished: { icon: CircleDashed, words: "not fully checked" },
};

/** A line on how far to trust an answer, which opens into the reasons. `children` end the line. */
export function TrustPanel({ answer, children }: { answer: Answer; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const id = useId();
  const level =
    LEVELS[answer.verified && answer.confidence !== "low" ? "verified" : answer.confidence];
  const mends = answer.findings.filter((it) => it.fixed);
  const open = answer.findings.filter((it) => !it.fixed);
  const notes = open.filter((it) => !isDoubt(it));
  const gist = [
    open.length > notes.length && counted(open.length - notes.length, "doubt"),
    mends.length > 0 && `${counted(mends.length, "mistake")} mended`,
    notes.length > 0 && counted(notes.length, "note"),
    answer.citations.length > 0 && !answer.verified && counted(answer.citations.length, "citation"),
  ].filter(Boolean);
  const draft = draftOf(answer);

  return (
    <>
      <div className="trust-bar">
        <button
          type="button"
          className="trust-toggle"
          aria-expanded={isOpen}
          aria-controls={isOpen ? id : undefined}
          onClick={() => setOpen(!isOpen)}
        >
          <Badge tone={level.tone} icon={level.icon}>
            {level.label}
          </Badge>
          <span>{gist.join(" · ") || "What was checked"}</span>
          <ChevronDown aria-hidden />
        </button>
        {children}
      </div>
      {isOpen && (
        <div ref={reveal} id={id} className="trust card">
          <section>
            <h3>What was checked</h3>
            <p className="muted">
              {level === LEVELS.medium && answer.findings.length === 0
                ? SMALL_MODEL
                : level.meaning}
            </p>
            <ul className="checks">
              {checksOf(answer.findings).map(({ subject, outcome }) => {
                const { icon: Icon, words } = OUTCOMES[outcome];
                return (
                  <li key={subject} className={outcome}>
                    <Icon aria-hidden />
                    <span>
                      {subject}
                      <span className={outcome === "passed" ? "visually-hidden" : "muted"}>
                        : {words}
                      </span>
                    </span>
                  </li>
                );
              })}
            </ul>
          </section>
          {mends.length > 0 && (
            <section>
              <h3>What was mended</h3>
              <Findings findings={mends} />
              {draft && answer.sql && <BeforeAndAfter before={draft} after={answer.sql} />}
            </section>
          )}
          {open.length > 0 && (
            <section>
              <h3>Worth knowing</h3>
              <Findings findings={open} />
            </section>
          )}
          {answer.citations.length > 0 && (
            <section>
              <h3>What it drew on</h3>
              <ul className="citations">
                {answer.citations.map(({ id, kind, name, text, origin }) => (
                  <li key={id}>
                    <Badge>{kind === "example" ? "verified query" : kind}</Badge>
                    <p>
                      {name && <strong>{name} </strong>}
                      {text !== name && text} {origin && <span className="muted">({origin})</span>}
                    </p>
                  </li>
                ))}
              </ul>
            </section>
          )}
          <footer>
            {provenance(answer)} · <Link href={`/admin/traces/${answer.id}`}>Trace</Link>
          </footer>
        </div>
      )}
    </>
  );
}

function BeforeAndAfter({ before, after }: { before: string; after: string }) {
  const [removed, added] = differences(before, after);
  return (
    <div className="before-after">
      <figure>
        <figcaption>Before: the draft</figcaption>
        <Sql sql={before} marks={removed} markAs="removed" />
      </figure>
      <figure>
        <figcaption>After: the query that ran</figcaption>
        <Sql sql={after} marks={added} markAs="added" />
      </figure>
    </div>
  );
}

function provenance({ model, attempts, tool_uses = [], usage, timings_ms }: Answer): string {
  const tokens = usage.input_tokens + usage.output_tokens;
  return [
    `Answered in ${formatDuration(timings_ms.total)}`,
    usage.model_calls > 0 && model,
    attempts.length > 1 && `the best of ${attempts.length} drafts`,
    tool_uses.length > 0 && `${counted(tool_uses.length, "look")} at the data first`,
    tokens > 0 && counted(tokens, "token"),
  ]
    .filter(Boolean)
    .join(" · ");
}
