import { expect, test } from "vitest";
import type { Answer } from "./feedback";
import { draftOf } from "./trust";

const attempt = (sql: string, more = {}) =>
  ({ sql, error: null, findings: [], ...more }) as unknown as Answer["attempts"][number];

test("the draft is the attempt whose mend ran, and not an earlier one that was composed", () => {
  const attempts = [
    attempt("SELECT 1", { composed: true }),
    attempt("SELECT nme FROM t", { mended_sql: "SELECT name FROM t" }),
  ];
  expect(draftOf({ attempts, sql: "SELECT name FROM t" })).toBe("SELECT nme FROM t");
  expect(draftOf({ attempts, sql: "SELECT 1" })).toBeUndefined();
});

test("an older answer's only draft is its draft", () => {
  expect(draftOf({ attempts: [attempt("SELECT a")], sql: "SELECT b" })).toBe("SELECT a");
});
