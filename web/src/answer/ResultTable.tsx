import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { Dialog } from "../ui";
import { describe, exact, isNull, sorted, type Column, type Result, type Sort } from "./columns";
import "./table.css";

const ROW_HEIGHT = 36;
/** A longer cell is cut, and opens in full. */
const MOST_CHARACTERS = 48;
const ROWS_MEASURED = 200;

export function ResultTable({ result }: { result: Result }) {
  const columns = useMemo(() => describe(result), [result]);
  const widths = useMemo(() => columns.map((it) => widthOf(it, result.rows)), [columns, result]);
  const [sort, setSort] = useState<Sort>();
  const [opened, setOpened] = useState<{ title: string; text: string }>();
  const rows = useMemo(() => (sort ? sorted(result.rows, sort) : result.rows), [result, sort]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const items = virtualizer.getVirtualItems();

  const directionOf = (column: Column) =>
    sort?.column.place !== column.place ? undefined : sort.descending ? "descending" : "ascending";
  const sortBy = (column: Column) => {
    const direction = directionOf(column);
    setSort(
      direction === "descending" ? undefined : { column, descending: direction === "ascending" },
    );
    scroller.current?.scrollTo({ top: 0 });
  };
  const spacer = (height: number) => height > 0 && <tr aria-hidden style={{ height }} />;

  return (
    <div ref={scroller} className="result-table" role="group" aria-label="Rows" tabIndex={0}>
      <table
        aria-rowcount={rows.length + 1}
        style={{ minWidth: `${widths.reduce((sum, it) => sum + it, 0)}ch` }}
      >
        <colgroup>
          {widths.map((width, place) => (
            <col key={place} style={{ width: `${width}ch` }} />
          ))}
        </colgroup>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <th
                key={column.place}
                scope="col"
                data-role={column.role}
                aria-sort={directionOf(column)}
              >
                <button
                  type="button"
                  title={`Sort by ${column.name}`}
                  onClick={() => sortBy(column)}
                >
                  <span className="truncate">{column.title}</span>
                  {directionOf(column) === "descending" ? (
                    <ArrowDown aria-hidden />
                  ) : (
                    <ArrowUp aria-hidden />
                  )}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(items[0]?.start ?? 0)}
          {items.map(({ index }) => (
            <tr key={index} aria-rowindex={index + 2}>
              {columns.map(({ place, role, title, format }) => {
                const cell = rows[index]?.[place];
                const text = format(cell);
                if (isNull(cell))
                  return (
                    <td key={place} data-role={role} className="muted" title="No value">
                      {text}
                    </td>
                  );
                if (text.length <= MOST_CHARACTERS)
                  return (
                    <td key={place} data-role={role} title={exact(cell)}>
                      {text}
                    </td>
                  );
                return (
                  <td key={place} data-role={role}>
                    <button
                      type="button"
                      className="truncate"
                      title="Show all of it"
                      onClick={() => setOpened({ title, text })}
                    >
                      {text.slice(0, 200)}
                    </button>
                  </td>
                );
              })}
            </tr>
          ))}
          {spacer(virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0))}
        </tbody>
      </table>
      {opened && (
        <Dialog wide title={opened.title} onClose={() => setOpened(undefined)}>
          <p className="whole-cell">{opened.text}</p>
        </Dialog>
      )}
    </div>
  );
}

/** In characters. It is fixed beforehand, so that columns do not move as rows scroll in. */
function widthOf({ place, title, format }: Column, rows: unknown[][]): number {
  const step = Math.ceil(rows.length / ROWS_MEASURED);
  const measured = rows.filter((_, row) => row % step === 0 || row === rows.length - 1);
  const longest = Math.max(title.length, ...measured.map((row) => format(row[place]).length));
  return Math.min(longest, MOST_CHARACTERS) + 5;
}
