import { expect, test } from "vitest";
import { differences, isSameQuery, laidOut, rangeOf, type Range } from "./tokens";

const texts = (sql: string, ranges: Range[]) => ranges.map((it) => sql.slice(it.from, it.to));

test("a query is broken before its clauses, and nowhere else", () => {
  const sql =
    "SELECT LEFT(a, 1), EXTRACT(year FROM d) FROM t LEFT JOIN u ON x WHERE b = ' from  here ' AND c IN (SELECT c FROM v)";
  expect(laidOut(sql).split("\n")).toEqual([
    "SELECT LEFT(a, 1), EXTRACT(year FROM d)",
    "FROM t",
    "LEFT JOIN u ON x",
    "WHERE b = ' from  here ' AND c IN (SELECT c",
    "  FROM v)",
  ]);
  expect(isSameQuery(laidOut(sql), `${sql};`)).toBe(true);
  expect(isSameQuery("SELECT 'a b'", "SELECT 'a  b'")).toBe(false);
});

test.each([
  "SELECT 'a\\' FROM b' FROM t",
  "SELECT $$a FROM b$$ FROM t",
  "SELECT 1\n  FROM t WHERE x",
])("%j is left as it is", (sql) => {
  expect(laidOut(sql)).toBe(sql);
});

test("a span in bytes finds its text", () => {
  const sql = "SELECT 'é😀', nme";
  expect(texts(sql, [rangeOf(sql, { start: 17, end: 20 })])).toEqual(["nme"]);
});

test("a mend's changes are found", () => {
  const [before, after] = [
    "SELECT a FROM t WHERE c = 'brazil'",
    "SELECT DISTINCT a FROM t WHERE c = 'Brazil' LIMIT 5",
  ];
  const [removed, added] = differences(before, after);
  expect(texts(before, removed)).toEqual(["'brazil'"]);
  expect(texts(after, added)).toEqual(["DISTINCT", "'Brazil' LIMIT 5"]);
});
