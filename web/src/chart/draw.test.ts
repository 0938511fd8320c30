import { expect, test, vi } from "vitest";
import { describe } from "../answer/columns";
import { chooseChart } from "./choice";
import { draw } from "./draw";
import { isHorizontal, plotOf } from "./plot";

vi.mock("./palette", () => ({ readPalette: () => ({ series: ["blue"], font: "serif" }) }));

/** Each series' bars, as the label that Chart.js puts them beside and their value. */
function barsOf(names: string, rows: unknown[][]) {
  const columns = names.split(" ").map((name) => ({ name, type: "unknown" as const }));
  const spec = chooseChart(rows, describe({ columns, rows, truncated: false }, "en-US"));
  if (!spec) throw new Error("no chart");
  const canvas = { width: 800, height: 400, getContext: () => context };
  const context: object = new Proxy(
    { canvas },
    { get: (own, name) => (name === "canvas" ? own.canvas : () => ({ width: 10 })) },
  );
  const bars = { ...spec, kind: "bar" as const };
  const chart = draw(canvas as unknown as HTMLCanvasElement, bars, plotOf(bars, rows), 1);
  const [along, across] = isHorizontal(bars) ? (["y", "x"] as const) : (["x", "y"] as const);
  const axis = chart.scales[along];
  return chart.data.datasets.map(({ data }, series) =>
    data.map((point, place) => {
      const pixel = chart.getDatasetMeta(series).data[place]?.[along] ?? NaN;
      const tick = axis?.ticks.find((it) => it.value === axis.getValueForPixel(pixel));
      expect(chart.scales[across]?.min).toBeLessThanOrEqual(point.y);
      return `${String(tick?.label)} ${point.y}`;
    }),
  );
}

// prettier-ignore
test.each<[string, string, unknown[][], string[][]]>([
  ["an empty cell", "city sales", [["A", null], ["B", 2], ["C", -3]], [["B 2", "C -3"]]],
  ["an empty year", "year sales", [[2022, 1], [2023, null], [2024, 3]], [["2022 1", "2024 3"]]],
  [
    "a group that lacks a series",
    "city kind sales",
    [["A", "x", 1], ["B", "x", 2], ["B", "y", 3], ["C", "y", 4], ["C", "x", 5]],
    [["A 1", "B 2", "C 5"], ["B 3", "C 4"]],
  ],
])("bars keep their labels after %s", (_, names, rows, bars) =>
  expect(barsOf(names, rows)).toEqual(bars),
);
