import { ChartBar, ChartLine, ChartScatter, SlidersHorizontal } from "lucide-react";
import { lazy, Suspense, useMemo } from "react";
import type { Column } from "../answer/columns";
import { Boundary, IconButton, Menu, Skeleton } from "../ui";
import { asKind, type ChartSpec } from "./choice";
import { captionOf, heightOf, plotOf } from "./plot";

const Canvas = lazy(() => import("./Canvas"));

const KINDS = [
  { kind: "bar", label: "Bars", icon: ChartBar },
  { kind: "line", label: "Line", icon: ChartLine },
  { kind: "scatter", label: "Scatter", icon: ChartScatter },
] as const;

interface ChartPanelProps {
  rows: unknown[][];
  columns: Column[];
  /** What the result's shape suggested. */
  chosen: ChartSpec;
  spec: ChartSpec;
  onChange: (spec: ChartSpec) => void;
}

export function ChartPanel({ rows, columns, chosen, spec, onChange }: ChartPanelProps) {
  const plot = useMemo(() => plotOf(spec, rows), [spec, rows]);
  const measures = columns.filter((it) => it.role === "measure");
  const axes = columns.filter(
    (it) =>
      it !== spec.series &&
      (spec.kind !== "scatter" || it.role === "measure" || it.role === "time"),
  );
  const together =
    measures.length > 1 && measures.length <= 6 && !spec.series && spec.kind !== "scatter"
      ? [measures]
      : [];
  const choices = [
    ...[...measures.map((it) => [it]), ...together].map((y) => ({
      label: `Show ${y.length > 1 ? "all of them" : y[0]?.title}`,
      checked: y.length === spec.y.length && y.every((it) => spec.y.includes(it)),
      onSelect: () => onChange({ ...spec, y }),
    })),
    ...axes
      .filter((it) => spec.y.length > 1 || it !== spec.y[0])
      .map((x, place) => ({
        label: `By ${x.title}`,
        separated: place === 0,
        checked: spec.x.includes(x),
        onSelect: () => onChange({ ...spec, x: [x] }),
      })),
  ];

  return (
    <div className="chart-panel">
      <div className="row chart-bar">
        <p className="grow small muted">
          {captionOf(spec)}
          {spec.kind === "bar" &&
            plot.total > plot.labels.size &&
            ` · the first ${plot.labels.size} of ${plot.total.toLocaleString()}`}
        </p>
        <div className="row chart-kinds" role="group" aria-label="Kind of chart">
          {KINDS.map(({ kind, label, icon }) => {
            const other = asKind(kind, chosen, columns);
            return (
              other && (
                <IconButton
                  key={kind}
                  small
                  icon={icon}
                  label={label}
                  aria-pressed={kind === spec.kind}
                  onClick={() => onChange(other)}
                />
              )
            );
          })}
          {columns.length > 2 && (
            <Menu label="Columns to draw" icon={SlidersHorizontal} items={choices} />
          )}
        </div>
      </div>
      <Boundary>
        <div className="chart" style={{ height: heightOf(spec, plot) }}>
          <Suspense fallback={<Skeleton lines={2} />}>
            <Canvas spec={spec} plot={plot} />
          </Suspense>
        </div>
      </Boundary>
    </div>
  );
}
