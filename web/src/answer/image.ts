import type { ChartSpec } from "../chart/choice";
import { draw } from "../chart/draw";
import { readPalette } from "../chart/palette";
import { captionOf, heightOf, plotOf } from "../chart/plot";
import { counted } from "../lib/words";
import type { Column, Result } from "./columns";

const SCALE = 2;
const WIDTH = 840;
const MARGIN = 32;
const TOP = 96;
const ROW_HEIGHT = 32;
const MOST_ROWS = 25;
const MOST_COLUMNS = 6;

interface Picture {
  title: string;
  isDoubtful: boolean;
  result: Result;
  columns: Column[];
  /** Without one, the picture is of the first rows. */
  chart?: ChartSpec;
}

export function imageOf({ title, isDoubtful, result, columns, chart }: Picture): Promise<Blob> {
  const palette = readPalette();
  const plot = chart && plotOf(chart, result.rows);
  const [rows, shown] = [result.rows.slice(0, MOST_ROWS), columns.slice(0, MOST_COLUMNS)];
  const height = plot ? heightOf(chart, plot) : (rows.length + 1) * ROW_HEIGHT;
  const canvas = canvasOf((WIDTH + 2 * MARGIN) * SCALE, (TOP + height + MARGIN) * SCALE);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot draw an image. Download the rows instead.");
  pen.fillStyle = palette.surface;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SCALE, SCALE);
  pen.translate(MARGIN, 0);

  const write = (
    text: string,
    x: number,
    y: number,
    room: number,
    font: string,
    color: string,
    textAlign = "left",
  ) => {
    Object.assign(pen, {
      font: `${font} ${palette.font}`,
      fillStyle: color,
      textAlign,
      textBaseline: "middle",
    });
    let fitting = text.slice(0, 200);
    while (fitting.length > 1 && pen.measureText(fitting).width > room)
      fitting = `${fitting.slice(0, -2)}…`;
    pen.fillText(fitting, x, y);
  };
  const [drawn, total] = plot
    ? [chart.kind === "bar" ? plot.labels.size : plot.total, plot.total]
    : [rows.length, result.rows.length];
  const notes = [
    isDoubtful && "This answer may be wrong",
    chart ? captionOf(chart) : counted(total, "row"),
    drawn < total && `the first ${drawn} of ${total.toLocaleString()}`,
    !chart && shown.length < columns.length && `${shown.length} of ${columns.length} columns`,
    result.truncated && "the query has more rows",
  ];
  write(title, 0, 40, WIDTH, "600 18px", palette.text);
  write(
    notes.filter(Boolean).join(" · "),
    0,
    66,
    WIDTH,
    "13px",
    isDoubtful ? palette.warn : palette.muted,
  );

  if (plot) {
    const own = canvasOf(WIDTH, height);
    const drawing = draw(own, chart, plot, SCALE);
    pen.drawImage(own, 0, TOP, WIDTH, height);
    drawing.destroy();
  } else {
    const lengths = shown.map(
      ({ place, title, format }) =>
        4 + Math.min(32, Math.max(title.length, ...rows.map((row) => format(row[place]).length))),
    );
    const edge = (place: number) => (WIDTH * sum(lengths.slice(0, place))) / sum(lengths);
    [undefined, ...rows].forEach((row, line) => {
      const y = TOP + line * ROW_HEIGHT;
      for (const { place, role, title, format } of shown) {
        const isRight = role === "measure" && shown.length > 1;
        const [start, end] = [edge(place), edge(place + 1) - 16];
        const x = isRight ? end : start;
        write(
          row ? format(row[place]) : title,
          x,
          y + ROW_HEIGHT / 2,
          end - start,
          "14px",
          row ? palette.text : palette.muted,
          isRight ? "right" : "left",
        );
      }
      pen.fillStyle = palette.line;
      pen.fillRect(0, y + ROW_HEIGHT, WIDTH, 1);
    });
  }
  return new Promise((resolve, reject) =>
    canvas.toBlob((it) => (it ? resolve(it) : reject(new Error("The image could not be made.")))),
  );
}

const sum = (numbers: number[]) => numbers.reduce((total, it) => total + it, 0);

const canvasOf = (width: number, height: number) =>
  Object.assign(document.createElement("canvas"), { width, height });
