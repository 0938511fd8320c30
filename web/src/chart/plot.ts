import { exact, isNull, timeOf } from "../answer/columns";
import { MOST_BARS, type ChartSpec } from "./choice";

export interface Point {
  x: number;
  y: number;
  /** The row's own words for `x` and `y`. */
  label: string;
  value: string;
}

export interface Plot {
  series: { name: string; points: Point[] }[];
  /** The label at each `x`, in order along the axis. */
  labels: Map<number, string>;
  /** How many bars there would be if all were drawn. */
  total: number;
}

/** The rows as points. A row with no number is left out, and never drawn as zero. */
export function plotOf({ kind, x, y, series }: ChartSpec, rows: unknown[][]): Plot {
  const axis = x.length === 1 ? x[0] : undefined;
  const isContinuous = kind !== "bar" && (axis?.role === "time" || axis?.role === "measure");
  const labels = new Map<number, string>();
  const groups = new Map<string, number>();
  const drawn = new Map<string, Plot["series"][number]>();
  let total = 0;

  for (const row of rows) {
    const label = x
      .map((it) => (isNull(row[it.place]) ? "No value" : it.format(row[it.place])))
      .join(" ");
    const key = exact(x.map((it) => row[it.place]));
    const cell = axis && row[axis.place];
    const place = isContinuous
      ? (timeOf(cell) ?? Number(cell ?? NaN))
      : ((series && groups.get(key)) ?? total++);
    groups.set(key, place);
    if (!Number.isFinite(place) || (kind === "bar" && place >= MOST_BARS)) continue;
    labels.set(place, label);
    for (const measure of y) {
      const [id, name] = series
        ? [exact(row[series.place]), series.format(row[series.place])]
        : [String(measure.place), measure.title];
      const own = drawn.get(id) ?? { name, points: [] };
      drawn.set(id, own);
      const value = Number(row[measure.place] ?? NaN);
      if (Number.isFinite(value))
        own.points.push({ x: place, y: value, label, value: measure.format(row[measure.place]) });
    }
  }
  drawn.forEach((it) => it.points.sort((one, other) => one.x - other.x));
  return {
    series: [...drawn.values()],
    labels: new Map([...labels].sort((one, other) => one[0] - other[0])),
    total,
  };
}

/** Long names read better beside their bars than under them. */
export function isHorizontal({ kind, x }: ChartSpec): boolean {
  return kind === "bar" && x[0]?.role !== "time" && x[0]?.role !== "measure";
}

export function heightOf(spec: ChartSpec, { labels, series }: Plot): number {
  const band = series.length > 1 ? 12 + series.length * 12 : labels.size > 12 ? 24 : 32;
  return isHorizontal(spec) ? labels.size * band + (series.length > 1 ? 70 : 12) : 300;
}

export function captionOf({ kind, x, y, series }: ChartSpec): string {
  const names = (columns: typeof x) =>
    columns
      .map((it) => it.title.replace(/^\p{Lu}(?=\p{Ll})/u, (start) => start.toLowerCase()))
      .join(" and ");
  const caption = `${names(y)} ${kind === "scatter" ? "against" : "by"} ${names(series ? [...x, series] : x)}`;
  return caption.charAt(0).toUpperCase() + caption.slice(1);
}
