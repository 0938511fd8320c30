import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartDataset,
  type ChartOptions,
  type Plugin,
  type Scale,
} from "chart.js";
import type { ChartSpec } from "./choice";
import { readPalette, translucent, type Palette } from "./palette";
import { isHorizontal, type Plot, type Point } from "./plot";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

type Kind = "bar" | "line";

const compact = new Intl.NumberFormat(undefined, {
  notation: "compact",
  maximumSignificantDigits: 6,
});
const shortened = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

/** With `pixelRatio`, it is drawn once at the canvas's own size, for an image. */
export function draw(canvas: HTMLCanvasElement, spec: ChartSpec, plot: Plot, pixelRatio?: number) {
  const palette = readPalette();
  Object.assign(Chart.defaults.font, { family: palette.font, size: 12 });
  Chart.defaults.color = palette.muted;
  const [isBar, horizontal, isSingle] = [
    spec.kind === "bar",
    isHorizontal(spec),
    plot.series.length === 1,
  ];
  const points = plot.series.flatMap((it) => it.points);
  // Each bar then carries its figure, and needs no axis.
  const isLabelled = horizontal && isSingle && points.every((it) => it.y >= 0);

  const datasets = plot.series.map(({ name, points }, place): ChartDataset<Kind, Point[]> => {
    const color = palette.series[place % palette.series.length] ?? palette.text;
    const shared = { label: name, data: points, borderColor: color, backgroundColor: color };
    if (isBar) {
      return {
        ...shared,
        // Chart.js finds a category only by text. With a number, bars after a gap would move up.
        data: points.map((it) => ({ ...it, category: String(it.x) })),
        parsing: horizontal
          ? { xAxisKey: "y", yAxisKey: "category" }
          : { xAxisKey: "category", yAxisKey: "y" },
        borderRadius: 3,
        maxBarThickness: horizontal ? 20 : 48,
        categoryPercentage: 0.78,
        barPercentage: 0.92,
      };
    }
    if (spec.kind === "scatter") {
      return {
        ...shared,
        showLine: false,
        pointRadius: points.length > 500 ? 2 : 3.5,
        pointBorderWidth: 0,
        backgroundColor: translucent(color, 0.6),
      };
    }
    const fill = isSingle && {
      target: "origin",
      above: translucent(color, 0.08),
      below: translucent(color, 0.08),
    };
    return {
      ...shared,
      fill,
      borderWidth: 2,
      borderJoinStyle: "round",
      pointRadius: points.length > 16 ? 0 : 2.5,
      pointHoverRadius: 4,
      clip: 6,
    };
  });

  const title = (text = "") => ({ display: spec.kind === "scatter", text });
  const valueAxis = {
    type: "linear",
    display: !isLabelled,
    beginAtZero: spec.kind !== "scatter",
    bounds: isLabelled ? "data" : "ticks",
    title: title(spec.y[0]?.title),
    border: { display: false },
    grid: { color: palette.line, drawTicks: false },
    ticks: {
      padding: 8,
      maxTicksLimit: 6,
      precision: points.every((it) => Number.isInteger(it.y)) ? 0 : undefined,
      callback: (it: unknown) => compact.format(Number(it)),
    },
  } as const;
  const baseline = { border: { color: palette.axis }, grid: { display: false } };
  const barAxis = {
    ...baseline,
    type: "category",
    ticks: {
      autoSkip: !horizontal,
      maxRotation: 0,
      color: horizontal ? palette.text : palette.muted,
      callback(this: Scale, place: unknown) {
        return shortened(plot.labels.get(Number(place)) ?? "", Math.floor(this.chart.width / 20));
      },
    },
  } as const;
  const labelledAxis = {
    ...baseline,
    type: "linear",
    bounds: "data",
    afterBuildTicks: (scale: Scale) => (scale.ticks = ticksAtPoints(plot, scale.chart.width)),
    ticks: {
      autoSkip: false,
      maxRotation: 0,
      callback: (it: unknown) => shortened(plot.labels.get(Number(it)) ?? "", 24),
    },
  } as const;
  const numberAxis = {
    ...valueAxis,
    ...baseline,
    title: title(spec.x[0]?.title),
    ticks: { ...valueAxis.ticks, precision: undefined },
  };
  const placeAxis = isBar ? barAxis : spec.x[0]?.role === "measure" ? numberAxis : labelledAxis;

  const options: ChartOptions<Kind> = {
    animation: false,
    responsive: !pixelRatio,
    devicePixelRatio: pixelRatio,
    maintainAspectRatio: false,
    indexAxis: horizontal ? "y" : "x",
    layout: {
      padding: {
        right: isLabelled ? 14 + 7.5 * Math.max(0, ...points.map((it) => it.value.length)) : 4,
      },
    },
    interaction: {
      mode: "nearest",
      intersect: false,
      axis: spec.kind === "scatter" ? "xy" : horizontal ? "y" : "x",
    },
    scales: horizontal ? { x: valueAxis, y: placeAxis } : { x: placeAxis, y: valueAxis },
    plugins: {
      legend: {
        display: !isSingle,
        position: "bottom",
        labels: { usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 16 },
      },
      tooltip: {
        backgroundColor: palette.text,
        titleColor: palette.surface,
        bodyColor: palette.surface,
        padding: 10,
        displayColors: !isSingle,
        usePointStyle: true,
        boxPadding: 4,
        filter: (_, place) => place < 8,
        callbacks: {
          title: ([item]) =>
            (spec.kind === "scatter" ? `${spec.x[0]?.title}: ` : "") +
            ((item?.raw as Point | undefined)?.label ?? ""),
          label: ({ dataset, raw }) => `${dataset.label}: ${(raw as Point).value}`,
        },
      },
    },
  };
  return new Chart<Kind, Point[]>(canvas, {
    type: isBar ? "bar" : "line",
    data: { labels: isBar ? [...plot.labels.keys()].map(String) : undefined, datasets },
    options,
    plugins: isLabelled ? [barFigures(points, palette)] : [],
  });
}

/** As many of the points' own labels as fit, so that no tick names a moment between them. */
function ticksAtPoints({ labels }: Plot, width: number) {
  const places = [...labels.keys()];
  const span = (places.at(-1) ?? 0) - (places[0] ?? 0);
  const longest = Math.min(
    24,
    [...labels.values()].reduce((most, it) => Math.max(most, it.length), 0),
  );
  const gap = (span * (longest * 7 + 24)) / Math.max(width - 80, 1);
  // These divide a year of months and a day of hours.
  const needed = (gap * (places.length - 1)) / span;
  const stride = [1, 2, 3, 4, 6, 12, 24].find((it) => it >= needed) ?? 1;
  let last = -Infinity;
  return places.flatMap((value, place) =>
    place % stride > 0 || value - last < gap * 0.95 ? [] : { value: (last = value) },
  );
}

function barFigures(points: Point[], palette: Palette): Plugin<Kind> {
  return {
    id: "figures",
    afterDatasetsDraw(chart) {
      chart.ctx.save();
      Object.assign(chart.ctx, {
        font: `12px ${palette.font}`,
        fillStyle: palette.muted,
        textBaseline: "middle",
        textAlign: "left",
      });
      chart
        .getDatasetMeta(0)
        .data.forEach((bar, place) =>
          chart.ctx.fillText(points[place]?.value ?? "", bar.x + 8, bar.y),
        );
      chart.ctx.restore();
    },
  };
}
