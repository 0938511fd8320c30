import { expect, test } from "vitest";
import { describe } from "../answer/columns";
import { asKind, chooseChart, leadsWithChart, MOST_BARS } from "./choice";
import { captionOf, plotOf } from "./plot";

function chartOf(names: string, rows: unknown[][]) {
  const columns = describe(
    {
      columns: names.split(" ").map((name) => ({ name, type: "unknown" })),
      rows,
      truncated: false,
    },
    "en-US",
  );
  return { columns, spec: chooseChart(rows, columns) };
}

function drawn(names: string, rows: unknown[][]) {
  const { columns, spec } = chartOf(names, rows);
  if (!spec) throw new Error("no chart");
  return { columns, spec, plot: plotOf(spec, rows) };
}

const many = (count: number, row: (place: number) => unknown[]) =>
  Array.from({ length: count }, (_, it) => row(it));

// prettier-ignore
test.each<[string, string, unknown[][], string | undefined]>([
  ["a breakdown", "country sales", [["A", 3], ["B", 2]], "bar: Sales by country"],
  ["months", "month sales", many(4, (it) => [`2024-0${it + 1}`, it]), "line: Sales by month"],
  ["years", "year sales", many(4, (it) => [2020 + it, it]), "line: Sales by year"],
  ["two years", "year sales", [[2023, 1], [2024, 2]], "bar: Sales by year"],
  ["years for each kind", "year kind sales", many(6, (it) => [2020 + (it >> 1), "ab"[it % 2], it]), "line: Sales by year and kind"],
  ["two breakdowns", "city kind sales", many(6, (it) => ["xyz"[it >> 1], "ab"[it % 2], it]), "bar: Sales by city and kind"],
  ["two measures", "seconds price", many(9, (it) => [it * 1.5, it % 3]), "scatter: Price against seconds"],
  ["a tally", "stars reviews", many(5, (it) => [it + 1, it * 7]), "bar: Reviews by stars"],
  ["people", "id first_name last_name spent", [[1, "A", "X", 9], [2, "B", "Y", 8]], "bar: Spent by first name and last name"],
  ["named things with a date", "title on price", many(4, (it) => [`T${it}`, `2024-01-0${it + 1}`, it]), "bar: Price by title"],
  ["one scale", "kind won lost", [["A", 3, 4], ["B", 2, 5]], "bar: Won and lost by kind"],
  ["two scales", "kind sales orders", [["A", 900, 4], ["B", 800, 5]], "bar: Sales by kind"],
  ["two units", "kind orders sales", [["A", 4, 9.5], ["B", 5, 8.5]], "bar: Sales by kind"],
  ["one row", "country sales", [["A", 3]], undefined],
  ["no measure", "id name", [[1, "A"], [2, "B"]], undefined],
  ["repeated labels", "kind price", [["A", 1], ["A", 2], ["B", 3]], undefined],
])("the chart for %s", (_, names, rows, expected) => {
  const { spec } = chartOf(names, rows);
  expect(spec && `${spec.kind}: ${captionOf(spec)}`).toBe(expected);
});

test("a long list opens as a table, and its chart knows that it is cut", () => {
  const rows = many(200, (it) => [`Name ${it}`, it]);
  const { spec, columns, plot } = drawn("name sales", rows);
  expect(leadsWithChart(spec, rows, columns)).toBe(false);
  expect([plot.labels.size, plot.total]).toEqual([MOST_BARS, 200]);
  expect(asKind("scatter", spec, columns)).toBeUndefined();
});

test("a line runs forward in true time, and draws no zero for an empty cell", () => {
  const { plot } = drawn("month sales", [
    ["2024-12", 3],
    ["2024-02", null],
    ["2024-01", 1],
  ]);
  expect(plot.series[0]?.points.map(({ x, y }) => [x, y])).toEqual([
    [Date.UTC(2024, 0), 1],
    [Date.UTC(2024, 11), 3],
  ]);
});

test("grouped bars share their label's place", () => {
  const { plot } = drawn(
    "city kind sales",
    many(4, (it) => ["xy"[it >> 1], "ab"[it % 2], it]),
  );
  expect(plot.series.map((it) => [it.name, it.points.map((point) => point.x)])).toEqual([
    ["a", [0, 1]],
    ["b", [0, 1]],
  ]);
});
