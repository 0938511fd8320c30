import { exact, type Column } from "../answer/columns";

export type ChartKind = "bar" | "line" | "scatter";

export interface ChartSpec {
  kind: ChartKind;
  /** Several make one label, as a first and a last name do. */
  x: Column[];
  y: Column[];
  /** Each of its values gets a colour. */
  series?: Column;
}

export const MOST_BARS = 24;
export const MOST_SERIES = 6;
/** Measures further apart than this would flatten one another on one axis. */
const MOST_SPREAD = 5;

type Rows = unknown[][];

const distinct = (rows: Rows, ...columns: Column[]) =>
  new Set(rows.map((row) => exact(columns.map((it) => row[it.place])))).size;

/** The chart that suits a result's shape, if any does. */
export function chooseChart(rows: Rows, columns: Column[]): ChartSpec | undefined {
  const measures = columns.filter(
    (it) => it.role === "measure" && rows.some((row) => row[it.place] !== null),
  );
  const [first, second] = measures;
  if (rows.length < 2 || !first) return undefined;
  const varying = (role: Column["role"]) =>
    columns.filter((it) => it.role === role && distinct(rows, it) > 1);
  const [times, labels] = [varying("time"), varying("label")];
  const isKey = (...key: Column[]) => distinct(rows, ...key) === rows.length;
  const seriesFor = (x: Column) =>
    [...labels, ...times].find(
      (it) =>
        it !== x &&
        distinct(rows, it) <= MOST_SERIES &&
        isKey(x, it) &&
        distinct(rows, x) <= rows.length * 0.75,
    );
  const y = measuresToDraw(rows, measures);
  const isNamed = labels.some((it) => isKey(it));

  for (const x of isNamed
    ? []
    : times.toSorted((one, other) => distinct(rows, other) - distinct(rows, one))) {
    const kind = distinct(rows, x) > 2 ? "line" : "bar";
    if (isKey(x)) return { kind, x: [x], y };
    const series = seriesFor(x);
    if (series) return { kind, x: [x], y: y.slice(0, 1), series };
  }
  for (const x of isNamed ? [] : labels) {
    const series = seriesFor(x);
    if (series) return { kind: "bar", x: [x], y: y.slice(0, 1), series };
  }
  if (second && rows.length > MOST_BARS * 2) return { kind: "scatter", x: [first], y: [second] };
  const names = labels.filter((it) => /^(first|last) ?name$/i.test(it.title));
  const keys = [
    names,
    ...labels.map((it) => [it]),
    labels.slice(0, 2),
    times.slice(0, 2),
    varying("code").slice(0, 1),
  ];
  const x = keys.find((it) => it.length > 0 && isKey(...it));
  if (x) return { kind: "bar", x, y };
  if (!second) return undefined;
  const isTally =
    rows.length <= MOST_BARS &&
    isKey(first) &&
    rows.every((row) => Number.isInteger(row[first.place]));
  return { kind: isTally ? "bar" : "scatter", x: [first], y: [second] };
}

/** All of them if they share a scale; or else the one that the rows are sorted by, or the last. */
function measuresToDraw(rows: Rows, measures: Column[]): Column[] {
  const values = (column: Column) => rows.map((row) => Number(row[column.place]));
  const peaks = measures.map((it) =>
    values(it).reduce((peak, value) => Math.max(peak, Math.abs(value)), 0),
  );
  // A count and an amount have no unit in common.
  const isAlike = new Set(measures.map((it) => values(it).every(Number.isInteger))).size === 1;
  const isClose = Math.max(...peaks) <= Math.min(...peaks) * MOST_SPREAD;
  if (measures.length <= 3 && isAlike && isClose) return measures;
  const falling = measures.findLast((it) =>
    values(it).every((value, row, all) => value <= (all[row - 1] ?? value)),
  );
  return falling ? [falling] : measures.slice(-1);
}

/** Whether to open on the chart. A list of records reads better as a table. */
export function leadsWithChart(spec: ChartSpec, rows: Rows, columns: Column[]): boolean {
  const undrawn = columns.filter(
    (it) => !spec.x.includes(it) && it !== spec.series && it.role !== "measure",
  );
  const fits = spec.kind !== "bar" || distinct(rows, ...spec.x) <= MOST_BARS * 2;
  return fits && undrawn.length <= 1 && columns.length <= 5 && spec.x[0]?.role !== "code";
}

/** The same data as another kind of chart. A scatter needs a number or a time along each axis. */
export function asKind(
  kind: ChartKind,
  chosen: ChartSpec,
  columns: Column[],
): ChartSpec | undefined {
  if (kind === chosen.kind) return chosen;
  if (kind !== "scatter") {
    const label =
      chosen.kind === "scatter" &&
      columns.find((it) => it.role === (kind === "bar" ? "label" : "time"));
    return { ...chosen, kind, x: label ? [label] : chosen.x };
  }
  const [x, y] = columns.filter((it) => it.role === "measure");
  if (x && y) return { kind, x: [x], y: [y], series: chosen.series };
  return chosen.x.length === 1 && chosen.x[0]?.role === "time" ? { ...chosen, kind } : undefined;
}
