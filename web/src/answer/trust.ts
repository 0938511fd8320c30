import type { Finding } from "../sql/Findings";
import { isSameQuery } from "../sql/tokens";
import type { Answer } from "./feedback";

export const isDoubt = (finding: Finding) => !finding.fixed && finding.severity !== "note";

/** Why the cost gate held a query back, if it did. */
export const costRefusal = (findings: Finding[]) =>
  findings.find((it) => it.code === "too-costly")?.message;

/** The checker's codes, by what they are about. A code that is not here is about the question. */
const SUBJECTS = {
  "Table and column names":
    "unknown-table unknown-column name-as-text ambiguous-column accidental-correlation invalid-query",
  "Joins and double counting":
    "join-off-key cartesian-join outer-join-filtered outer-join-counted fan-out join-not-asked repeated-rows",
  "Filters against stored values":
    "value-not-found value-variants loose-pattern date-mismatch contradiction always-true or-precedence not-in-null nulls-left-out empty-result",
  "Totals, groups and order":
    "numbers-as-text misplaced-aggregate ungrouped-column single-row-groups arbitrary-row integer-division nulls-sort-first tie-at-limit",
};
const QUESTION = "Fit with the question";

export interface Check {
  subject: string;
  outcome: "passed" | "mended" | "doubted" | "unfinished";
}

export function checksOf(findings: Finding[]): Check[] {
  const subjectOf = (code: string) =>
    Object.entries(SUBJECTS).find(([, codes]) => codes.split(" ").includes(code))?.[0] ?? QUESTION;
  const isUnfinished = findings.some((it) => it.code === "unchecked");
  const checks = [...Object.keys(SUBJECTS), QUESTION].map((subject): Check => {
    const own = findings.filter((it) => it.code !== "unchecked" && subjectOf(it.code) === subject);
    return {
      subject,
      outcome: own.some(isDoubt)
        ? "doubted"
        : own.some((it) => it.fixed)
          ? "mended"
          : isUnfinished
            ? "unfinished"
            : "passed",
    };
  });
  return [{ subject: "Only reads the data", outcome: "passed" }, ...checks];
}

/** The model's draft that the mends began from. The server keeps the earliest of equally good drafts. */
export function draftOf({
  attempts,
  findings,
  sql,
}: Pick<Answer, "attempts" | "findings" | "sql">): string | undefined {
  const mends = findings.filter((it) => it.fixed).map((it) => it.code);
  const drafts = attempts.filter(
    (it) => !it.error && mends.every((code) => it.findings.includes(code)),
  );
  const draft = (
    drafts.find((it) => it.findings.every((code) => findings.some((own) => own.code === code))) ??
    drafts.at(-1)
  )?.sql;
  return mends.length > 0 && draft && sql && !isSameQuery(draft, sql) ? draft : undefined;
}
