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

/** The draft that the mends began from. */
export function draftOf({ attempts, sql }: Pick<Answer, "attempts" | "sql">): string | undefined {
  if (!sql) return undefined;
  const winner = attempts.find((it) => isSameQuery(it.mended_sql ?? it.sql ?? "", sql));
  if (winner) return winner.mended_sql ? (winner.sql ?? undefined) : undefined;
  // Older answers have no `mended_sql`.
  const [only, other] = attempts.filter((it) => !it.error);
  return other ? undefined : (only?.sql ?? undefined);
}
